package unreal

import (
	"math"
	"testing"

	"kiln/config"
	"kiln/internal/export/encode"
	"kiln/scene"
)

const testWidth, testHeight = 24, 16

// surface is the truth at one texel of the test page. Directions are on glTF's axes.
type surface struct {
	normal, towards, bent scene.Vec3
	lamps, sky            scene.RGB
	ao, open              float32
	shadow                vector
}

func (s surface) light() scene.RGB { return s.lamps.Add(s.sky) }

// wave runs from 0 to 1, differently for each k.
func wave(i, k int) float32 {
	x, y := float64(i%testWidth), float64(i/testWidth)
	return float32(0.5 + 0.5*math.Sin(x*(0.2+0.07*float64(k))+y*(0.9-0.11*float64(k))+float64(k)))
}

func waves(i, k int) scene.Vec3 {
	return scene.Vec3{X: 2*wave(i, k) - 1, Y: 2*wave(i, k+1) - 1, Z: 2*wave(i, k+2) - 1}
}

// surfaceAt has light over eight stops, from every side.
func surfaceAt(i int) surface {
	normal := waves(i, 0).Add(scene.Vec3{Y: 0.01}).Unit()
	return surface{
		normal: normal, towards: normal.AddScaled(waves(i, 3), 0.5).Unit().Scale(0.3 + 0.6*wave(i, 6)),
		bent:  normal.AddScaled(waves(i, 5), 0.3).Unit(),
		lamps: scene.RGB{R: 1, G: 0.4 + 0.5*wave(i, 7), B: 0.3 + 0.3*wave(i, 8)}.Scale(exp2(8*wave(i, 9) - 5)),
		sky:   testSky.Scale(wave(i, 10)), open: wave(i, 10), ao: wave(i, 11),
		shadow: vector{wave(i, 12), wave(i, 13), wave(i, 14), wave(i, 15)},
	}
}

var testSky = scene.RGB{R: 0.3, G: 0.5, B: 0.9}

func packed(v scene.Vec3) scene.RGB {
	return scene.RGB{R: (v.X + 1) / 2, G: (v.Y + 1) / 2, B: (v.Z + 1) / 2}
}

// testChunk has one page, wholly mapped and with every map.
func testChunk() *scene.Chunk {
	page := scene.NewPage(testWidth, testHeight)
	page.Maps = []scene.Map{
		{Kind: scene.DirectionMap}, {Kind: scene.AOMap}, {Kind: scene.SkyMap}, {Kind: scene.ShadowmaskMap},
		{Kind: scene.GroupMap, Group: scene.BaseGroup}, {Kind: scene.GroupMap, Group: "day"},
	}
	for i := range page.Pix {
		s := surfaceAt(i)
		page.Pix[i], page.Coverage[i] = s.light(), scene.Mapped
		for k, texel := range []scene.RGBA{
			{RGB: packed(s.towards), A: (s.normal.Dot(s.towards) + 1) / 2}, {RGB: scene.Grey(s.ao), A: 1}, {RGB: packed(s.bent), A: s.open},
			{RGB: scene.RGB{R: s.shadow[0], G: s.shadow[1], B: s.shadow[2]}, A: s.shadow[3]}, {RGB: s.lamps, A: 1}, {RGB: s.sky, A: 1},
		} {
			page.Maps[k].Pix = append(page.Maps[k].Pix, texel)
		}
	}
	return &scene.Chunk{ID: "0_0", Pages: []*scene.Page{page}}
}

func options(change func(*layout)) layout {
	o := defaults()
	o.ShadowChannels, o.AODistance = 4, 1
	change(&o)
	return o
}

// layouts are all the choices that share a set's texture, each without and with every texture of its own.
func layouts() (all []layout) {
	for _, bottom := range []string{none, withDirection, withShadow, withAO} {
		for _, alpha := range []string{none, withAO} {
			all = append(all, options(func(o *layout) { o.Bottom, o.Alpha = bottom, alpha }))
		}
		all = append(all, options(func(o *layout) { o.Bottom, o.AOMask, o.Shadow, o.SkyOcclusion = bottom, true, true, true }))
		all = append(all, options(func(o *layout) { o.Bottom, o.SkyGroup = bottom, "day" }))
	}
	return all
}

func mustPack(t testing.TB, chunk *scene.Chunk, o layout) *packedPage {
	t.Helper()
	if err := o.check(chunk.Pages...); err != nil {
		t.Fatal(err)
	}
	return o.pack(chunk, 0, nil)
}

// level returns one mip level of each texture that has it.
func level(p *packedPage, level int) map[string]encode.Bytes {
	textures := map[string]encode.Bytes{}
	for _, texture := range p.Textures {
		if level < len(texture.Mips) {
			textures[texture.Name] = texture.Mips[level]
		}
	}
	return textures
}

// decoded returns the light of a set at the centres of its texels.
func decoded(p *packedPage, set string) *scene.Picture {
	picture, textures := scene.NewPicture(p.Size[0], p.Size[1]), p.Blended(set, level(p, 0))
	for i := range picture.Pix {
		var texels []scene.RGBA
		for _, texture := range textures {
			texels = append(texels, texture[i])
		}
		picture.Pix[i] = layout{}.Decoder(set)(texels)
	}
	return picture
}

func texelAt(from encode.Bytes, x, y int) vector { return texelOf(from.Pix[y*from.Width+x]) }

func abs(v float32) float32 { return max(v, -v) }

// miss is the largest difference in a channel, over the brightness.
func miss(got, want scene.RGB) float32 {
	d := got.Sub(want)
	return max(abs(d.R), abs(d.G), abs(d.B)) / (want.Peak() + 0.02)
}

// defaults returns the layout that any bake can fill.
func defaults() layout {
	return layout{Unreal: config.Unreal{HQ: true, LQ: true, Bottom: none, Alpha: none, Debug: none}}
}
