// Package widget draws the parts that panes share: tables, bars and graphs.
package widget

import (
	"image"
	"slices"
	"strings"

	"kiln/internal/base/plain"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/theme"
)

// Column is one column of a table of rows of type T.
type Column[T any] struct {
	Title string
	Width int  // the least that it needs
	Grow  int  // its share of the room that is left over
	Right bool // for numbers
	Spare int  // in a narrow table the columns with the highest go first; 0 always stays
	Cell  func(T) canvas.Span
	Order func(a, b T) int // nil if the table cannot be sorted by it
}

// Table is a list with a cursor, a filter and an order. It formats only the rows on show.
type Table[T any] struct {
	Columns []Column[T]
	// Words returns the text of a row that the filter searches.
	Words func(T) string
	// Same reports whether two rows are one thing, so that the cursor stays on it as rows change.
	Same func(a, b T) bool

	all, rows    []T
	filter       string
	sorted       int
	reversed     bool
	cursor, top  int
	height       int
	headings     []heading
	firstRowLine int
}

type heading struct{ column, x, width int }

// SetRows replaces the rows.
func (t *Table[T]) SetRows(rows []T) {
	t.all = rows
	t.arrange()
}

func (t *Table[T]) arrange() {
	was, had := t.Row()
	words := strings.Fields(strings.ToLower(t.filter))
	t.rows = slices.DeleteFunc(slices.Clone(t.all), func(row T) bool {
		return slices.ContainsFunc(words, func(word string) bool {
			return !strings.Contains(strings.ToLower(t.Words(row)), word)
		})
	})
	if order := t.Columns[t.sorted].Order; order != nil {
		slices.SortStableFunc(t.rows, order)
	}
	if t.reversed {
		slices.Reverse(t.rows)
	}
	t.MoveTo(t.cursor)
	if had && t.Same != nil {
		t.Find(func(row T) bool { return t.Same(row, was) })
	}
}

// Filter returns the words that rows must hold.
func (t *Table[T]) Filter() string { return t.filter }

// SetFilter keeps the rows that hold every word of text, in any letter case.
func (t *Table[T]) SetFilter(text string) {
	t.filter = text
	t.arrange()
}

// Len returns the number of rows that pass the filter.
func (t *Table[T]) Len() int { return len(t.rows) }

// Cursor returns the index of the chosen row.
func (t *Table[T]) Cursor() int { return t.cursor }

// Row returns the chosen row.
func (t *Table[T]) Row() (row T, ok bool) {
	if len(t.rows) == 0 {
		return row, false
	}
	return t.rows[t.cursor], true
}

// Position returns where the cursor is, as in "3 of 9".
func (t *Table[T]) Position() string {
	return plain.Number(min(t.cursor+1, t.Len())) + " of " + plain.Number(t.Len())
}

// MoveTo puts the cursor on the row nearest to an index.
func (t *Table[T]) MoveTo(index int) { t.cursor = max(min(index, len(t.rows)-1), 0) }

// Find puts the cursor on the first row that matches, if there is one.
func (t *Table[T]) Find(matches func(T) bool) {
	if i := slices.IndexFunc(t.rows, matches); i >= 0 {
		t.cursor = i
	}
}

// Do moves the cursor or changes the order, and reports whether the action was one of those.
func (t *Table[T]) Do(action keys.Action) bool {
	switch action {
	case keys.Up:
		t.MoveTo(t.cursor - 1)
	case keys.Down:
		t.MoveTo(t.cursor + 1)
	case keys.FarUp:
		t.MoveTo(t.cursor - t.height)
	case keys.FarDown:
		t.MoveTo(t.cursor + t.height)
	case keys.First:
		t.MoveTo(0)
	case keys.Last:
		t.MoveTo(len(t.rows))
	case keys.Sort:
		t.sortByNext()
	case keys.Reverse:
		t.sortBy(t.sorted)
	default:
		return false
	}
	return true
}

