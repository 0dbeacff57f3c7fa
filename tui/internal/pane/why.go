package pane

import (
	"context"
	"fmt"
	"slices"

	"kiln/bake/explain"
	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/render"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/widget"
)

// Why tells where the light at a point comes from. It asks again whenever the world is planned anew.
type Why struct {
	list[explain.Share]
	spot  *render.Spot // nil until there is a question
	asked [3]any       // the spot, the plan and the scenario of the newest answer
	total float64
}

func newWhy(d *Shared) *Why {
	type share = explain.Share
	p := &Why{list: list[share]{Shared: d, scopes: []keys.Scope{keys.Shares}}}
	part := func(title string, of func(share) float64) widget.Column[share] {
		return widget.Column[share]{Title: title, Width: 7, Right: true, Cell: func(s share) canvas.Span {
			switch percent := 100 * of(s) / p.total; {
			case !(percent > 0):
				return d.faint("–")
			case percent < 0.5:
				return d.faint("<1%")
			default:
				return d.text(fmt.Sprintf("%.0f%%", percent))
			}
		}}
	}
	p.Columns = []widget.Column[share]{
		{Title: "Light", Width: 14, Grow: 1, Cell: func(s share) canvas.Span { return d.text(s.Source.Name) }},
		part("Share", func(s share) float64 { return s.Light() }),
		part("Direct", func(s share) float64 { return float64(s.Direct.Luminance()) }),
		part("Bounced", func(s share) float64 { return float64(s.Bounced.Luminance()) }),
		{Title: " Its direct light is", Width: 24, Grow: 2,
			Cell: func(s share) canvas.Span { return d.faint(" " + fate(s)) }},
	}
	p.Words = func(s share) string { return s.Source.Name + " " + fate(s) }
	return p
}

func fate(s explain.Share) string {
	switch {
	case s.Miss == explain.Blocked && s.Direct.Peak() > 0:
		return "partly blocked by " + s.Blocker
	case s.Miss == explain.Blocked:
		return "blocked by " + s.Blocker
	case s.Miss == "" && s.Live:
		return "drawn by the engine"
	}
	return string(s.Miss)
}

// Ask puts the question of a point, or with nil closes it.
func (p *Why) Ask(spot *render.Spot) {
	p.spot, p.err = spot, nil
	p.SetRows(nil)
}

// Wanted reports whether there is a question.
func (p *Why) Wanted() bool { return p.spot != nil }

func (p *Why) Do(action keys.Action) Request {
	s, ok := p.Row()
	switch {
	case !ok || action != keys.Open:
		return p.list.Do(action)
	case s.Source == explain.Sky:
		return Tune{config.SkyID}
	}
	return Tune{s.Source.ID}
}

func (p *Why) refresh() {
	spot, plan := p.spot, p.World.Plan
	question := [3]any{spot, plan, p.World.Scenario}
	if p.loading || p.asked == question || plan == nil || plan.Explain == nil {
		return
	}
	p.loading, p.asked = true, question
	point := build.Point{Chunk: spot.Chunk, Placement: spot.Placement, Position: spot.Position, Normal: spot.Normal}
	point.Scenario = p.World.Scenario
	p.Tasks = append(p.Tasks, func(ctx context.Context) func() Request {
		shares, err := plan.Explain(ctx, point)
		return func() Request {
			p.loading = false
			if spot != p.spot {
				return nil
			}
			p.err, p.total = err, 0
			for _, s := range shares {
				p.total += s.Light()
			}
			p.SetRows(slices.DeleteFunc(shares, func(s explain.Share) bool { return s.Light() == 0 && s.Miss == "" }))
			return nil
		}
	})
}

func (p *Why) Draw(c canvas.Canvas, focused bool) Label {
	if p.spot == nil {
		return Label{Title: "Why"}
	}
	p.refresh()
	whenEmpty := "No light is near enough to reach this point."
	if p.err != nil {
		whenEmpty = p.err.Error()
	} else if p.loading {
		whenEmpty = "Tracing…"
	}
	label := p.draw(c, focused, "Why is it this bright?", whenEmpty)
	if label.Note == "" {
		label.Note = p.spot.Object.Name + " at " + plain.Position(p.spot.Position)
	}
	if p.Len() > 0 {
		label.Place = fmt.Sprintf("light %.3g · %s", p.total, label.Place)
	}
	return label
}
