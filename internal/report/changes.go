package report

import (
	"cmp"
	"context"
	"fmt"
	"html/template"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"kiln/internal/base/plain"
	"kiln/internal/render"
	"kiln/scene/quality"
)

// A figure has changed when it moves by more than a twentieth of itself and, if it is a share, by
// more than a twentieth of a point. Less is the luck of the samples.
const (
	changeRatio = 0.05
	changeFloor = 0.0005
)

// changes compares the bake with an older one.
type changes struct {
	Against, Summary  string
	ByMeasure, Listed table
}

// change is one figure of one chunk that has moved.
type change struct {
	chunk    string
	measure  *Measure
	was, now *quality.Measures
}

// trend is 1 if the figure got worse, −1 if better, and 0 if it has not changed.
func (x *Measure) trend(was, now *quality.Measures) int {
	if !x.applies(was) || !x.applies(now) {
		return 0
	}
	a, b := x.Of(was), x.Of(now)
	switch {
	case math.Abs(a-b) <= max(changeRatio*max(a, b), changeFloor):
		return 0
	case x.worse(b, a):
		return 1
	}
	return -1
}

func (c change) size() float64 {
	a, b := c.measure.Of(c.was), c.measure.Of(c.now)
	return math.Abs(a-b) / (max(a, b) + 10*changeFloor)
}

func (a *page) Changes() *changes {
	if a.old == nil {
		return nil
	}
	before := a.old.byID()
	var moved []change
	var added, broken, mended int
	for _, chunk := range measured(a.now.chunks) {
		was := before[chunk.ID]
		delete(before, chunk.ID)
		if was == nil {
			added++
			continue
		}
		failed, fails := len(check(a.config, chunk.ID, was)) > 0, len(check(a.config, chunk.ID, chunk.Measures)) > 0
		if fails && !failed {
			broken++
		} else if failed && !fails {
			mended++
		}
		for _, x := range Measures {
			if x.trend(was, chunk.Measures) != 0 {
				moved = append(moved, change{chunk.ID, x, was, chunk.Measures})
			}
		}
	}
	// The largest changes are shown, and of those the worse first.
	slices.SortStableFunc(moved, func(x, y change) int { return cmp.Compare(y.size(), x.size()) })
	slices.SortStableFunc(moved[:min(len(moved), maxRows)], func(x, y change) int {
		return y.measure.trend(y.was, y.now) - x.measure.trend(x.was, x.now)
	})
	const summary = "By today's gates, %s went from passing to failing, and %s from failing to passing. " +
		"Added: %s. Removed: %s."
	heads := []string{"Chunk", "Measure", "Change", "Before", "Now"}
	return &changes{
		Against: filepath.Base(a.old.dir), ByMeasure: a.changesByMeasure(moved),
		Summary: fmt.Sprintf(summary,
			plain.Count(broken, "chunk"), plain.Number(mended), plain.Number(added), plain.Number(len(before))),
		Listed: tabulate(moved, maxRows, "chunks.csv", heads, func(c change) []cell {
			return []cell{a.chunkCell(c.chunk), words(c.measure.Title), trendBadge(c.measure.trend(c.was, c.now)),
				a.judged(c.measure, c.was), a.judged(c.measure, c.now)}
		}),
	}
}

func (a *page) changesByMeasure(moved []change) table {
	heads := []string{"Measure", "Worst chunk", "Before", "Now", "Chunks better", "Chunks worse"}
	return tabulate(shownMeasures(a.now.chunks), len(Measures), "", heads, func(x *Measure) []cell {
		counts := map[int]int{}
		for _, c := range moved {
			if c.measure == x {
				counts[x.trend(c.was, c.now)]++
			}
		}
		cells := []cell{words(x.Title), {}, blank, blank, number(counts[-1]), number(counts[1])}
		_, was := x.extremes(a.old.chunks)
		_, now := x.extremes(a.now.chunks)
		if was != nil && now != nil {
			cells[1] = trendBadge(x.trend(was.Measures, now.Measures))
			cells[2], cells[3] = x.cell(x.Of(was.Measures)), x.cell(x.Of(now.Measures))
		}
		return cells
	})
}

func trendBadge(trend int) cell {
	word := [...]string{"better", "same", "worse"}[trend+1]
	return cell{Text: word, Class: "badge " + word}
}

// lightChanges is what the page shows of a Comparison.
type lightChanges struct {
	Headline  string
	Edits     []string
	EditsLeft int
	Cause     string // the first few edits
	Chunks    table
	Shots     []shots
	ShotsLeft int
}

// shots are the pictures of both bakes from one camera.
type shots struct {
	Camera                  string
	Before, Now, Difference template.URL
}

func (a *page) lightChanges(ctx context.Context) *lightChanges {
	const maxCameras = 16
	if a.old == nil {
		return nil
	}
	c, err := CompareIn(ctx, a.old.dir, a.now.dir, a.now.scenario)
	a.note(err)
	l := &lightChanges{
		Headline: c.Headline(), Cause: strings.Join(c.Edits[:min(len(c.Edits), 3)], "; "),
		Edits: c.Edits[:min(len(c.Edits), maxRows)], EditsLeft: max(len(c.Edits)-maxRows, 0),
	}
	if len(c.Edits) > 3 {
		l.Cause += "; and " + plain.Number(len(c.Edits)-3) + " more"
	}
	heads := []string{"Chunk", "Change, place by place", "Brightness", "Mean light before", "Now"}
	l.Chunks = tabulate(c.Chunks, len(c.Chunks), "", heads, func(c ChunkChange) []cell {
		return []cell{a.chunkCell(c.Chunk), percent(c.Change), words(c.Trend()),
			figure(plain.Figure(c.Before), c.Before), figure(plain.Figure(c.Now), c.Now)}
	})
	if left := len(l.Chunks.Rows) - maxChunks; left > 0 {
		l.Chunks.Rows, l.Chunks.Left = l.Chunks.Rows[:maxChunks], plain.Count(left, "chunk")+" more changed less."
	}
	cameras, before := a.viewer.Cameras(), render.NewScenarioViewer(a.old.dir, a.old.scenario, 0)
	if len(cameras) == 0 {
		cameras = []render.Camera{{}}
	}
	l.ShotsLeft = max(len(cameras)-maxCameras, 0)
	for _, camera := range cameras[:len(cameras)-l.ShotsLeft] {
		view := render.View{Film: render.Film{Width: 560, Height: 315, Supersample: 2}, Camera: camera}
		pair, err := render.DrawPair(ctx, before, a.viewer, view)
		l.Shots = append(l.Shots, shots{
			cmp.Or(camera.Name, "The whole world"),
			a.embed(pair.Before, err), a.embed(pair.Now, err), a.embed(pair.Difference, err),
		})
	}
	return l
}
