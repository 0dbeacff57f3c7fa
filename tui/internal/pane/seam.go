package pane

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"kiln/internal/base/plain"
	"kiln/internal/render"
	"kiln/internal/report"
	"kiln/scene"
	"kiln/scene/quality"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/picture"
	"kiln/tui/internal/widget"
)

// seamPane shows the seam that is chosen in the list: both sides close up, the light along it, and its
// likely cause. The list's keys work in it.
type seamPane struct {
	*seamsPane
	world picture.Slot
	sides [2]picture.Slot
}

func (p *seamPane) Mouse(Mouse) Request { return nil }

func (p *seamPane) Draw(c canvas.Canvas, _ bool) Label {
	p.refresh()
	seam, ok := p.Row()
	if !ok {
		return Label{Title: "Seam"}
	}
	c, th := c.Inset(1), p.Theme
	c.Write(0, 0, p.shipped(seam), th.Faint.Span(" shipped, "), th.Text.Span(plain.Percent(seam.Raw)),
		th.Faint.Span(fmt.Sprintf(" raw, at %s in %s", plain.Position(seam.Position), seamChunks(seam))))

	advice := p.advice(seam, c.W)
	_, c = c.SplitY(1)
	c, foot := c.SplitY(max(c.H-len(advice), 9))
	for y, each := range advice {
		foot.Write(0, y, each...)
	}
	pictures, plots := c.SplitY(c.H * 11 / 20)
	p.drawPictures(pictures, seam)
	p.drawPlots(plots, seam.Seam)
	return Label{Title: "Seam", Note: string(seam.Kind) + " · " + seamObjects(seam), Place: p.Position()}
}

func (p *seamPane) advice(seam report.ListedSeam, width int) (lines []line) {
	diagnosis := report.Diagnose(seam.Seam, seam.Measures)
	return p.headed(width, [][2]string{{"Waived", seam.Waiver}, {"Cause", diagnosis.Cause}, {"Try", diagnosis.Remedy}})
}

// headed wraps texts beside their headings, and leaves out the empty ones.
func (d *Shared) headed(width int, parts [][2]string) (lines []line) {
	th := d.Theme
	for _, part := range parts {
		heading := part[0]
		for _, text := range canvas.Wrap(part[1], width-7) {
			lines = append(lines, line{th.Accent.Span(fmt.Sprintf("%-7s", heading)), th.Text.Span(text)})
			heading = ""
		}
	}
	return lines
}

func (p *seamPane) sideStyles() [2]canvas.Style { return [2]canvas.Style{p.Theme.Info, p.Theme.Accent} }

// drawPictures shows the seam in the world, between the two pages that meet there.
func (p *seamPane) drawPictures(c canvas.Canvas, seam report.ListedSeam) {
	width := (c.W - 2) * 3 / 10
	middle := c.Sub(width+1, 0, c.W-2*width-2, c.H)
	middle.Center(0, p.faint("where they meet"))
	_, middle = middle.SplitY(1)
	viewer := p.Viewer
	p.Pictures.Show(&p.world, middle, seam.Seam, func(ctx context.Context, film render.Film) picture.Result {
		camera, _ := viewer.ViewOfSeam(ctx, seam.Seam, 1)
		view := render.View{Film: film, Camera: camera, Mode: render.Light, Only: render.SpaceOf(seam.Chunk)}
		return result(viewer.Draw(ctx, view))
	})
	for i, side := range seam.Sides {
		name, page := c.Sub(i*(c.W-width), 0, width, c.H).SplitY(1)
		onPage := " on its page"
		if canvas.Width(side.Object.Name+onPage)+2 > width {
			onPage = ""
		}
		name.Write(0, 0, p.sideStyles()[i].Span(string(rune('A'+i))+" "+side.Object.Name), p.faint(onPage))
		view := render.PageView{Chunk: cmp.Or(side.Chunk, seam.Chunk), Page: side.Page, Zoom: float64(max(width/12, 2))}
		shown := p.showPage(&p.sides[i], page, pageState{view, texelOf(side), true})
		x, y := page.W/2, page.H/2
		page.Set(x, y, "+", p.Pictures.Terminal.Over(shown.Small, x, y, p.sideStyles()[i]))
	}
}

// drawPlots shows the luminance of both sides along the edge, raw beside shipped, on one scale.
func (p *seamPane) drawPlots(c canvas.Canvas, seam *quality.Seam) {
	th := p.Theme
	profiles := [2][2][]float64{
		{luminances(seam.Sides[0].Raw), luminances(seam.Sides[1].Raw)},
		{luminances(seam.Sides[0].Shipped), luminances(seam.Sides[1].Shipped)},
	}
	low, high := math.Inf(1), math.Inf(-1)
	for _, v := range slices.Concat(profiles[0][0], profiles[0][1], profiles[1][0], profiles[1][1]) {
		low, high = min(low, v), max(high, v)
	}
	if low > high {
		return
	}
	margin := max(high-low, high/100, 1e-6) / 20
	low, high = max(low-margin, 0), high+margin

	top, bottom := fmt.Sprintf("%.3g", high), fmt.Sprintf("%.3g", low)
	axis := max(len(top), len(bottom)) + 1
	c.Sub(0, 1, axis-1, 1).Right(0, th.Faint.Span(top))
	c.Sub(0, c.H-1, axis-1, 1).Right(0, th.Faint.Span(bottom))
	notes := [2]string{" along " + metres(seam.To.Sub(seam.From).Len()), " ┊ at its worst"}
	width := (c.W - axis) / 2
	for i, title := range []string{"Raw", "Shipped"} {
		heading, area := c.Sub(axis+i*width, 0, width-1, c.H).SplitY(1)
		styles := p.sideStyles()
		heading.Write(1, 0, th.Strong.Span(title), styles[0].Span(" A"), styles[1].Span(" B"), th.Faint.Span(notes[i]))
		rule, area := area.SplitX(1)
		rule.Repeat("│", th.Border)
		area.Sub(int(report.WorstAlong(seam)*float64(area.W-1)), 0, 1, area.H).Repeat("┊", th.Border)
		plot := widget.NewPlot(area, th)
		for side, values := range profiles[i] {
			plot.Line(values, low, high, styles[side])
		}
	}
}

func luminances(profile [][3]float32) []float64 {
	values := make([]float64, len(profile))
	for i, c := range profile {
		values[i] = float64(scene.RGB{R: c[0], G: c[1], B: c[2]}.Luminance())
	}
	return values
}
