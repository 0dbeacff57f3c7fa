package render

import (
	"kiln/scene"
)

// fragment is a point of a surface that is being lit, in the space round the eye.
type fragment struct {
	surface
	*rig
	point, facing, normal, toEye scene.Vec3
	mask                         [4]float32 // its baked shadows
	sunlight                     float32    // from the screen-space mask
	shine                        float32
}

// lighting is the light at a fragment. All but gleam is to be multiplied by the base colour.
type lighting struct {
	baked scene.RGB
	tiers [3]scene.RGB
	gleam scene.RGB
}

func (l *lighting) diffuse() scene.RGB {
	return l.baked.Add(l.tiers[PerPixel]).Add(l.tiers[PerVertex]).Add(l.tiers[InSH])
}

// light lights the surface that a path has hit, as a forward renderer does.
func (st *studio) light(p *path, at surface, facing scene.Vec3) (sum lighting) {
	if at.page != nil && len(st.lamps) == 0 {
		return lighting{baked: p.subject.lightAt(at, facing)}
	}
	f := fragment{
		surface: at, rig: st.rigOf(p.subject, at.index), point: p.point(), facing: facing,
		toEye: p.direction.Unit().Scale(-1), sunlight: p.sunlight, shine: paintShine,
	}
	f.normal, f.mask = f.rig.normal(at.blend3(at.Mesh.Normals), facing), f.occlusion
	if at.mask != nil {
		f.mask = at.bakedShadows()
	}
	if f.probe != nil {
		sum.baked = evaluate(f.probe, f.normal)
	} else {
		sum.baked = p.subject.lightAt(at, facing)
	}
	if at.page != nil && st.shadows != nil && st.sun.Mode == scene.Subtractive {
		sum.baked = st.subtractShadow(&f, sum.baked)
	}
	if p.subject.Model == st.ball && st.Object.Finish == Glossy {
		f.shine = glossyShine
		sum.gleam = st.reflection(&f).Scale(fresnel(f.shine, f.normal.Dot(f.toEye)))
	}
	sum.tiers[PerPixel], sum.gleam = st.perPixel(&f, sum.gleam)
	if len(f.tiers[PerVertex]) > 0 {
		sum.tiers[PerVertex] = st.perVertex(&f)
	}
	if len(f.tiers[InSH]) > 0 {
		sum.tiers[InSH] = evaluate(&f.folded, f.normal)
	}
	return sum
}

// perPixel returns the diffuse light of the first tier, and gleam with its highlights added.
func (st *studio) perPixel(f *fragment, gleam scene.RGB) (_, _ scene.RGB) {
	var diffuse scene.RGB
	for _, l := range f.tiers[PerPixel] {
		visible := st.visibility(l, f)
		if visible == 0 {
			continue
		}
		toLight, arriving := l.at(f.point)
		diffuse = diffuse.AddScaled(arriving, visible*st.Shading.diffuse(f.normal.Dot(toLight)))
		gleam = gleam.AddScaled(arriving, visible*f.shine*st.Shading.highlight(f.normal, toLight, f.toEye, exponentOf(f.material.Roughness)))
	}
	return diffuse, gleam
}

// perVertex lights the corners of the fragment's triangle, and blends between them.
func (st *studio) perVertex(f *fragment) (sum scene.RGB) {
	for i, weight := range [...]float32{1 - f.u - f.v, f.u, f.v} {
		corner := scene.Narrow(f.Mesh.Positions[f.corners[i]].Transformed(&f.Transform).Sub(st.eye))
		normal := f.rig.normal(f.Mesh.Normals[f.corners[i]], f.facing)
		for _, l := range f.tiers[PerVertex] {
			toLight, arriving := l.at(corner)
			sum = sum.AddScaled(arriving, weight*l.shadowIn(&f.mask)*st.Shading.diffuse(normal.Dot(toLight)))
		}
	}
	return sum
}

// visibility joins a lamp's baked shadows with its real-time ones.
func (st *studio) visibility(l *lamp, f *fragment) float32 {
	baked := l.shadowIn(&f.mask)
	if l != st.sun || st.shadows == nil {
		return baked
	}
	near := f.sunlight
	if !st.wholeWorld {
		near = min(near, baked)
	}
	return near + (baked-near)*st.shadows.fade(st.eye.Add(f.point.Wide()))
}

// subtractShadow takes the sun back out of a lightmap where the test object hides it. That is only an
// estimate, so it leaves at least the sky's light.
func (st *studio) subtractShadow(f *fragment, light scene.RGB) scene.RGB {
	toLight, arriving := st.sun.at(f.point)
	hidden := st.sun.shadowIn(&f.mask) - st.visibility(st.sun, f)
	left, sky := light.AddScaled(arriving, -hidden*max(f.normal.Dot(toLight), 0)), st.stage.Sky
	return scene.RGB{R: min(max(left.R, sky.R), light.R), G: min(max(left.G, sky.G), light.G), B: min(max(left.B, sky.B), light.B)}
}

// shadowSharpness turns a distance field into an edge that is an eighth of the field wide.
const shadowSharpness = 8

// bakedShadows reads the page's shadowmask, bilinearly.
func (s surface) bakedShadows() (mask [4]float32) {
	at, width, height := s.onPage(), s.page.Width, s.page.Height
	x, y := min(max(at.X-0.5, 0), float32(width-1)), min(max(at.Y-0.5, 0), float32(height-1))
	left, top := int(x), int(y)
	x, y = x-float32(left), y-float32(top)
	for i, weight := range [...]float32{(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y} {
		c := &s.mask.Pix[min(top+i>>1, height-1)*width+min(left+i&1, width-1)]
		mask = [4]float32{mask[0] + c.R*weight, mask[1] + c.G*weight, mask[2] + c.B*weight, mask[3] + c.A*weight}
	}
	if s.mask.Kind == scene.ShadowDistanceMap {
		for i, distance := range mask {
			mask[i] = clip(shadowSharpness*(distance-0.5) + 0.5)
		}
	}
	return mask
}

// tierColors differ in lightness as well as hue.
var tierColors = [...]scene.RGB{PerPixel: {R: 0.1, G: 0.42, B: 0.95}, PerVertex: {R: 1, G: 0.72, B: 0.06}, InSH: {R: 0.62, G: 0.02, B: 0.12}}

// tierColor paints each tier's light over that of the dearer ones, however dim it is beside them.
func (l *lighting) tierColor(gain float32) scene.RGB {
	const noticeable = 0.01 // on the screen
	color := clay.Scale(0.3)
	for tier, light := range l.tiers {
		seen := light.Luminance() * gain
		color = color.AddScaled(tierColors[tier].Sub(color), seen/(seen+noticeable))
	}
	return color
}
