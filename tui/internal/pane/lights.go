package pane

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"kiln/internal/base/plain"
	"kiln/internal/project"
	"kiln/internal/render"
	"kiln/scene"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
	"kiln/tui/internal/widget"
)

// lightRow is one source of light, or a group of them.
type lightRow struct {
	members []project.Source
	group   string
}

func (r lightRow) first() *project.Source { return &r.members[0] }

func (r lightRow) name() string { return cmp.Or(r.group, r.first().Name) }

// id tells rows apart. The default sun has no ID.
func (r lightRow) id() string {
	if r.group != "" {
		return "group " + r.group
	}
	return r.first().ID
}

func (r lightRow) off() bool {
	return !slices.ContainsFunc(r.members, func(s project.Source) bool { return !s.Off })
}

func (r lightRow) isSun() bool {
	return r.group == "" && r.first().Kind == project.Lamp && r.first().Type == scene.Directional
}

// placed reports whether the row has one place in the world.
func (r lightRow) placed() bool {
	return r.group == "" && r.first().Kind != project.Sky && !r.isSun() && !r.first().InPrefab
}

func (r lightRow) kind() string {
	switch s := r.first(); {
	case r.group != "":
		return "group"
	case s.Kind == project.Sky:
		return "sky"
	case s.Kind == project.Emitter:
		return "glow"
	case r.isSun():
		return "sun"
	default:
		return scene.LightTypeNames[s.Type]
	}
}

// Lights lists all that gives light, and changes it in kiln.toml.
type Lights struct {
	list[lightRow]
	view   *View // beside it, whose axes a lamp moves along
	listed [3]any
	nudged nudge
}

func newLights(d *Shared, view *View) *Lights {
	p := &Lights{list: list[lightRow]{Shared: d, scopes: []keys.Scope{keys.Lights}}, view: view}
	dimmed := func(r lightRow, text string) canvas.Span {
		if r.off() {
			return d.faint(text)
		}
		return d.text(text)
	}
	p.Columns = []widget.Column[lightRow]{
		{Width: 1, Cell: p.swatch},
		{Width: 10, Grow: 1, Cell: func(r lightRow) canvas.Span { return dimmed(r, r.name()) }},
		{Width: 5, Cell: func(r lightRow) canvas.Span { return d.faint(r.kind()) }},
		{Width: 8, Right: true, Cell: func(r lightRow) canvas.Span { return dimmed(r, strength(r)) }},
	}
	p.Words = func(r lightRow) string {
		return strings.Join([]string{r.name(), r.kind(), r.first().File, r.first().Group}, " ")
	}
	p.Same = func(a, b lightRow) bool { return a.id() == b.id() }
	return p
}

var units = []string{scene.Directional: " lx", scene.Point: " cd", scene.Spot: " cd", scene.Area: " nt"}

func strength(r lightRow) string {
	figure := plain.Figure(float64(r.first().Intensity))
	switch s := r.first(); {
	case r.off():
		return "off"
	case r.group != "":
		return "of " + plain.Number(len(r.members))
	case s.Kind == project.Lamp:
		return figure + units[s.Type]
	}
	return "×" + figure
}

func (p *Lights) swatch(r lightRow) canvas.Span {
	if r.off() {
		return p.faint("○")
	}
	c := render.Swatch(r.first().Color)
	return canvas.Style{FG: p.Pictures.Terminal.Cell(c, c).Style.BG}.Span("●")
}

// refresh lists the sky, the suns, the groups, and then the lamps and the emitters.
func (p *Lights) refresh() {
	sources := p.sources()
	if p.listed == p.sourcesOf {
		return
	}
	var first, rest []lightRow
	groups := map[string][]project.Source{}
	for i, s := range sources {
		if row := (lightRow{members: sources[i : i+1]}); s.Kind == project.Sky || row.isSun() {
			first = append(first, row)
		} else {
			rest = append(rest, row)
		}
		if s.Group != "" {
			groups[s.Group] = append(groups[s.Group], s)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(groups)) {
		first = append(first, lightRow{groups[name], name})
	}
	p.listed = p.sourcesOf
	p.SetRows(append(first, rest...))
}

// Choose puts the cursor on the source with an ID.
func (p *Lights) Choose(id string) {
	p.refresh()
	p.SetFilter("")
	p.Find(func(r lightRow) bool { return r.id() == id })
}

func (p *Lights) Draw(c canvas.Canvas, focused bool) Label {
	p.refresh()
	if row, ok := p.Row(); ok {
		var foot canvas.Canvas
		c, foot = c.SplitY(c.H - 3)
		foot.Row(0).Repeat("─", p.Theme.Border)
		for y, text := range describe(row) {
			foot.Inset(1).Text(0, 1+y, text, p.Theme.Faint)
		}
	}
	label := p.draw(c, focused, "Lights", "Reading the scenes…")
	if len(p.Settings().Scene.Solo) > 0 {
		label.Note = cmp.Or(label.Note, "solo: "+keys.For(keys.Solo, keys.Lights)+" ends it")
	}
	label.Note = cmp.Or(label.Note, p.World.Scenario)
	return label
}

// describe returns two lines: a source's colour and file, and its place.
func describe(r lightRow) [2]string {
	s := r.first()
	colour := colourText(s.Color) + " · " + s.File
	switch {
	case r.group != "":
		var names []string
		for _, m := range r.members[:min(len(r.members), 9)] {
			names = append(names, m.Name)
		}
		return [2]string{plain.Count(len(r.members), "source") + ", changed together", strings.Join(names, ", ")}
	case s.Sky.Model == "daylight":
		sun := s.Sky.Daylight
		return [2]string{colour, fmt.Sprintf("sun from %.0f°, %.0f° up", sun.Azimuth, sun.Elevation)}
	case s.Kind == project.Sky && s.Sky.Image != "":
		return [2]string{colour, fmt.Sprintf("%s, turned %.0f°", s.Sky.Image, s.Sky.Rotation)}
	case s.Kind == project.Sky:
		return [2]string{colour}
	case r.isSun():
		azimuth, elevation := project.Bearing(s.Direction)
		return [2]string{colour, fmt.Sprintf("from %.0f°, %.0f° up", azimuth, elevation)}
	case s.InPrefab:
		return [2]string{colour, "in each copy, at " + plain.Position(s.Position)}
	}
	return [2]string{colour, "at " + plain.Position(s.Position)}
}
