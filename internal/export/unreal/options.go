// Package unreal packs baked pages as Unreal lays out its lightmaps, with the choices that save memory on
// phones. It touches no file. docs/guide/unreal.md has the layouts, and engines/unreal the shaders that read them.
package unreal

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"kiln/scene"
)

// What Options.Bottom, Alpha and Debug can be.
const (
	None        = "none"
	Direction   = "direction"
	Shadow      = "shadow"
	AO          = "ao"
	Allocations = "allocations"
	Flat        = "flat"
)

// The choices for each option that is a word.
var (
	Bottoms = []string{None, Direction, Shadow, AO}
	Alphas  = []string{None, AO}
	Debugs  = []string{None, Allocations, Flat}
)

// The names of textures. A set's part of the sky's light is its name and skySuffix.
const (
	HQ           = "hq"
	LQ           = "lq"
	skySuffix    = "-sky"
	skyOcclusion = "sky-occlusion"
	aoMask       = "ao-mask"
	shadowMap    = "shadow"
	coverageMap  = "coverage"
)

// Options choose a layout.
type Options struct {
	HQ, LQ bool
	Bottom string // what lies under the colour
	Alpha  string // what rides in the LQ colour's alpha; HQ's holds its luminance
	// These are textures of their own.
	SkyOcclusion, AOMask, Shadow bool
	// SkyGroup is a light group to keep apart from the colour, so that it can be tinted.
	SkyGroup string
	Debug    string
	// Compressed is whether the textures go on to a block compressor.
	Compressed bool

	// These two describe the bake.
	ShadowChannels int
	AODistance     float32
}

// ShadowChannels counts the channels up to the last that a light has.
func ShadowChannels(lights []scene.Light) (channels int) {
	for i := range lights {
		channels = max(channels, lights[i].Channel)
	}
	return channels
}

// Check returns an error if the options describe no layout.
func (o Options) Check() error {
	for _, word := range []struct {
		key, value string
		choices    []string
	}{{"bottom", o.Bottom, Bottoms}, {"alpha", o.Alpha, Alphas}, {"debug", o.Debug, Debugs}} {
		if !slices.Contains(word.choices, word.value) {
			return fmt.Errorf("%s is %.40q, and must be one of %s", word.key, word.value, strings.Join(word.choices, ", "))
		}
	}
	switch {
	case !o.HQ && !o.LQ:
		return errors.New("hq and lq are both off, which leaves no lightmap: turn one on")
	case o.Alpha == AO && !o.LQ:
		return errors.New(`alpha = "ao" needs lq, since HQ's alpha holds its luminance: for HQ, use bottom = "ao" or ao_mask`)
	}
	return nil
}

func (o Options) sets() (names []string) {
	if o.HQ {
		names = append(names, HQ)
	}
	if o.LQ {
		names = append(names, LQ)
	}
	return names
}

func (o Options) hasAO() bool     { return o.Bottom == AO || o.Alpha == AO || o.AOMask }
func (o Options) hasShadow() bool { return o.Bottom == Shadow || o.Shadow }

// Shape is the size of a texture.
type Shape struct {
	Name          string
	Width, Height int
	Channels      int // 1, 3 or 4: red alone, no alpha, or all
	Levels        int
}

// Shapes lists the textures that a GPU holds for a page of this size.
func (o Options) Shapes(width, height int) (shapes []Shape) {
	whole := func(name string, channels int) Shape {
		return Shape{name, width, height, channels, bits.Len(uint(max(width, height)))}
	}
	for _, set := range o.sets() {
		plain := 3
		if set == HQ {
			plain = 4
		}
		shape := whole(set, plain)
		if o.Alpha == AO || o.Bottom == Shadow && o.ShadowChannels == 4 {
			shape.Channels = 4
		}
		if o.Bottom != None {
			// A level below that of an odd height would have a row in both halves.
			shape.Height, shape.Levels = 2*height, bits.TrailingZeros(uint(height))+1
		}
		shapes = append(shapes, shape)
		if o.SkyGroup != "" {
			shapes = append(shapes, whole(set+skySuffix, plain))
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
