package pane

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/internal/project"
	"kiln/internal/render"
	"kiln/scene"
	"kiln/tui/internal/keys"
)

// thirds are the thirds of a stop that a key changes a strength by.
var thirds = map[keys.Action]int{keys.Left: -1, keys.Right: 1, keys.FarLeft: -3, keys.FarRight: 3}

// moves are the ways that keys take a lamp: right, up and forward.
var moves = map[keys.Action]mgl64.Vec3{
	keys.StepRight: {1, 0, 0}, keys.StepLeft: {-1, 0, 0}, keys.Raise: {0, 1, 0}, keys.Lower: {0, -1, 0},
	keys.Forward: {0, 0, 1}, keys.Backward: {0, 0, -1},
}

func (p *Lights) Do(action keys.Action) Request {
	p.refresh()
	row, ok := p.Row()
	if !ok || p.Table.Do(action) {
		return nil
	}
	if steps, nudges := thirds[action]; nudges {
		return p.nudge(row, steps)
	}
	if way, isMove := moves[action]; isMove {
		return p.move(row, way)
	}
	switch action {
	case keys.Open:
		return p.askStrength(row)
	case keys.Colour:
		return Question{"Colour of " + row.name() + " (2700K, #ffa060 or 1 0.6 0.3)?", func(text string) Request {
			colour, err := parseColour(text)
			if err != nil {
				return Refusal(err.Error())
			}
			return p.tint(row, func(scene.RGB) scene.RGB { return colour })
		}}
	case keys.Warmer:
		return p.tint(row, func(c scene.RGB) scene.RGB { return warmer(c, 1) })
	case keys.Cooler:
		return p.tint(row, func(c scene.RGB) scene.RGB { return warmer(c, -1) })
	case keys.Mute:
		return p.mute(row)
	case keys.Solo:
		return p.solo(row)
	case keys.AddLamp:
		return p.view.pointed(p.addLamp)
	case keys.AddSun:
		sun := scene.Light{Type: scene.Directional, Direction: travel(225, 30), Intensity: 4, Radius: 0.005}
		return p.add("Sun", sun)
	case keys.Remove:
		return p.remove(row)
	case keys.Look:
		return p.look(row)
	}
	return p.view.Do(action)
}

// setter writes a key of one source.
type setter func(key string, value any)

// change makes one edit to each source of a row.
func (p *Lights) change(row lightRow, what string, each func(i int, s *project.Source, set setter)) Request {
	var sunID string
	failure := p.edit("the "+what+" of "+row.name(), func(d *config.Draft) {
		sunID = p.keepDefaults(d)
		for i := range row.members {
			s := &row.members[i]
			each(i, s, func(key string, value any) {
				switch {
				case d.SetIn(p.World.Scenario, config.Subject{ID: s.ID, File: s.File, Name: s.Name}, key, value):
				case s.Kind == project.Sky:
					d.AddSky(s.Sky)
					d.Set("sky."+key, value)
				default:
					d.SetOn(cmp.Or(s.ID, sunID), s.Name, key, value)
				}
			})
		}
	})
	if row.id() == "" {
		p.Choose(sunID)
	}
	return failure
}

// keepDefaults writes out the daylight of a world that has no light, since any light would end it. It returns the
// sun's ID.
func (p *Lights) keepDefaults(d *config.Draft) (sunID string) {
	for _, s := range p.sources() {
		if s.Default && s.Kind == project.Sky {
			d.AddSky(s.Sky)
		} else if s.Default {
			s.Name = "Sun"
			sunID = d.AddLight(s.Light)
		}
	}
	return sunID
}

func setStrength(s *project.Source, set setter, value float64) {
	if s.Kind == project.Emitter {
		set("emission_scale", value)
	} else {
		set("intensity", value)
	}
}

// nudge is a run of steps to one row's strength. They count from where it began, so that rounding does not add up.
type nudge struct {
	row      string
	from, to []float32
	steps    int
}