// sortByNext passes over the columns that there was no room for.
func (t *Table[T]) sortByNext() {
	for _, h := range t.headings {
		if h.column > t.sorted && t.Columns[h.column].Order != nil {
			t.sortBy(h.column)
			return
		}
	}
	t.sortBy(0)
}

func (t *Table[T]) sortBy(column int) {
	if t.Columns[column].Order == nil {
		return
	}
	t.sorted, t.reversed = column, column == t.sorted && !t.reversed
	t.arrange()
	t.cursor = 0
}

// Click chooses a row, or sorts by a heading.
func (t *Table[T]) Click(at image.Point) {
	if at.Y >= t.firstRowLine {
		t.MoveTo(t.top + at.Y - t.firstRowLine)
		return
	}
	for _, h := range t.headings {
		if at.X >= h.x && at.X <= h.x+h.width {
			t.sortBy(h.column)
		}
	}
}

// layOut drops the columns that do not fit and shares out what room is left.
func (t *Table[T]) layOut(width int) {
	t.headings = t.headings[:0]
	room, shares := width-1, 0
	for i, column := range t.Columns {
		t.headings = append(t.headings, heading{column: i, width: column.Width})
		room -= column.Width + 1
	}
	for room < 0 {
		spare := slices.MaxFunc(t.headings, func(a, b heading) int {
			return t.Columns[a.column].Spare - t.Columns[b.column].Spare
		})
		if t.Columns[spare.column].Spare == 0 {
			break
		}
		t.headings = slices.DeleteFunc(t.headings, func(h heading) bool { return h == spare })
		room += spare.width + 1
	}
	for _, h := range t.headings {
		shares += t.Columns[h.column].Grow
	}
	x := 1
	for i := range t.headings {
		h := &t.headings[i]
		if grow := t.Columns[h.column].Grow; grow > 0 {
			extra := room * grow / shares
			h.width += extra
			room, shares = room-extra, shares-grow
		}
		h.x, x = x, x+h.width+1
	}
}

// Draw draws the headings, if the columns have titles, and the rows round the cursor.
func (t *Table[T]) Draw(c canvas.Canvas, th *theme.Theme, mark canvas.Style) {
	t.layOut(c.W)
	t.firstRowLine = 0
	if t.Columns[0].Title != "" {
		t.drawHeadings(c.Row(0), th)
		t.firstRowLine = 1
	}
	t.height = max(c.H-t.firstRowLine, 1)
	t.top = max(min(t.top, t.cursor, len(t.rows)-t.height), t.cursor-t.height+1, 0)
	for i := t.top; i < min(t.top+t.height, len(t.rows)); i++ {
		line, under := c.Row(t.firstRowLine+i-t.top), canvas.Style{}
		if i == t.cursor {
			under = mark
			line.Fill(under)
		}
		for _, h := range t.headings {
			span := t.Columns[h.column].Cell(t.rows[i])
			t.drawCell(line, h, span.Style.On(under).Span(span.Text))
		}
	}
}

func (t *Table[T]) drawHeadings(line canvas.Canvas, th *theme.Theme) {
	for _, h := range t.headings {
		column := t.Columns[h.column]
		if h.column != t.sorted || column.Order == nil {
			t.drawCell(line, h, th.Faint.Span(column.Title))
			continue
		}
		t.drawCell(line, h, th.Accent.Span(column.Title))
		x, arrow := h.x+h.width, "↓"
		if !column.Right {
			x = h.x + len(column.Title)
		}
		if t.reversed {
			arrow = "↑"
		}
		line.Set(x, 0, arrow, th.Accent)
	}
}

func (t *Table[T]) drawCell(line canvas.Canvas, h heading, span canvas.Span) {
	if cell := line.Sub(h.x, 0, h.width, 1); t.Columns[h.column].Right {
		cell.Right(0, span)
	} else {
		cell.Write(0, 0, span)
	}
}
