package render

import (
	"kiln/scene"
)

// fragment is a point of a surface that is being lit, in the space round the eye.
type fragment struct {
	surface
	*objectLights
	point, facing, normal, toEye scene.Vec3
	mask                         [4]float32 // its baked shadows
	sunlight                     float32    // from the screen-space mask
	f0                           float32
}

// lighting is the light at a fragment. All but specular is to be multiplied by the base colour.
type lighting struct {
	baked    scene.RGB
	tiers    [3]scene.RGB
	specular scene.RGB
}

func (l *lighting) diffuse() scene.RGB {
	return l.baked.Add(l.tiers[perPixel]).Add(l.tiers[perVertex]).Add(l.tiers[inSH])
}

// light lights the surface that a path has hit, as a forward renderer does.
func (sh *shader) light(p *path, at surface, facing scene.Vec3) (sum lighting) {
	bumpy := sh.mode == Lit && at.bumps.uv != nil
	if isBaked(at.Renderer) && len(sh.lamps) == 0 && (!bumpy || at.directionGain == 0) {
		return lighting{baked: p.relit(p.item.lightAt(at, facing))}
	}
	f := fragment{
		surface: at, objectLights: sh.lightsOf(p.item, at.index), point: p.point(), facing: facing,
		toEye: p.direction.Unit().Scale(-1), sunlight: p.sunlight, f0: dielectricF0,
	}
	f.normal, f.mask = f.objectLights.normal(at.blend3(at.Mesh.Normals), facing), f.occlusion
	if bumpy {
		f.normal = at.bumped(f.normal)
	}
	if at.mask != nil {
		f.mask = at.bakedShadows()
	}
	if f.probe != nil {
		sum.baked = evaluate(f.probe, f.normal)
	} else {
		sum.baked = p.relit(p.item.lightAt(at, facing))
	}
	if bumpy && at.directionGain > 0 {
		sum.baked = sum.baked.Mul(at.directional(p.item.Model.ownNormal(f.normal)))
	}
	if isBaked(at.Renderer) && sh.shadows != nil && sh.sun.Mode == scene.Subtractive {
		sum.baked = sh.subtractShadow(&f, sum.baked)
	}
	if p.item.Model == sh.ball && sh.game.Object.Finish == glossy {
		f.f0 = glossyF0
		sum.specular = sh.reflection(&f).Scale(fresnel(f.f0, f.normal.Dot(f.toEye)))
	}
	sum.tiers[perPixel], sum.specular = sh.perPixel(&f, sum.specular)
	if len(f.tiers[perVertex]) > 0 {
		sum.tiers[perVertex] = sh.perVertex(&f)
	}
	if len(f.tiers[inSH]) > 0 {
		sum.tiers[inSH] = evaluate(&f.folded, f.normal)
	}
	return sum
}

// perPixel returns the diffuse light of the first tier, and specular with its highlights added.
func (sh *shader) perPixel(f *fragment, specular scene.RGB) (_, _ scene.RGB) {
	var diffuse scene.RGB
	for _, l := range f.tiers[perPixel] {
		visible := sh.visibility(l, f)
		if visible == 0 {
			continue
		}
		toLight, arriving := l.at(f.point)
		diffuse = diffuse.AddScaled(arriving, visible*sh.game.Shading.diffuse(f.normal.Dot(toLight)))
		highlight := sh.game.Shading.highlight(f.normal, toLight, f.toEye, exponentOf(f.material.Roughness))
		specular = specular.AddScaled(arriving, visible*f.f0*highlight)
	}
	return diffuse, specular
}

// perVertex lights the corners of the fragment's triangle, and blends between them.
func (sh *shader) perVertex(f *fragment) (sum scene.RGB) {
	for i, weight := range [...]float32{1 - f.u - f.v, f.u, f.v} {
		corner := scene.Narrow(f.Mesh.Positions[f.corners[i]].Transformed(&f.Transform).Sub(sh.proj.eye))
		normal := f.objectLights.normal(f.Mesh.Normals[f.corners[i]], f.facing)
		for _, l := range f.tiers[perVertex] {
			toLight, arriving := l.at(corner)
			sum = sum.AddScaled(arriving, weight*l.shadowIn(&f.mask)*sh.game.Shading.diffuse(normal.Dot(toLight)))
		}
	}
	return sum
}

// visibility joins a lamp's baked shadows with its real-time ones.
func (sh *shader) visibility(l *lamp, f *fragment) float32 {
	baked := l.shadowIn(&f.mask)
	if l != sh.sun || sh.shadows == nil {
		return baked
	}
	near := f.sunlight
	if !sh.wholeWorld {
		near = min(near, baked)
	}
	return near + (baked-near)*sh.shadows.fade(sh.proj.eye.Add(f.point.Wide()))
}

// subtractShadow takes the sun back out of a lightmap where the test object hides it. That is only an
// estimate, so it leaves at least the sky's light.
func (sh *shader) subtractShadow(f *fragment, light scene.RGB) scene.RGB {
	toLight, arriving := sh.sun.at(f.point)
	hidden := sh.sun.shadowIn(&f.mask) - sh.visibility(sh.sun, f)
	left, sky := light.AddScaled(arriving, -hidden*max(f.normal.Dot(toLight), 0)), sh.list.Sky
	return scene.RGB{
		R: min(max(left.R, sky.R), light.R), G: min(max(left.G, sky.G), light.G), B: min(max(left.B, sky.B), light.B),
	}
}

// shadowSharpness turns a distance field into an edge that is an eighth of the field wide.
const shadowSharpness = 8

// readMap reads one of the page's maps, bilinearly.
func (s surface) readMap(m *scene.Map) (mask [4]float32) {
	at, width, height := s.onPage(), s.page.Width, s.page.Height
	x, y := min(max(at.X-0.5, 0), float32(width-1)), min(max(at.Y-0.5, 0), float32(height-1))
	left, top := int(x), int(y)
	x, y = x-float32(left), y-float32(top)
	for i, weight := range [...]float32{(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y} {
		c := &m.Pix[min(top+i>>1, height-1)*width+min(left+i&1, width-1)]
		mask = [4]float32{mask[0] + c.R*weight, mask[1] + c.G*weight, mask[2] + c.B*weight, mask[3] + c.A*weight}
	}
	return mask
}

// bakedShadows reads the page's shadowmask.
func (s surface) bakedShadows() [4]float32 {
	mask := s.readMap(s.mask)
	if s.mask.Kind == scene.ShadowDistanceMap {
		for i, distance := range mask {
			mask[i] = clip(shadowSharpness*(distance-0.5) + 0.5)
		}
	}
	return mask
}

// tierColors differ in lightness as well as hue.
var tierColors = [...]scene.RGB{
	perPixel: {R: 0.1, G: 0.42, B: 0.95}, perVertex: {R: 1, G: 0.72, B: 0.06}, inSH: {R: 0.62, G: 0.02, B: 0.12},
}

// tierColor paints each tier's light over that of the costlier ones, however dim it is beside them.
func (l *lighting) tierColor(gain float32) scene.RGB {
	const noticeable = 0.01 // on the screen
	color := clay.Scale(0.3)
	for tier, light := range l.tiers {
		seen := light.Luminance() * gain
		color = color.AddScaled(tierColors[tier].Sub(color), seen/(seen+noticeable))
	}
	return color
}
