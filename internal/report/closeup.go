package report

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"kiln/internal/base/plain"
	"kiln/scene/quality"
)

// The size of a plot, as in the template's viewBox.
const plotWidth, plotHeight = 200, 100

// closeUp is one seam, shown in full.
type closeUp struct {
	Diagnosis
	Number            int
	Pin               template.CSS // its place on the map, if it has one
	Status            Status
	Kind, Place       string
	Shipped           string
	World             template.URL
	Hidden            bool // whether other surfaces hide the seam in World
	Sides             [2]closeUpSide
	Plots             [2]plot
	Channel, Length   string
	Top, Bottom, Mark string
}

type closeUpSide struct {
	Object  quality.Object
	Detail  string
	Picture template.URL
}

// plot is the light on both sides, along the seam.
type plot struct {
	Title string
	Lines [2]string // SVG points
}

// pickSeams returns up to limit seams that are not waived. Those that fail a gate come first. The rest
// are the worst of each kind in equal numbers, or chart edges would crowd out the borders.
func (a *page) pickSeams(limit int) []ListedSeam {
	type ranked struct {
		ListedSeam
		rank int
	}
	var failing []ListedSeam
	var rest []ranked
	counts := map[quality.SeamKind]int{}
	for _, s := range a.Verdict.Seams {
		if status := s.Judge(a.config); status == Fail {
			failing = append(failing, s)
			if len(failing) == limit {
				break
			}
		} else if status != Waived {
			rest = append(rest, ranked{s, counts[s.Kind]})
			counts[s.Kind]++
		}
	}
	slices.SortStableFunc(rest, func(x, y ranked) int { return x.rank - y.rank })
	rest = rest[:min(len(rest), limit-len(failing))]
	slices.SortStableFunc(rest, func(x, y ranked) int { return cmp.Compare(y.Shipped, x.Shipped) })
	for _, r := range rest {
		failing = append(failing, r.ListedSeam)
	}
	return failing
}

var kindTitles = map[quality.SeamKind]string{
	quality.ChunkBorder: "Chunk border", quality.ObjectJoint: "Object joint", quality.ChartEdge: "Chart edge",
}

func (a *page) closeUps(ctx context.Context) (all []closeUp) {
	for _, s := range a.pickSeams(maxCloseUps) {
		c := closeUp{
			Diagnosis: Diagnose(s.Seam, s.Measures), Status: s.Judge(a.config),
			Kind: kindTitles[s.Kind], Place: plain.Position(s.Position), Shipped: plain.Percent(s.Shipped),
		}
		c.Number, c.Pin = len(all)+1, a.pin(s.Chunk, s.Position)
		c.plot(s.Seam)
		a.drawCloseUp(ctx, s.Seam, &c)
		all = append(all, c)
	}
	return all
}

// plot draws the channel in which the sides differ most, since the error is that channel's.
func (c *closeUp) plot(seam *quality.Seam) {
	a, b := seam.Sides[0], seam.Sides[1]
	channel, widest := 1, float32(0)
	for i := range min(len(a.Shipped), len(b.Shipped)) {
		for k := range 3 {
			if gap := max(a.Shipped[i][k]-b.Shipped[i][k], b.Shipped[i][k]-a.Shipped[i][k]); gap > widest {
				channel, widest = k, gap
			}
		}
	}
	var top float64
	bottom := math.MaxFloat64
	for _, light := range slices.Concat(a.Raw, a.Shipped, b.Raw, b.Shipped) {
		top, bottom = max(top, float64(light[channel])), min(bottom, float64(light[channel]))
	}
	// The axis spans a tenth of the light at least, so that a slight step looks slight.
	bottom = min(bottom, 0.9*top)
	line := func(profile [][3]float32) string {
		var points strings.Builder
		for i, light := range profile {
			height := (float64(light[channel]) - bottom) / max(top-bottom, math.SmallestNonzeroFloat32)
			fmt.Fprintf(&points, "%.1f,%.1f ", plotWidth*share(i, len(profile)-1), plotHeight*(0.95-0.9*height))
		}
		return points.String()
	}
	c.Plots = [2]plot{
		{"Raw " + plain.Percent(seam.Raw), [2]string{line(a.Raw), line(b.Raw)}},
		{"Shipped " + plain.Percent(seam.Shipped), [2]string{line(a.Shipped), line(b.Shipped)}},
	}
	edge := seam.To.Sub(seam.From)
	c.Channel, c.Length = [...]string{"red", "green", "blue"}[channel], fmt.Sprintf("%.3g m", edge.Len())
	c.Top, c.Bottom = fmt.Sprintf("%.3g", top), fmt.Sprintf("%.3g", bottom)
	c.Mark = fmt.Sprintf("%.1f", plotWidth*WorstAlong(seam))
}

// WorstAlong returns how far along its stretch of edge a seam is at its worst, from 0 to 1.
func WorstAlong(seam *quality.Seam) float64 {
	edge := seam.To.Sub(seam.From)
	return min(max(seam.Position.Sub(seam.From).Dot(edge)/max(edge.LenSqr(), 1e-12), 0), 1)
}
