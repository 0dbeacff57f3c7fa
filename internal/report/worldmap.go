package report

import (
	"context"
	"fmt"
	"html/template"
	"math"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/build"
	"kiln/internal/render"
	"kiln/scene"
)

const (
	mapPixels = 1400 // along the longer side
	// maxLabelled is the most chunks whose cells have room for figures.
	maxLabelled = 144
)

// worldMap is the lit world from above, under a cell for each chunk. Each cell carries its colour
// for every measure as a CSS variable, and radio buttons choose among them, with no script.
type worldMap struct {
	Light  template.URL
	Frame  template.CSS
	Extent string
	Layers []layer
	Cells  []mapCell

	area scene.Box
}

// layer is the scale of one measure, from its good end to its bad.
type layer struct {
	Title, Good, Bad string
	Ramp             template.CSS
	Gate             string
	GateAt           template.CSS

	measure   *Measure
	good, bad float64
}

type mapCell struct {
	Label, Tip, Link, Class string
	Style                   template.CSS
}

// layerRules ties each radio button to its variables, its legend and its marks.
func layerRules() template.CSS {
	var css strings.Builder
	for i := range Measures {
		fmt.Fprintf(&css, "#layer-%d:checked ~ * .cell { --fill: var(--c%[1]d); --label: var(--v%[1]d); }\n", i)
		fmt.Fprintf(&css, "#layer-%d:checked ~ * .over-%[1]d::before, "+
			"#layer-%[1]d:checked ~ * .legend-%[1]d { display: block; }\n", i)
	}
	return template.CSS(css.String())
}

func (a *page) worldMap(ctx context.Context) (m worldMap) {
	area := scene.EmptyBox()
	shown := a.now.inWorld()
	for _, chunk := range shown {
		area = area.Union(chunk.Bounds)
	}
	if area.Empty() {
		return m
	}
	// A long thin world gets room at its sides.
	long := max(area.Size().X(), area.Size().Z(), 0.01)
	for _, axis := range []int{0, 2} {
		margin := max(long/4-area.Size()[axis], 0) / 2
		area.Min[axis], area.Max[axis] = area.Min[axis]-margin, area.Max[axis]+margin
	}
	size := area.Size()
	m.area = area
	film := render.Film{Width: int(mapPixels * size.X() / long), Height: int(mapPixels * size.Z() / long)}
	m.Light = a.embed(a.viewer.DrawMap(ctx, render.MapView{Film: film, Area: area}))
	m.Frame = template.CSS(fmt.Sprintf("--aspect:%.4f", size.X()/size.Z()))
	m.Extent = fmt.Sprintf("X runs right, from %d to %d m. Z runs down, from %d to %d m.",
		int(math.Round(area.Min.X())), int(math.Round(area.Max.X())),
		int(math.Round(area.Min.Z())), int(math.Round(area.Max.Z())))
	for _, x := range shownMeasures(a.now.chunks) {
		m.Layers = append(m.Layers, a.layer(x))
	}
	for _, chunk := range shown {
		m.Cells = append(m.Cells, a.mapCell(chunk, area, m.Layers))
	}
	return m
}

// pin returns the style that puts a mark on the map at a place in a chunk, or in a prefab's first copy.
func (a *page) pin(chunk string, at mgl64.Vec3) template.CSS {
	if baked.IsPrefab(chunk) {
		i := slices.IndexFunc(a.now.copies, func(p baked.Placement) bool { return p.Prefab == chunk })
		if i < 0 {
			return ""
		}
		at = mgl64.TransformCoordinate(at, a.now.copies[i].Matrix)
	}
	from, size := at.Sub(a.Map.area.Min), a.Map.area.Size()
	return template.CSS(fmt.Sprintf("left:%.2f%%;top:%.2f%%", 100*from.X()/size.X(), 100*from.Z()/size.Z()))
}

