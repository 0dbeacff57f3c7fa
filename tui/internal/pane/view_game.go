package pane

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/plain"
	"kiln/internal/render"
	"kiln/scene"
	"kiln/tui/internal/canvas"
	"kiln/tui/internal/keys"
)

const carryStep = 0.25 // metres

// carries are the ways that the flying keys take the test object: right, up and forward.
var carries = map[keys.Action]mgl64.Vec3{
	keys.StepRight: {1, 0, 0}, keys.StepLeft: {-1, 0, 0},
	keys.FarUp: {0, 1, 0}, keys.FarDown: {0, -1, 0},
	keys.Forward: {0, 0, 1}, keys.Backward: {0, 0, -1},
}

// pixelLights are the counts that a key steps through, as a Game has them.
var pixelLights = []int{0, 2, 1, -1, 8}

func after[T comparable](now T, all []T) T {
	return all[cycle(max(slices.Index(all, now), 0), 1, len(all))]
}

// play answers the actions of the game's frame, and passes on the rest.
func (p *View) play(action keys.Action) Request {
	g := &p.game
	switch action {
	case keys.Place:
		return p.pointed(p.place)
	case keys.Remove:
		g.Object, p.carrying = render.TestObject{}, false
	case keys.Carry, keys.Finish:
		if g.Object.Finish == "" {
			return Refusal("There is no test object; " + keys.For(keys.Place, keys.View) + " places it")
		} else if action == keys.Carry {
			p.carrying = !p.carrying
		} else {
			g.Object.Finish = after(g.Object.Finish, render.Finishes())
		}
	case keys.Shading:
		g.Shading = after(g.Shading, render.Shadings())
	case keys.PixelLights:
		g.PixelLights = after(g.PixelLights, pixelLights)
	case keys.Probes:
		g.Probes = !g.Probes
	case keys.Shadows:
		return p.flipShadows()
	default:
		return p.visit(action)
	}
	return nil
}

// place rests the test object against a surface.
func (p *View) place(spot *render.Spot) Request {
	p.game.Object = render.TestObject{
		Finish:   cmp.Or(p.game.Object.Finish, render.Finishes()[0]),
		Position: spot.Position.Add(spot.Normal.Wide().Mul(render.TestObjectRadius)),
	}
	p.picked = nil
	return nil
}

// carry moves the test object a step along the ground or straight up, and the camera with it.
func (p *View) carry(way mgl64.Vec3) {
	camera, step := p.eye(), p.step(way)
	p.game.Object.Position = p.game.Object.Position.Add(step)
	camera.Name, camera.Eye, camera.Target = "", camera.Eye.Add(step), camera.Target.Add(step)
	p.move(camera)
}

func (p *View) flipShadows() Request {
	switch sun := p.Viewer.Sun(); {
	case sun == nil:
		return Refusal(`All shadows are baked: give the sun mode = "mixed" to compare`)
	case sun.Mode == scene.Subtractive:
		return Refusal("A subtractive sun's shadows are always baked")
	case sun.Mode != scene.Shadowmask:
		return Refusal("This sun has no shadowmask, so its shadows are always real-time")
	}
	p.game.RealtimeShadows = !p.game.RealtimeShadows
	return nil
}

// note names the mode, and whatever of the game's frame is not as it starts.
func (p *View) note() string {
	g, words := p.game, []string{modeNames[p.mode][0]}
	if g.Shading != "" && g.Shading != render.Shadings()[0] {
		words = append(words, string(g.Shading))
	}
	if g.PixelLights != 0 {
		words = append(words, fmt.Sprintf("%d per pixel", max(g.PixelLights, 0)))
	}
	if g.RealtimeShadows {
		words = append(words, "real-time shadows")
	}
	if g.Probes {
		words = append(words, "probes")
	}
	return strings.Join(words, " · ")
}

func (p *View) captionObject(c canvas.Canvas) {
	object, how := p.game.Object, keys.For(keys.Carry, keys.View)+" carries it"
	if p.carrying {
		how = "flying carries it; " + keys.For(keys.Carry, keys.View) + " lets go"
	}
	c.Write(0, 0, p.Theme.Strong.Span("Test object"),
		p.faint(fmt.Sprintf(", %s, at %s · %s", object.Finish, plain.Position(object.Position), how)))
}

func (p *View) captionTiers(c canvas.Canvas, lights []render.RankedLight) {
	var spans []canvas.Span
	for i, l := range lights {
		lead := ", "
		if i == 0 {
			lead = l.Tier.String() + ": "
		} else if l.Tier != lights[i-1].Tier {
			lead = " · " + l.Tier.String() + ": "
		}
		spans = append(spans, p.faint(lead), p.text(l.Name))
	}
	c.Write(0, 0, spans...)
}
