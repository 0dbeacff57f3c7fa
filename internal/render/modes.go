package render

import (
	"encoding/binary"
	"fmt"

	"kiln/scene"
)

var (
	slate   = scene.RGB{R: 0.016, G: 0.019, B: 0.026} // behind the modes that are not of light
	clay    = scene.Grey(0.4)
	magenta = scene.RGB{R: 1, G: 0.03, B: 0.55}

	reliefLight = scene.Vec3{X: 0.35, Y: 0.8, Z: 0.5}.Unit()
)

const (
	lightModeAlbedo = 0.6  // the albedo of everything in the light mode
	seamsModeAlbedo = 0.14 // and in the seams mode
	xrayDepth       = 4    // surfaces that the buried mode looks through
)

// relief is a plain light by which shapes can be told apart, from 0.4 to 1.
func relief(normal scene.Vec3) float32 { return 0.7 + 0.3*normal.Dot(reliefLight) }

// shade adds the surface that a path has hit to its colour, and reports whether the path goes on.
func (t *tracer) shade(p *path) bool {
	m := p.item.Model
	if m == nil {
		p.color, p.through = p.color.Add(p.through.Mul(t.thumbnailColor(p))), scene.RGB{}
		return false
	}
	at, normal := m.surface(p.hit), p.facing()
	switch t.mode {
	case Lit:
		light := t.light(p, at, normal)
		return p.cover(at, light.diffuse(), at.emitted().Add(light.specular))
	case Tiers:
		light := t.light(p, at, normal)
		p.color = light.tierColor(t.gain).Scale(relief(normal))
	case Albedo:
		return p.cover(at, scene.Grey(1), scene.RGB{})
	case Light:
		p.color = t.light(p, at, normal).baked.Scale(lightModeAlbedo)
	case Seams:
		p.color = scene.Grey(t.light(p, at, normal).baked.Luminance() * seamsModeAlbedo)
	case Buried:
		return p.xray(at, normal)
	default:
		p.color = t.paint(at, p.item).Scale(relief(normal))
	}
	p.through = scene.RGB{}
	return false
}

func (s *visibleItem) lightAt(at surface, normal scene.Vec3) scene.RGB {
	if !isBaked(at.Renderer) {
		return scene.Grey(1.4 * s.ambient * relief(normal))
	}
	return at.bakedLight()
}

// cover lays a surface behind what the path has passed, and reports whether any light comes through.
func (p *path) cover(at surface, light, emitted scene.RGB) bool {
	base, passed := at.baseColor(), at.material.Transmission
	if at.material.AlphaMode != scene.AlphaBlend {
		base.A = 1
	}
	p.color = p.color.AddScaled(p.through.Mul(emitted.AddScaled(base.Mul(light), 1-passed)), base.A)
	if base.A >= 1 && passed == 0 {
		return false
	}
	p.through = p.through.Mul(scene.Grey(1-base.A).AddScaled(base.RGB, base.A*passed))
	return true
}

// xray shows buried texels, which by their nature lie behind something else.
func (p *path) xray(at surface, normal scene.Vec3) bool {
	share := float32(0.4)
	if p.layers == 1 {
		p.color, p.through = clay.Scale(relief(normal)), scene.RGB{}
		share = 1
	}
	if at.buried() {
		p.color = p.color.Scale(1-share).AddScaled(magenta, share)
		return false
	}
	return p.layers < xrayDepth
}

// paint returns a surface's colour in the modes that tell texels, charts or chunks apart.
func (t *tracer) paint(at surface, s *visibleItem) scene.RGB {
	switch {
	case t.mode == Chunks:
		return s.tint
	case at.page == nil:
		return clay.Scale(0.3)
	case t.mode == Charts:
		return swatch(s.Model.charts[at.Mesh]().ofVertex[at.corners[0]] + 7*uint32(at.index))
	}
	// Squares of eight texels take turns at being warm and cool, to be read when texels are too small.
	texel := at.texel()
	tints := [2]scene.RGB{{R: 0.85, G: 0.72, B: 0.5}, {R: 0.5, G: 0.68, B: 0.85}}
	return tints[(texel.X>>3+texel.Y>>3)&1].Scale(1 - 0.55*float32((texel.X+texel.Y)&1))
}

func (t *tracer) thumbnailColor(p *path) scene.RGB {
	switch s := p.item; t.mode {
	case Lit:
		return s.thumbnail.levels[s.level][p.hit.Triangle].color
	case Light:
		return scene.Grey(s.ambient * lightModeAlbedo)
	case Seams:
		return scene.Grey(s.ambient * seamsModeAlbedo)
	case Chunks:
		return s.tint
	}
	return clay
}

// chunkColor gives neighbours on the grid colours that differ.
func chunkColor(id string) scene.RGB {
	var x, z int32
	if _, err := fmt.Sscanf(id, "%d_%d", &x, &z); err == nil {
		return swatch(uint32(x&15 + 19*(z&15)))
	}
	hash := scene.HashOf([]byte(id))
	return swatch(binary.LittleEndian.Uint32(hash[:]))
}
