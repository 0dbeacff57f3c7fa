package pane

import (
	"fmt"

	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/report"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/state"
)

// figuresPane tells all about the selected chunk: each figure beside its gate, and what to do about those
// that fail.
type figuresPane struct {
	*Shared
	top int
}

func (p *figuresPane) Scopes() []keys.Scope { return []keys.Scope{keys.Figures} }

func (p *figuresPane) Do(action keys.Action) Request {
	_, y, _ := direction(action)
	p.top += y
	return p.visit(action)
}

func (p *figuresPane) Mouse(m Mouse) Request {
	p.top += wheelRows[m.Gesture]
	return nil
}

type line []canvas.Span

func wrapped(text string, width int, style canvas.Style) (lines []line) {
	for _, each := range canvas.Wrap(text, width) {
		lines = append(lines, line{style.Span(each)})
	}
	return lines
}

func (p *figuresPane) Draw(c canvas.Canvas, _ bool) Label {
	chunk := p.Chunk()
	if chunk == nil {
		return Label{Title: "Chunk"}
	}
	c = c.Inset(1)
	lines := p.facts(chunk, c.W)
	if chunk.Measures != nil {
		lines = append(append(lines, p.gates(chunk)...), p.failures(chunk, c.W)...)
	}
	p.top = max(min(p.top, len(lines)-c.H), 0)
	for y, each := range lines[p.top:] {
		c.Write(0, y, each...)
	}
	label := Label{Title: "Chunk " + chunk.ID}
	if more := len(lines) - p.top - c.H; more > 0 {
		label.Place = fmt.Sprintf("↓ %d more", more)
	}
	return label
}

func (p *figuresPane) facts(chunk *state.Chunk, width int) []line {
	status := line{p.statusText(chunk)}
	if chunk.Reason != "" {
		status = append(status, p.text("  "+chunk.Reason))
	} else if chunk.Took > 0 {
		status = append(status, p.text("  traced in "+plain.Seconds(chunk.Took)))
	}
	text := fmt.Sprintf("%s, among %s and %s", plain.Count(chunk.Objects, "object"),
		plain.Count(chunk.Triangles, "triangle"), plain.Count(chunk.Lights, "light"))
	if chunk.Prefab != "" {
		text = "A prefab, " + timesPlaced(chunk) + "\n" + text
	}
	if m := chunk.Measures; m != nil {
		text += fmt.Sprintf("\n%s of %s mapped; %s on disk",
			plain.Number(m.Texels.Mapped), plain.Count(m.Texels.Total(), "texel"), plain.Bytes(m.Memory.Disk))
	}
	return append([]line{status}, wrapped(text, width, p.Theme.Faint)...)
}

func (p *figuresPane) gates(chunk *state.Chunk) []line {
	th, settings := p.Theme, p.World.Config
	verdicts := map[report.Status]canvas.Style{report.Pass: th.Good, report.Waived: th.Warn, report.Fail: th.Bad}
	lines := []line{nil}
	for _, measure := range report.Measures {
		if measure.Absent(chunk.Measures) {
			continue
		}
		value := p.figure(chunk, measure)
		row := line{th.Text.Span(fmt.Sprintf("%-19s", measure.Title)), value.Style.Span(fmt.Sprintf("%9s", value.Text))}
		if limit := measure.Limit(settings); limit != 0 {
			bound := "≤"
			if measure.Floor {
				bound = "≥"
			}
			row = append(row, th.Faint.Span(fmt.Sprintf(" %s %-8s", bound, measure.Format(limit))))
		}
		verdict := measure.Judge(settings, chunk.Measures)
		judged := verdict != report.Ungated && measured(chunk, measure)
		if judged && (verdict != report.Pass || chunk.State == build.Current) {
			row = append(row, verdicts[verdict].Span(string(verdict)))
		}
		lines = append(lines, row)
	}
	return lines
}

func (p *figuresPane) failures(chunk *state.Chunk, width int) (lines []line) {
	for _, f := range chunk.FailedGates() {
		lines = append(append(lines, nil), wrapped(f.What, width, p.Theme.Bad)...)
		lines = append(lines, wrapped(f.Where(), width, p.Theme.Faint)...)
		lines = append(lines, wrapped(f.Cause, width, p.Theme.Text)...)
		lines = append(lines, wrapped(f.Remedy, width, p.Theme.Text)...)
	}
	return lines
}
