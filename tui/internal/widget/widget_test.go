package widget

import (
	"image"
	"math"
	"strconv"
	"strings"
	"testing"

	"github.com/charmbracelet/colorprofile"
	"github.com/charmbracelet/x/ansi"

	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/theme"
)

var rich = theme.New(colorprofile.TrueColor, true)

func text(c canvas.Canvas) string { return ansi.Strip(string(c.Append(nil))) }

func words(rows ...string) *Table[string] {
	t := &Table[string]{
		Columns: []Column[string]{
			{Title: "Name", Width: 6, Grow: 1, Order: strings.Compare, Cell: func(s string) canvas.Span { return canvas.Span{Text: s} }},
			{
				Title: "Size", Width: 4, Right: true, Spare: 1, Order: func(a, b string) int { return len(b) - len(a) },
				Cell: func(s string) canvas.Span { return canvas.Span{Text: strconv.Itoa(len(s))} },
			},
		},
		Words: func(s string) string { return s },
		Same:  func(a, b string) bool { return a == b },
	}
	t.SetRows(rows)
	return t
}

func drawn(t *Table[string], width, height int) string {
	c := canvas.New(width, height)
	t.Draw(c, rich, canvas.Style{})
	return strings.Join(strings.Fields(text(c)), " ")
}

func TestTableSortsFiltersScrollsAndDropsColumns(t *testing.T) {
	table := words("pier", "Quay", "lantern", "arch")
	for _, step := range []struct {
		do    func()
		width int
		want  string
	}{
		{func() {}, 20, "Name↓ Size Quay 4 arch 4"},
		{func() { table.Do(keys.Last) }, 20, "Name↓ Size lantern 7 pier 4"},
		{func() { table.Do(keys.Sort) }, 20, "Name Size↓ lantern 7 pier 4"},
		{func() { table.Click(image.Pt(17, 0)) }, 20, "Name Size↑ arch 4 Quay 4"},
		{func() { table.SetFilter("q A") }, 20, "Name Size↑ Quay 4"},
		{func() {}, 9, "Name Quay"},
	} {
		step.do()
		if drawn(table, step.width, 3) != step.want {
			t.Fatalf("drew %q, want %q", drawn(table, step.width, 3), step.want)
		}
	}
}

func TestTheCursorStaysOnItsRowAsOthersCome(t *testing.T) {
	table := words("b", "c")
	table.Do(keys.Down)
	table.SetRows([]string{"a", "aa", "b", "c", "d"})
	if row, _ := table.Row(); row != "c" {
		t.Errorf("the cursor is on %q", row)
	}
}

func TestPlots(t *testing.T) {
	for _, each := range []struct {
		theme *theme.Theme
		draw  func(*Plot)
		want  string
	}{
		{rich, func(p *Plot) { p.History([]float64{0, 1, 2, 3}, 3, canvas.Style{}) }, " ⣠⣾"},
		{rich, func(p *Plot) { p.History([]float64{math.NaN(), 0}, 0, canvas.Style{}) }, "  ⣀"},
		{rich, func(p *Plot) { p.Line([]float64{5, 5}, 0, 5, canvas.Style{}) }, "⠉⠉⠉"},
		{theme.New(colorprofile.ANSI, true), func(p *Plot) { p.History([]float64{0, 1}, 1, canvas.Style{}) }, " ▄█"},
	} {
		c := canvas.New(3, 1)
		each.draw(NewPlot(c, each.theme))
		if text(c) != each.want {
			t.Errorf("drew %q, want %q", text(c), each.want)
		}
	}
}
