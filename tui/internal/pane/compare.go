package pane

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/internal/base/plain"
	"kiln/internal/render"
	"kiln/internal/report"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/picture"
	"kiln/tui/internal/state"
	"kiln/tui/internal/widget"
)

// Baseline lists the chunks by how much their light differs from a pinned bake.
type Baseline struct {
	list[report.ChunkChange]
	view    *View
	viewers *Viewers // of the baseline; nil if there is none
	pinned  time.Time
	opened  bool
	pins    int // counts them
	pinning bool
	result  *report.Comparison

	wipe float64 // the share of the picture that shows the baseline
	heat bool
}

func newBaseline(d *Shared, view *View) *Baseline {
	type change = report.ChunkChange
	p := &Baseline{list: list[change]{Shared: d, scopes: []keys.Scope{keys.Compare}}, view: view, wipe: 0.5}
	p.Columns = []widget.Column[change]{
		{Title: "Chunk", Width: 6, Grow: 1, Cell: func(c change) canvas.Span { return d.text(c.Chunk) }},
		{Title: "Change", Width: 6, Right: true,
			Cell: func(c change) canvas.Span { return d.text(plain.Percent(c.Change)) }},
		{Title: "Light", Width: 10, Right: true, Cell: func(c change) canvas.Span { return d.faint(c.Trend()) }},
	}
	p.Words = func(c change) string { return c.Chunk + " " + c.Trend() }
	p.Same = func(a, b change) bool { return a.Chunk == b.Chunk }
	return p
}

// Dir returns the baseline's folder, or nothing if no bake is pinned.
func (p *Baseline) Dir() string {
	dir := p.Controls.StatePath("baseline")
	if !p.opened {
		p.opened, p.viewers, p.result = true, nil, nil
		if info, err := os.Stat(filepath.Join(dir, baked.ManifestName)); err == nil {
			p.viewers, p.pinned = NewViewers(dir), info.ModTime()
			if folder, err := baked.Open(dir); err == nil { // or else its picture says why not
				p.viewers.SetScenarios(folder.Scenarios())
			}
		}
	}
	if p.viewers == nil {
		return ""
	}
	return dir
}

func (p *Baseline) Do(action keys.Action) Request {
	const step = 0.1
	switch row, ok := p.Row(); {
	case p.Table.Do(action):
	case action == keys.Pin && p.Dir() == "":
		return p.pin()
	case action == keys.Pin:
		return Question{"Replace the baseline with this bake (y/n)?", func(answer string) Request {
			if !strings.HasPrefix(strings.ToLower(strings.TrimSpace(answer)), "y") {
				return nil
			}
			return p.pin()
		}}
	case action == keys.Left:
		p.wipe, p.heat = max(p.wipe-step, 0), false
	case action == keys.Right:
		p.wipe, p.heat = min(p.wipe+step, 1), false
	case action == keys.NextMode:
		p.heat = !p.heat
	case action == keys.Look && ok && p.World.Chunk(row.Chunk) != nil:
		p.Selected = row.Chunk
		p.view.Go(p.visit(action).(Look))
	case action == keys.Camera:
		return p.view.Do(action)
	}
	return nil
}

// pin copies the output folder, and keeps the copy only if no bake has touched it meanwhile.
func (p *Baseline) pin() Request {
	if p.World.Verdict == nil || len(p.World.Chunks) == 0 || p.pinning {
		return Refusal("Only a finished bake can be pinned")
	}
	p.pinning = true
	from, to, round := p.Controls.Out(), p.Controls.StatePath("baseline"), p.World.Round()
	next, old := to+".next", to+".old"
	return Task(func(context.Context) func() Request {
		_, _ = os.RemoveAll(next), os.RemoveAll(old) // what a killed run left; copying fails if it stays
		err := os.CopyFS(next, os.DirFS(from))
		return func() Request {
			p.pins, p.pinning = p.pins+1, false
			p.Tasks = append(p.Tasks, func(context.Context) func() Request {
				_ = os.RemoveAll(old) // the next pin tries again
				return func() Request { return nil }
			})
			if p.World.Round() != round {
				return Refusal("Not pinned: a new bake began meanwhile")
			}
			if err == nil {
				_ = os.Rename(to, old) // there may be none
				err = os.Rename(next, to)
			}
			p.opened = false
			if err != nil {
				return Notice{"Not pinned: " + err.Error(), state.Failure}
			}
			return Notice{"Pinned this bake as the baseline", state.Success}
		}
	})
}

