package pane

import (
	"maps"
	"slices"
	"sync"

	"kiln/config"
	"kiln/internal/project"
	"kiln/internal/render"
)

// Viewers has a viewer of one folder for each scenario. It is safe for concurrent use.
type Viewers struct {
	mu     sync.Mutex
	byName map[string]*render.Viewer // the first scenario's has no name, so that it outlasts a change to the list
}

// NewViewers returns those of a folder that has no scenarios, as far as is known.
func NewViewers(dir string) *Viewers {
	return &Viewers{byName: map[string]*render.Viewer{"": render.NewViewer(dir, LoadTimeout)}}
}

// SetScenarios keeps or makes a viewer for each name, and returns them in order. With no names it returns one.
func (vs *Viewers) SetScenarios(names []string) []*render.Viewer {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	later, all := names[min(1, len(names)):], []*render.Viewer{vs.byName[""]}
	maps.DeleteFunc(vs.byName, func(name string, _ *render.Viewer) bool {
		return name != "" && !slices.Contains(later, name)
	})
	for _, name := range later {
		if vs.byName[name] == nil {
			vs.byName[name] = all[0].Scenario(name)
		}
		all = append(all, vs.byName[name])
	}
	return all
}

// Of returns a scenario's viewer, or the first's if there is no such scenario.
func (vs *Viewers) Of(scenario string) *render.Viewer {
	vs.mu.Lock()
	defer vs.mu.Unlock()
	if v := vs.byName[scenario]; v != nil {
		return v
	}
	return vs.byName[""]
}

// Light tells the viewer of each scenario that some settings have what its light is under them.
func (vs *Viewers) Light(l project.Lighting, c *config.Config, tell func(*render.Viewer, *render.Lighting)) {
	names := append(c.ScenarioNames(), "")
	// Backwards, since the first's viewer stands in for that of a scenario which is not planned yet.
	for i, own := range slices.Backward(c.EachScenario()) {
		tell(vs.Of(names[i]), lightingOf(l.Under(own)))
	}
}

// fadeSteps is how many presses of a key fade from one scenario to the next.
const fadeSteps = 10

// ShowScenario switches every pane to the scenario of a name, or to the first if there is none of it.
func (d *Shared) ShowScenario(name string) { d.showScenario(name, 0) }

// StepScenario switches to the next scenario, or fades some steps towards it or back. The last leads to the first.
func (d *Shared) StepScenario(steps int, fades bool) Request {
	names := d.World.Config.ScenarioNames()
	if len(names) < 2 {
		return Refusal("There is no other scenario: add a [[scenario]] to kiln.toml for each, such as day and night")
	}
	at := fadeSteps * slices.Index(names, d.World.Scenario)
	if fades {
		at += d.fade
	} else {
		steps *= fadeSteps
	}
	at = cycle(at, steps, fadeSteps*len(names))
	d.showScenario(names[at/fadeSteps], at%fadeSteps)
	return nil
}

// FadesTo returns the scenario that the pictures fade to, if they do.
func (d *Shared) FadesTo() string {
	if names := d.World.Config.ScenarioNames(); d.fade > 0 {
		return names[cycle(slices.Index(names, d.World.Scenario), 1, len(names))]
	}
	return ""
}

func (d *Shared) showScenario(name string, fade int) {
	d.World.ShowScenario(name)
	film := &d.Pictures.Film
	was := [2]*render.Viewer{d.Viewer, film.Fade.To}
	d.Viewer, d.fade, film.Fade = d.Viewers.Of(d.World.Scenario), 0, render.Fade{}
	if fade > 0 && name == d.World.Scenario && len(d.World.Config.Scenarios) > 1 {
		d.fade = fade
		film.Fade = render.Fade{To: d.Viewers.Of(d.FadesTo()), Share: float64(fade) / fadeSteps}
	}
	for _, v := range was {
		if v != nil && v != d.Viewer && v != film.Fade.To {
			v.Rest()
		}
	}
	if d.Viewer != was[0] {
		film.Before = film.Before && d.Viewer.HasBefore()
		d.Pictures.Hurry()
	}
}
