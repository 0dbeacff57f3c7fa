package unreal

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/export/encode"
	"kiln/scene"
)

// What Bottom, Alpha and Debug can be.
const (
	none          = "none"
	withDirection = "direction"
	withShadow    = "shadow"
	withAO        = "ao"
	debugFlat     = "flat"
)

// The names of textures. A set's part of the sky's light is its name and skySuffix.
const (
	hq           = "hq"
	lq           = "lq"
	skySuffix    = "-sky"
	skyOcclusion = "sky-occlusion"
	aoMask       = "ao-mask"
	shadowMap    = "shadow"
	coverageMap  = "coverage"
)

// layout is the choices of a profile. It is the same for every chunk and prefab so that one material reads them all.
// It implements [encode.Layout].
type layout struct {
	config.Unreal
	Compressed bool // the textures go on to a block compressor

	// These two describe the bake.
	ShadowChannels int
	AODistance     float32
}

func newLayout(e *config.Export, bake *baked.Folder) layout {
	o := layout{Unreal: e.Unreal}
	_, o.Compressed = encode.ASTC(e)
	lights := slices.Clone(bake.World().Lights)
	for _, prefab := range bake.Prefabs() {
		lights = append(lights, prefab.Lights...)
	}
	for _, light := range lights {
		o.ShadowChannels = max(o.ShadowChannels, light.Channel)
	}
	return o
}

// check refuses options that describe no layout, or that need a map that one of the pages lacks.
func (o layout) check(pages ...*scene.Page) error {
	switch {
	case !o.HQ && !o.LQ:
		return errors.New("hq and lq are both off, which leaves no lightmap: turn one on")
	case o.Alpha == withAO && !o.LQ:
		return errors.New(`alpha = "ao" needs lq, since HQ's alpha holds its luminance: ` +
			`for HQ, use bottom = "ao" or ao_mask`)
	}
	const unbaked = "this layout needs a map that was not baked: set %s = true under [maps], and bake again"
	for _, page := range pages {
		lacks := func(kind scene.MapKind, group string) bool { return findMap(page, kind, group) == nil }
		switch {
		case o.Bottom == withDirection && lacks(scene.DirectionMap, ""):
			return fmt.Errorf(unbaked, "direction")
		case o.hasAO() && lacks(scene.AOMap, ""):
			return fmt.Errorf(unbaked, "ao")
		case o.SkyOcclusion && lacks(scene.SkyMap, ""):
			return fmt.Errorf(unbaked, "sky_occlusion")
		case o.SkyGroup != "" && lacks(scene.GroupMap, o.SkyGroup):
			return errNoGroup(o.SkyGroup)
		}
	}
	return nil
}

func errNoGroup(name string) error {
	return fmt.Errorf("sky_group is %.40q, and the bake has no such light group: "+
		"set group = %.40[1]q under [sky], and bake again", name)
}

func (o layout) sets() (names []string) {
	if o.HQ {
		names = append(names, hq)
	}
	if o.LQ {
		names = append(names, lq)
	}
	return names
}

func (o layout) hasAO() bool     { return o.Bottom == withAO || o.Alpha == withAO || o.AOMask }
func (o layout) hasShadow() bool { return o.Bottom == withShadow || o.Shadow }

// textureShape is the size of a texture.
type textureShape struct {
	Name          string
	Width, Height int
	Channels      int // 1, 3 or 4: red alone, no alpha, or all
	Levels        int
}

// Shapes lists the textures that a GPU holds for a page of this size.
func (o layout) Shapes(width, height int) (shapes []textureShape) {
	whole := func(name string, channels int) textureShape {
		return textureShape{name, width, height, channels, bits.Len(uint(max(width, height)))}
	}
	for _, set := range o.sets() {
		channels := 3
		if set == hq {
			channels = 4
		}
		shape := whole(set, channels)
		if o.Alpha == withAO || o.Bottom == withShadow && o.ShadowChannels == 4 {
			shape.Channels = 4
		}
		if o.Bottom != none {
			// A level below that of an odd height would have a row in both halves.
			shape.Height, shape.Levels = 2*height, bits.TrailingZeros(uint(height))+1
		}
		shapes = append(shapes, shape)
		if o.SkyGroup != "" {
			shapes = append(shapes, whole(set+skySuffix, channels))
		}
	}
	if o.SkyOcclusion {
		shapes = append(shapes, whole(skyOcclusion, 4))
	}
	if o.AOMask {
		shapes = append(shapes, whole(aoMask, 1))
	}
	if o.Shadow {
		shapes = append(shapes, whole(shadowMap, [...]int{1, 1, 3, 3, 4}[o.ShadowChannels]))
	}
	return shapes
}
