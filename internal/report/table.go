package report

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/plain"
	"kiln/scene/quality"
)

// table is one sortable table of the page.
type table struct {
	Heads []string
	Rows  []row
	Left  string // what was left out, if anything
}

type row struct {
	Anchor string
	Cells  []cell
}

type cell struct {
	Text, Note string
	Sort       string // a number to sort by, in place of the text
	Class      string
	Link       string // an anchor
}

// tabulate makes rows of the first limit items, and notes that the file named has the rest.
func tabulate[T any](items []T, limit int, file string, heads []string, cells func(T) []cell) table {
	t := table{Heads: heads}
	for _, item := range items[:min(len(items), limit)] {
		t.Rows = append(t.Rows, row{Cells: cells(item)})
	}
	if len(items) > limit {
		t.Left = fmt.Sprintf("These are the first %s of %s. All are in %s.",
			plain.Number(limit), plain.Number(len(items)), file)
	}
	return t
}

// Numeric reports whether a column holds figures.
func (t table) Numeric(column int) bool {
	return slices.ContainsFunc(t.Rows, func(r row) bool { return r.Cells[column].Sort != "" })
}

func words(text string) cell { return cell{Text: text} }

func prose(text, note string) cell { return cell{Text: text, Note: note, Class: "prose"} }

func figure(text string, value float64) cell {
	return cell{Text: text, Sort: strconv.FormatFloat(value, 'g', 6, 64), Class: "n"}
}

func number(n int) cell { return figure(plain.Number(n), float64(n)) }

func percent(share float64) cell { return figure(plain.Percent(share), share) }

func position(p mgl64.Vec3) cell { return cell{Text: plain.Position(p), Class: "place"} }

func named(o quality.Object) cell { return cell{Text: o.Name, Note: o.File, Class: "name"} }

func badge(s Status) cell { return cell{Text: string(s), Class: "badge " + string(s)} }

func (x *Measure) cell(value float64) cell { return figure(x.Format(value), value) }

// judged returns a chunk's figure, flagged if it is past its gate.
func (a *page) judged(x *Measure, m *quality.Measures) cell {
	if !x.applies(m) {
		return blank
	}
	return x.cell(x.Of(m)).marked(x.Judge(a.config, m))
}

// marked flags a figure that is past its gate.
func (c cell) marked(s Status) cell {
	if s == Fail || s == Waived {
		c.Class += " " + string(s)
	}
	return c
}

var blank = cell{Text: "–", Class: "n faint"}