func strengths(row lightRow) (all []float32) {
	for _, s := range row.members {
		all = append(all, s.Intensity)
	}
	return all
}

func (p *Lights) nudge(row lightRow, steps int) Request {
	n, now := p.nudged, strengths(row)
	switch {
	case row.off():
		return Refusal(row.name() + " is off; " + keys.For(keys.Mute, keys.Lights) + " turns it on")
	case slices.Max(now) == 0:
		return Refusal("No stop raises 0; " + keys.For(keys.Open, keys.Lights) + " takes a number")
	case n.row != row.id() || !slices.Equal(n.to, now):
		n = nudge{row: row.id(), from: now}
	}
	n.steps, n.to = n.steps+steps, slices.Clone(n.from)
	failure := p.change(row, "strength", func(i int, s *project.Source, set setter) {
		value := float64(n.from[i])
		if n.steps != 0 {
			value, _ = strconv.ParseFloat(fmt.Sprintf("%.3g", value*math.Exp2(float64(n.steps)/3)), 64)
		}
		setStrength(s, set, value)
	})
	if failure != nil {
		return failure
	}
	p.refresh()
	row, _ = p.Row()
	n.row, n.to = row.id(), strengths(row)
	p.nudged = n
	return nil
}

func (p *Lights) askStrength(row lightRow) Request {
	prompt := "Strength of " + row.name() + ", now " + strength(row) + "?"
	if row.group != "" {
		prompt = "Multiply the strength of " + row.group + " by?"
	}
	return Question{prompt, func(text string) Request {
		value, err := strconv.ParseFloat(strings.Trim(text, " ×xlcdnt"), 64)
		if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
			return Refusal(fmt.Sprintf("%q is not a number such as 2.5", text))
		}
		return p.change(row, "strength", func(_ int, s *project.Source, set setter) {
			if row.group != "" {
				setStrength(s, set, value*float64(s.Intensity))
			} else {
				setStrength(s, set, value)
			}
		})
	}}
}

func (p *Lights) tint(row lightRow, to func(scene.RGB) scene.RGB) Request {
	if !slices.ContainsFunc(row.members, func(s project.Source) bool { return s.Kind != project.Emitter }) {
		return Refusal("What glows takes its colour from its material, in " + row.first().File)
	}
	return p.change(row, "colour", func(_ int, s *project.Source, set setter) {
		if s.Kind != project.Emitter {
			set("color", to(s.Color))
		}
	})
}

func (p *Lights) mute(row lightRow) Request {
	if len(p.Settings().Scene.Solo) > 0 {
		return Refusal("End the solo first, with " + keys.For(keys.Solo, keys.Lights))
	}
	if !row.off() {
		return p.change(row, "switch", func(_ int, _ *project.Source, set setter) { set("emit", false) })
	}
	// Taking the key away leaves the file as it was. That is not enough if a wider rule, or the scene, has it off.
	for _, value := range []any{nil, true} {
		failure := p.change(row, "switch", func(_ int, _ *project.Source, set setter) { set("emit", value) })
		p.refresh()
		row, _ = p.Row()
		if failure != nil || !slices.ContainsFunc(row.members, func(s project.Source) bool { return s.Off }) {
			return failure
		}
	}
	return nil
}

func (p *Lights) solo(row lightRow) Request {
	soloed := p.Settings().Scene.Solo
	return p.edit("the solo", func(d *config.Draft) {
		sunID, sky := p.keepDefaults(d), p.sources()[0]
		if !sky.Off && sky.Sky == p.World.Plan.Lighting.Under(d.Config)[0].Sky { // and not a scenario's own
			d.AddSky(sky.Sky)
		}
		var ids []any
		for _, s := range row.members {
			ids = append(ids, cmp.Or(s.ID, sunID))
		}
		if slices.EqualFunc(soloed, ids, func(a string, b any) bool { return a == b }) {
			d.Set("scene.solo", nil)
		} else {
			d.Set("scene.solo", ids)
		}
	})
}