// inWorld returns the chunks, and then each prefab once for every copy, with that copy's bounds.
func (b *bake) inWorld() (shown []build.ChunkPlan) {
	const maxCopies = 2000 // so that the page stays light
	prefabs := map[string]build.ChunkPlan{}
	for _, chunk := range b.chunks {
		if baked.IsPrefab(chunk.ID) {
			prefabs[chunk.ID] = chunk
		} else {
			shown = append(shown, chunk)
		}
	}
	for _, placed := range b.copies[:min(len(b.copies), maxCopies)] {
		chunk := prefabs[placed.Prefab]
		chunk.Bounds = placed.Bounds
		shown = append(shown, chunk)
	}
	return shown
}

func (a *page) layer(x *Measure) layer {
	l := layer{Title: x.Title, measure: x}
	limit := x.Limit(a.config)
	if best, worst := x.extremes(a.now.chunks); x.Floor && worst != nil {
		l.good, l.bad = max(1, x.Of(best.Measures)), 0
	} else if worst != nil {
		l.bad = max(x.Of(worst.Measures), limit)
	}
	l.Good, l.Bad = x.Format(l.good), x.Format(l.bad)
	stops := make([]string, 9)
	for i := range stops {
		stops[i] = heat(float64(i) / 8)
	}
	l.Ramp = template.CSS("background:linear-gradient(90deg," + strings.Join(stops, ",") + ")")
	if limit > 0 {
		l.Gate, l.GateAt = x.Format(limit), template.CSS(fmt.Sprintf("left:%.1f%%", 100*l.along(limit)))
	}
	return l
}

// along returns where a figure lies on the scale, from 0 to 1.
func (l layer) along(v float64) float64 {
	if l.good == l.bad {
		return 0
	}
	return min(max((v-l.good)/(l.bad-l.good), 0), 1)
}

func heat(t float64) string {
	c := render.Heat(t)
	return fmt.Sprintf("#%02x%02x%02x", c.R, c.G, c.B)
}

func (a *page) mapCell(chunk build.ChunkPlan, area scene.Box, layers []layer) mapCell {
	c := mapCell{Tip: chunk.ID + ": " + a.chunkBadge(chunk).Text, Link: a.anchors[chunk.ID], Class: "cell"}
	if a.failures[chunk.ID] > 0 {
		c.Class += " failing"
	}
	labelled := len(a.now.chunks) <= maxLabelled && !baked.IsPrefab(chunk.ID)
	if labelled {
		c.Label = chunk.ID
	}
	box := GridSquare(a.config, a.now.stage.ChunkSize, chunk)
	along := func(axis int, v float64) float64 {
		return 100 * math.Min(math.Max((v-area.Min[axis])/area.Size()[axis], 0), 1)
	}
	css := fmt.Sprintf("inset:%.2f%% %.2f%% %.2f%% %.2f%%",
		along(2, box.Min.Z()), 100-along(0, box.Max.X()), 100-along(2, box.Max.Z()), along(0, box.Min.X()))
	for i := range layers {
		x := layers[i].measure
		if !x.applies(chunk.Measures) {
			continue
		}
		value := x.Of(chunk.Measures)
		css += fmt.Sprintf(";--c%d:%s", i, heat(layers[i].along(value)))
		if labelled {
			css += fmt.Sprintf(";--v%d:'%s'", i, x.Format(value))
		}
		if x.Judge(a.config, chunk.Measures) == Fail {
			c.Class += fmt.Sprint(" over-", i)
			c.Tip += " · " + x.Title + " " + x.Format(value)
		}
	}
	c.Style = template.CSS(css)
	return c
}

// GridSquare returns a chunk's square of a grid of the given size, or its bounds if it is not a square.
func GridSquare(c *config.Config, size float64, chunk build.ChunkPlan) scene.Box {
	var x, z int
	square := chunk.Bounds
	_, err := fmt.Sscanf(chunk.ID, "%d_%d", &x, &z)
	if err == nil && chunk.ID == fmt.Sprintf("%d_%d", x, z) && c.Chunks.By == config.ByGrid {
		square.Min[0], square.Max[0] = float64(x)*size, float64(x+1)*size
		square.Min[2], square.Max[2] = float64(z)*size, float64(z+1)*size
	}
	return square
}
