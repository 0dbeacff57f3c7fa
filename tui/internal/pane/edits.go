package pane

import (
	"cmp"

	"kiln/config"
	"kiln/internal/project"
	"kiln/internal/render"
	"kiln/tui/internal/state"
)

// Settings returns kiln.toml as the user has last edited it, which may be ahead of the plan.
func (d *Shared) Settings() *config.Config { return cmp.Or(d.edited, d.World.Config) }

// sources returns all that gives light, under those settings.
func (d *Shared) sources() []project.Source {
	if d.World.Plan == nil {
		return nil
	}
	if of := [2]any{d.World.Plan, d.Settings()}; of != d.sourcesOf {
		d.sourcesOf, d.listed = of, d.World.Plan.Lighting.Under(d.Settings())
	}
	return d.listed
}

// LightingOf returns sources as the renderer takes them.
func LightingOf(sources []project.Source) *render.Lighting {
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

// Replanned keeps the edited settings up to date, since the file may have been saved elsewhere too.
func (d *Shared) Replanned() {
	if d.edited != nil {
		d.reread()
	}
}

func (d *Shared) reread() {
	d.edited, _ = d.Controls.Settings() // the watch tells of a file that cannot be read
	d.Viewer.Expect(LightingOf(d.sources()))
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
