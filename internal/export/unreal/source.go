package unreal

import (
	"fmt"
	"strings"

	"kiln/internal/export/mipmap"
	"kiln/scene"
)

// layer is one of a page's images at every mip level.
type layer [][]scene.RGBA

// source is all that a page's textures are made from. A layer that no option asks for is nil.
type source struct {
	options  Options
	stitches Stitches
	exact    map[string][]scene.RGBA // for Texture.Exact

	levels []*scene.Page // for their sizes and coverage
	// rest is the colour without sky, which is the sky group's light.
	rest, sky                         layer
	direction, ao, openSky, shadowing layer
	distances                         bool // shadowing holds signed distances, not visibility
}

func findMap(page *scene.Page, kind scene.MapKind, group string) []scene.RGBA {
	for _, m := range page.Maps {
		if m.Kind == kind && m.Group == group {
			return m.Pix
		}
	}
	return nil
}

// CheckMaps returns an error, which names the setting, if the layout needs a map that a page lacks.
func (o Options) CheckMaps(has func(kind scene.MapKind, group string) bool) error {
	for _, need := range []struct {
		wanted  bool
		kind    scene.MapKind
		setting string
	}{{o.Bottom == Direction, scene.DirectionMap, "direction"}, {o.hasAO(), scene.AOMap, "ao"}, {o.SkyOcclusion, scene.SkyMap, "sky_occlusion"}} {
		if need.wanted && !has(need.kind, "") {
			return fmt.Errorf("this layout needs a map that was not baked: set %s = true under [maps], and bake again", need.setting)
		}
	}
	if o.SkyGroup != "" && !has(scene.GroupMap, o.SkyGroup) {
		return errNoGroup(o.SkyGroup)
	}
	return nil
}

func newSource(page *scene.Page, o Options) (*source, error) {
	if err := o.CheckMaps(func(kind scene.MapKind, group string) bool { return findMap(page, kind, group) != nil }); err != nil {
		return nil, err
	}
	s := &source{options: o, exact: map[string][]scene.RGBA{}}
	if o.Bottom == Direction {
		s.direction = mipsWithAlpha(page, findMap(page, scene.DirectionMap, ""))
	}
	if o.hasAO() {
		s.ao = mipsWithAlpha(page, findMap(page, scene.AOMap, ""))
	}
	if o.SkyOcclusion {
		s.openSky = mipsWithAlpha(page, findMap(page, scene.SkyMap, ""))
	}
	if o.hasShadow() {
		s.addShadows(page)
	}
	s.addLight(page, o.SkyGroup)
	return s, nil
}

func (s *source) addShadows(page *scene.Page) {
	pix := findMap(page, scene.ShadowDistanceMap, "")
	s.distances = pix != nil
	if !s.distances {
		pix = findMap(page, scene.ShadowmaskMap, "")
	}
	if pix == nil { // no mixed light reaches the chunk
		pix = make([]scene.RGBA, len(page.Pix))
		for i := range pix {
			pix[i] = scene.RGBA{RGB: scene.Grey(1), A: 1}
		}
	}
	s.shadowing = mipsWithAlpha(page, pix)
}

func (s *source) addLight(page *scene.Page, skyGroup string) {
	if skyGroup != "" {
		sky := findMap(page, scene.GroupMap, skyGroup)
		s.sky = opaque(mips(page, func(i int) scene.RGB { return sky[i].RGB }))
	}
	s.levels = mips(page, func(i int) scene.RGB { return withoutSky(page, skyGroup, i) })
	s.rest = opaque(s.levels)
}

func withoutSky(page *scene.Page, skyGroup string, i int) (sum scene.RGB) {
	if skyGroup == "" {
		return page.Pix[i]
	}
	// The other groups' sum has none of the rounding that taking a bright sky from the whole would leave.
	for _, m := range page.Maps {
		if m.Kind == scene.GroupMap && m.Group != skyGroup {
			sum = sum.Add(m.Pix[i].RGB)
		}
	}
	return sum
}

// Lights names the textures that hold light.
func (o Options) Lights() []string {
	names := o.sets()
	if o.SkyGroup != "" {
		for _, set := range o.sets() {
			names = append(names, set+skySuffix)
		}
	}
	return names
}

// Exact returns a page as one of Lights holds it, before stitches and rounding. The page must pass CheckMaps.
func (o Options) Exact(name string, page *scene.Page) []scene.RGBA {
	var direction []scene.RGBA
	if o.Bottom == Direction {
		direction = findMap(page, scene.DirectionMap, "")
	}
	if strings.HasSuffix(name, skySuffix) {
		return CodingOf(name).encodeAll(findMap(page, scene.GroupMap, o.SkyGroup), direction)
	}
	rest := make([]scene.RGBA, len(page.Pix))
	for i := range rest {
		rest[i].RGB = withoutSky(page, o.SkyGroup, i)
	}
	return CodingOf(name).encodeAll(rest, direction)
}

func errNoGroup(name string) error {
	return fmt.Errorf("sky_group is %.40q, and the bake has no such light group: set group = %.40[1]q under [sky], and bake again", name)
}

// mips averages an image by the page's coverage.
func mips(page *scene.Page, at func(i int) scene.RGB) []*scene.Page {
	alone := scene.NewPicture(page.Width, page.Height)
	for i := range alone.Pix {
		alone.Pix[i] = at(i)
	}
	return mipmap.Chain(*alone, page.Coverage)
}

func opaque(levels []*scene.Page) layer {
	l := make(layer, len(levels))
	for level, page := range levels {
		l[level] = make([]scene.RGBA, len(page.Pix))
		for i, c := range page.Pix {
			l[level][i] = scene.RGBA{RGB: c, A: 1}
		}
	}
	return l
}

func mipsWithAlpha(page *scene.Page, pix []scene.RGBA) layer {
	l := opaque(mips(page, func(i int) scene.RGB { return pix[i].RGB }))
	for level, alpha := range mips(page, func(i int) scene.RGB { return scene.Grey(pix[i].A) }) {
		for i, c := range alpha.Pix {
			l[level][i].A = c.R
		}
	}
	return l
}