// travel is the inverse of project.Bearing.
func travel(azimuth, elevation float64) scene.Vec3 {
	up, flat := math.Sincos(mgl64.DegToRad(elevation))
	east, north := math.Sincos(mgl64.DegToRad(azimuth))
	return scene.Narrow(mgl64.Vec3{-flat * east, -up, flat * north})
}

func (p *Lights) move(row lightRow, way mgl64.Vec3) Request {
	const degrees = 5
	turned := func(azimuth, elevation, lowest float64) (_, _ float64) {
		return math.Mod(azimuth+degrees*way[0]+360, 360), mgl64.Clamp(elevation+degrees*(way[1]+way[2]), lowest, 89)
	}
	var values [][2]any
	switch s := row.first(); {
	case row.group != "":
		return Refusal("A group has no one place: choose one of its lights")
	case s.Kind == project.Emitter:
		return Refusal("What glows is moved in its scene, " + s.File)
	case s.Sky.Model == "daylight":
		azimuth, elevation := turned(s.Sky.Daylight.Azimuth, s.Sky.Daylight.Elevation, 0)
		values = [][2]any{{"sun_azimuth", azimuth}, {"sun_elevation", elevation}}
	case s.Kind == project.Sky && (s.Sky.Image == "" || way[0] == 0):
		return Refusal("Only a sky's image can be turned, and only left or right")
	case s.Kind == project.Sky:
		values = [][2]any{{"rotation", math.Mod(s.Sky.Rotation-degrees*way[0]+360, 360)}}
	case row.isSun():
		azimuth, elevation := project.Bearing(s.Direction)
		values = [][2]any{{"direction", travel(turned(azimuth, elevation, -89)).Wide()}}
	case s.InPrefab:
		values = [][2]any{{"position", s.Position.Add(way.Mul(carryStep))}}
	default:
		values = [][2]any{{"position", s.Position.Add(p.view.step(way))}}
	}
	return p.change(row, "place", func(_ int, _ *project.Source, set setter) {
		for _, v := range values {
			set(v[0].(string), v[1])
		}
	})
}

// addLamp puts a warm lamp off a surface, bright enough to be seen in the light that is there.
func (p *Lights) addLamp(spot *render.Spot) Request {
	const away = 0.6 // metres
	shown := max(float64(spot.Light.Luminance()), 0.4*math.Exp2(-p.Viewer.Stops()))
	intensity, _ := strconv.ParseFloat(fmt.Sprintf("%.2g", 4*math.Pi*away*away*shown), 32)
	return p.add("Lamp", scene.Light{
		Type: scene.Point, Position: spot.Position.Add(spot.Normal.Wide().Mul(away)),
		Color: blackbody(3000), Intensity: float32(intensity), Radius: 0.05,
	})
}

func (p *Lights) add(name string, l scene.Light) Request {
	var id string
	l.Name, l.Color = name, cmp.Or(l.Color, scene.Grey(1))
	for n := 2; slices.ContainsFunc(p.sources(), func(s project.Source) bool { return s.Name == l.Name }); n++ {
		l.Name = fmt.Sprint(name, " ", n)
	}
	failure := p.edit("adding "+l.Name, func(d *config.Draft) {
		p.keepDefaults(d)
		id = d.AddLight(l)
	})
	p.Choose(id)
	return failure
}

func (p *Lights) remove(row lightRow) Request {
	s := row.first()
	if row.group != "" || !strings.HasPrefix(s.ID, config.FileName+"#") {
		return Refusal("Only a [[light]] can be removed; " + keys.For(keys.Mute, keys.Lights) + " turns it off")
	}
	return p.edit("removing "+s.Name, func(d *config.Draft) {
		if !d.RemoveFrom(p.World.Scenario, s.ID) {
			d.RemoveLight(s.ID, s.Name)
		}
	})
}

func (p *Lights) look(row lightRow) Request {
	const radius = 2.5 // metres
	if !row.placed() {
		return Refusal(row.name() + " has no one place to look at")
	}
	return p.view.approach(row.first().Position, radius)
}
