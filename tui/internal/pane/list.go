package pane

import (
	"context"
	"slices"

	"kiln/internal/build"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/state"
	"kiln/tui/internal/widget"
)

// list is what the panes that are a table have in common.
type list[T any] struct {
	*Shared
	widget.Table[T]
	scopes []keys.Scope // its own, beside those of any list

	version int // of the world, when its rows were last asked for
	loading bool
	err     error // why they could not be loaded
}

func (l *list[T]) Scopes() []keys.Scope { return append(slices.Clip(l.scopes), keys.List) }

func (l *list[T]) Do(action keys.Action) Request {
	l.Table.Do(action)
	return nil
}

func (l *list[T]) Mouse(m Mouse) Request {
	if m.Gesture == Click {
		l.Click(m.At)
	}
	l.MoveTo(l.Cursor() + wheelRows[m.Gesture])
	return nil
}

var wheelRows = map[Gesture]int{WheelUp: -3, WheelDown: 3}

// draw draws the table, or says why it has no rows.
func (l *list[T]) draw(c canvas.Canvas, focused bool, title, whenEmpty string) Label {
	label, mark := Label{Title: title}, l.Theme.Chosen
	if focused {
		mark = l.Theme.Cursor
	}
	if l.Filter() != "" {
		label.Note, whenEmpty = "/"+l.Filter(), "Nothing matches the filter. Esc clears it."
	}
	if l.Len() == 0 {
		l.explain(c, whenEmpty)
		return label
	}
	l.Draw(c, l.Theme, mark)
	label.Place = l.Position()
	return label
}

// explain writes in the middle of a pane why there is nothing in it.
func (d *Shared) explain(c canvas.Canvas, why string) {
	lines := canvas.Wrap(why, min(c.W-2, 60))
	for i, line := range lines {
		c.Center(max(c.H-len(lines), 0)/2+i, d.faint(line))
	}
}

// maxRows is where a list that is loaded is cut off, worst first.
const maxRows = 5000

// load makes the rows again if the version has changed. That is done away from the update loop, since a large world
// has hundreds of thousands of seams and objects.
func (l *list[T]) load(version int, rowsOf func([]build.ChunkPlan) ([]T, error)) {
	if l.loading || l.version == version {
		return
	}
	l.version, l.loading = version, true
	chunks := l.World.Plans()
	l.Tasks = append(l.Tasks, func(context.Context) func() Request {
		rows, err := rowsOf(chunks)
		rows = slices.Clone(rows[:min(len(rows), maxRows)])
		return func() Request {
			l.loading, l.err = false, err
			l.SetRows(rows)
			return nil
		}
	})
}

// whenEmpty says why a list of measures has no rows: nothing is baked, it is loading, or there truly are none.
func (l *list[T]) whenEmpty(none string) string {
	switch {
	case !slices.ContainsFunc(l.World.Chunks, func(c *state.Chunk) bool { return c.Measures != nil }):
		return "This list fills as chunks reach final quality."
	case l.loading:
		return ""
	}
	return none
}
