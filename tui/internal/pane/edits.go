package pane

import (
	"cmp"
	"slices"

	"kiln/config"
	"kiln/internal/project"
	"kiln/internal/render"
	"kiln/tui/internal/state"
)

// Settings returns kiln.toml as the user has last edited it, which may be ahead of the plan.
func (d *Shared) Settings() *config.Config { return cmp.Or(d.edited, d.World.Config) }

// sources returns all that gives light, under those settings and in the scenario that is shown.
func (d *Shared) sources() []project.Source {
	if d.World.Plan == nil {
		return nil
	}
	if of := [3]any{d.World.Plan, d.Settings(), d.World.Scenario}; of != d.sourcesOf {
		shown := max(slices.Index(d.Settings().ScenarioNames(), d.World.Scenario), 0)
		d.sourcesOf, d.listed = of, d.World.Plan.Lighting.Under(d.Settings().EachScenario()[shown])
	}
	return d.listed
}

// lightingOf returns sources as the renderer takes them.
func lightingOf(sources []project.Source) *render.Lighting {
	l := new(render.Lighting)
	for _, s := range sources {
		switch {
		case s.Off || s.InPrefab:
		case s.Kind == project.Sky:
			l.Sky = s.Color.Scale(s.Intensity)
		case s.Kind == project.Lamp:
			l.Lamps = append(l.Lamps, s.Tinted())
		}
	}
	return l
}

// Replanned keeps the edited settings and the scenario up to date, since the file may have been saved elsewhere too.
func (d *Shared) Replanned() {
	d.showScenario(d.World.Scenario, d.fade)
	if d.edited != nil {
		d.reread()
	}
}

func (d *Shared) reread() {
	d.edited, _ = d.Controls.Settings() // the watch tells of a file that cannot be read
	if d.World.Plan != nil {
		d.Viewers.Light(d.World.Plan.Lighting, d.Settings(), (*render.Viewer).Expect)
	}
}

// edit changes kiln.toml, and returns a notice only if that fails.
func (d *Shared) edit(what string, change func(*config.Draft)) Request {
	path := d.Controls.SettingsFile()
	if err := d.Editor.Edit(what, change); err != nil {
		return Notice{"Not changed: " + err.Error(), state.Failure}
	}
	d.saved(path)
	return nil
}

func (d *Shared) saved(path string) {
	d.Controls.Saved(path)
	d.reread()
	d.Pictures.Film.Before = false
	d.Pictures.Hurry()
}

// Undo takes back the last edit to kiln.toml, or makes it again.
func (d *Shared) Undo(again bool) Request {
	step, verb, done := d.Editor.Undo, "undo", "Undid "
	if again {
		step, verb, done = d.Editor.Redo, "redo", "Redid "
	}
	switch what, err := step(); {
	case err != nil:
		return Notice{"Cannot " + verb + ": " + err.Error(), state.Failure}
	case what == "":
		return Refusal("There is nothing to " + verb)
	default:
		d.saved(d.Controls.SettingsFile())
		return Notice{done + what, state.Notable}
	}
}