func (p *Baseline) refresh() {
	before, now, scenario := p.Dir(), p.Controls.Out(), p.World.Scenario
	version := p.World.Figures + p.pins
	if before == "" || p.World.Busy() || p.loading || p.version == version {
		return
	}
	p.version, p.loading = version, true
	p.Tasks = append(p.Tasks, func(ctx context.Context) func() Request {
		c, err := report.CompareIn(ctx, before, now, scenario)
		return func() Request {
			p.loading, p.err, p.result = false, err, c
			p.SetRows(c.Chunks)
			return nil
		}
	})
}

func (p *Baseline) Draw(c canvas.Canvas, focused bool) Label {
	p.refresh()
	whenEmpty := "No chunk's light has changed."
	switch {
	case p.Dir() == "":
		whenEmpty = "There is no baseline. " + keys.For(keys.Pin, keys.Compare) + " pins this bake."
	case p.err != nil:
		whenEmpty = p.err.Error()
	case p.result == nil || p.loading || p.World.Busy():
		whenEmpty = "Comparing…"
	}
	label := p.draw(c, focused, "By chunk", whenEmpty)
	if label.Note == "" && p.Len() > 0 && (p.loading || p.World.Busy()) {
		label.Note = "last bake"
	}
	return label
}

// drawEdits tells how the light has changed as a whole, and why.
func (p *Baseline) drawEdits(c canvas.Canvas) Label {
	label := Label{Title: "Since the baseline"}
	if p.refresh(); p.viewers == nil || p.result == nil || p.err != nil {
		return label
	}
	if p.World.Busy() || p.loading {
		p.explain(c, "This follows the bake.")
		return label
	}
	y := c.Paragraph(0, p.result.Headline(), p.Theme.Strong)
	for i, edit := range p.result.Edits {
		if y >= c.H {
			label.Place = fmt.Sprintf("%d more", len(p.result.Edits)-i)
			break
		}
		y = c.Paragraph(y, edit, p.Theme.Text)
	}
	return label
}

// wipePane shows the baseline and the present bake from the 3D view's camera, and takes that view's keys.
type wipePane struct {
	*View
	baseline *Baseline
	slot     picture.Slot
}

func (p *wipePane) Draw(c canvas.Canvas, focused bool) Label {
	b := p.baseline
	if b.Dir() == "" {
		return p.View.Draw(c, focused)
	}
	c, caption := c.SplitY(c.H - 1)
	caption = caption.Inset(1)
	p.settle(c)
	type subject struct {
		view   render.View
		before *render.Viewer
		wipe   float64
		heat   bool
	}
	s, now := subject{p.view(), b.viewers.Of(p.World.Scenario), mgl64.Round(b.wipe, 2), b.heat}, p.Viewer
	shown := p.Pictures.Show(&p.slot, c, s, func(ctx context.Context, film render.Film) picture.Result {
		s.view.Film = film
		pair, err := render.DrawPair(ctx, s.before, now, s.view)
		if err != nil || s.heat {
			return result(pair.Difference, err)
		}
		return result(pair.Wipe(s.wipe), nil)
	})
	label := Label{Title: "Compare", Note: "wipe", Place: p.camera.Name}
	switch x := int(s.wipe * float64(c.W)); {
	case shown.Err != nil:
		caption.Text(0, 0, shown.Err.Error(), p.Theme.Bad)
	case s.heat:
		label.Note = "difference"
		p.ramp(caption, "Same", fmt.Sprintf("%d stops apart", render.HottestChange))
	default:
		for y := range c.H {
			c.Set(x, y, "│", p.Pictures.Terminal.Over(shown.Small, x, y, p.Theme.Strong))
		}
		caption.Text(0, 0, "◄ Baseline of "+b.pinned.Format("2 Jan 15:04"), p.Theme.Faint)
		caption.Right(0, p.faint("Now ►"))
	}
	return label
}
