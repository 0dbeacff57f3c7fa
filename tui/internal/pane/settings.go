package pane

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/state"
	"kiln/tui/internal/widget"
)

// setting is one of the common settings, with the values that keys step through, as kiln.toml has them.
type setting struct{ key, title, steps string }

var commonSettings = []setting{
	{"trace.samples", "Samples", "8 16 32 64 128 256 512 1024 2048 4096"},
	{"lightmap.texels_per_meter", "Texels a metre", "0.5 1 2 3 4 6 8 12 16 24 32 48 64"},
	{"trace.bounces", "Bounces", `0 1 2 4 8 "unlimited"`},
	{"trace.denoise", "Denoiser", `"off" "builtin" "oidn"`},
	{"probes.spacing", "Probe spacing", "0 1 2 3 4 6 8 16"},
	{"maps.direction", "Direction map", "false true"},
	{"chunks.context_rings", "Context rings", "0 1 2 3"},
}

// after returns the next value up or down from one that need not be a step.
func (s setting) after(value string, up bool) string {
	steps := strings.Fields(s.steps)
	at := slices.Index(steps, value)
	if at < 0 {
		now, _ := strconv.ParseFloat(value, 64)
		at = len(slices.DeleteFunc(slices.Clone(steps), func(step string) bool {
			n, err := strconv.ParseFloat(step, 64)
			return err != nil || n > now
		}))
		steps = slices.Insert(steps, at, value)
	}
	if up {
		return steps[min(at+1, len(steps)-1)]
	}
	return steps[max(at-1, 0)]
}

// settingsPane tries a value for a setting, forecasts its bake, and writes it once it is accepted.
type settingsPane struct {
	list[setting]
	trial    string // the value that is tried for the chosen row, if any
	forecast string // empty until it comes
	stop     context.CancelFunc

	values   map[string]string
	valuesOf *config.Config
}

func newSettings(d *Shared) *settingsPane {
	p := &settingsPane{list: list[setting]{Shared: d, scopes: []keys.Scope{keys.Settings}}, stop: func() {}}
	p.Columns = []widget.Column[setting]{
		{Width: 14, Cell: func(s setting) canvas.Span { return d.text(s.title) }},
		{Width: 10, Grow: 1, Right: true, Cell: func(s setting) canvas.Span {
			text := strings.Trim(p.value(s), `"`)
			if chosen, _ := p.Row(); chosen == s && p.trial != "" {
				return d.Theme.Accent.Span(text + " → " + strings.Trim(p.trial, `"`))
			}
			return d.text(text)
		}},
	}
	p.Words = func(s setting) string { return s.title + " " + s.key }
	p.SetRows(commonSettings)
	return p
}

func (p *settingsPane) value(s setting) string {
	if p.valuesOf != p.Settings() {
		p.valuesOf, p.values = p.Settings(), p.Settings().Values()
	}
	return p.values[s.key]
}

func (p *settingsPane) drop() {
	p.stop()
	p.trial, p.forecast = "", ""
}

func (p *settingsPane) Mouse(m Mouse) Request {
	p.drop()
	return p.list.Mouse(m)
}

func (p *settingsPane) SetFilter(text string) {
	p.drop()
	p.Table.SetFilter(text)
}

func (p *settingsPane) Do(action keys.Action) Request {
	s, ok := p.Row()
	from := p.trial
	if from == "" {
		from = p.value(s)
	}
	switch {
	case !ok:
	case p.Table.Do(action):
		p.drop()
	case action == keys.Left, action == keys.Right:
		return p.try(s, s.after(from, action == keys.Right))
	case action == keys.Open && p.trial == "":
		return Question{s.key + ", now " + p.value(s) + "?", func(text string) Request {
			return p.try(s, strings.TrimSpace(text))
		}}
	case action == keys.Open:
		return p.accept(s)
	}
	return nil
}

func (p *settingsPane) try(s setting, value string) Request {
	p.drop()
	if value == p.value(s) || value == "" {
		return nil
	}
	wanted, stop := context.WithCancel(context.Background())
	p.trial, p.stop = value, stop
	controls, busy := p.Controls, p.World.Busy()
	return Task(func(ctx context.Context) func() Request {
		defer context.AfterFunc(ctx, stop)()
		f, err := controls.ForecastWith(wanted, s.key+"="+value)
		return func() Request {
			switch {
			case wanted.Err() != nil:
			case err != nil:
				p.drop()
				return Notice{strings.TrimPrefix(err.Error(), "--set "+s.key+"="+value+": "), state.Failure}
			default:
				p.forecast = forecastText(f, busy)
			}
			return nil
		}
	})
}

// forecastText gives the time of a bake and the memory of its largest job. A bake that is running slows the rehearsal.
func forecastText(f *build.Forecast, busy bool) string {
	var peak int64
	for _, c := range f.Chunks {
		peak = max(peak, c.Memory)
	}
	switch {
	case peak > f.Cost.Budget:
		return fmt.Sprintf("needs %s, of %s", plain.Bytes(peak), plain.Bytes(f.Cost.Budget))
	case f.Cost.Estimate == 0:
		return "no tracing, " + plain.Bytes(peak) + " a chunk"
	case busy:
		return fmt.Sprintf("under %s, %s a chunk", plain.Seconds(f.Cost.Estimate), plain.Bytes(peak))
	}
	return fmt.Sprintf("about %s, %s a chunk", plain.Seconds(f.Cost.Estimate), plain.Bytes(peak))
}

func (p *settingsPane) accept(s setting) Request {
	value, was := p.trial, p.value(s)
	p.drop()
	if failure := p.edit(s.key, func(d *config.Draft) { d.Set(s.key, config.Typed(s.key, value)) }); failure != nil {
		return failure
	}
	if p.value(s) == was {
		return Refusal(s.key + " is still " + was + ": --set overrules kiln.toml")
	}
	return nil
}

func (p *settingsPane) Draw(c canvas.Canvas, focused bool) Label {
	c, foot := c.SplitY(c.H - 1)
	switch foot = foot.Inset(1); {
	case p.forecast != "":
		foot.Text(0, 0, p.forecast, p.Theme.Info)
	case p.trial != "":
		foot.Text(0, 0, "Forecasting…", p.Theme.Faint)
	default:
		foot.Text(0, 0, "←→ forecasts another value", p.Theme.Faint)
	}
	label := p.draw(c, focused, "Settings", "")
	if p.trial != "" {
		label.Note = keys.For(keys.Open, keys.Settings) + " accepts"
	}
	return label
}
