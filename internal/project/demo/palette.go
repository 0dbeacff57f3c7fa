package demo

import (
	"image/color"

	"kiln/scene"
)

// material is a scene.Material, with its texture's file and the metres over which that repeats.
type material struct {
	scene.Material
	image []byte
	size  float64
}

// palette is warm plaster and clay, with a few blues and greens to set them off.
type palette struct {
	cream, ochre, coral, rose, sage, sky  *material // walls
	clay, russet, slate, copper           *material // roofs
	navy, teal, wine                      *material // doors, shutters and boats
	trim, stone, quay, timber, boards     *material
	iron, soot, cobbles, grass, water     *material
	redCanvas, tealCanvas, goldCanvas     *material
	green, lime, amber, maple, blossom    *material // leaves
	darkGlass, litGlass, lamp, fire, dial *material
}

func tint(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

// linear returns an sRGB colour as the sampler of a texture would.
func linear(hex uint32) scene.RGBA {
	c := tint(hex)
	pixel := &scene.Bitmap{Width: 1, Height: 1, Pix: []uint8{c.R, c.G, c.B, c.A}}
	return scene.NewSampler(&scene.Texture{}, pixel).At(scene.Vec2{})
}

func flat(name string, hex uint32) *material { return textured(name, hex, nil, 1) }

func textured(name string, hex uint32, image []byte, size float64) *material {
	p := &material{scene.Material{Name: name, BaseColor: linear(hex), Roughness: 1}, image, size}
	if image != nil {
		p.BaseTexture = &scene.Texture{Image: scene.HashOf(image), Scale: scene.Vec2{X: 1, Y: 1}}
	}
	return p
}

func (p *material) cutOut() *material {
	p.AlphaMode, p.AlphaCutoff, p.DoubleSided = scene.AlphaMask, 0.5, true
	return p
}

func (p *material) glowing(hex uint32, nits float32) *material {
	p.Emission, p.EmissionTexture = linear(hex).Scale(nits), p.BaseTexture
	return p
}

func newPalette() palette {
	tiles, blocks, leaves := pattern(shingles).encode(), pattern(masonry).encode(), foliage().encode()
	leaf := func(name string, hex uint32) *material { return textured(name, hex, leaves, 1).cutOut() }
	canvas := func(name string, hex uint32) *material {
		return textured(name, 0xffffff, stripes(tint(hex)).encode(), 1.2)
	}
	return palette{
		cream: flat("Cream plaster", 0xeadfc6), ochre: flat("Ochre plaster", 0xe6b45a),
		coral: flat("Coral plaster", 0xdc7a5c), rose: flat("Rose plaster", 0xe2a69c),
		sage: flat("Sage plaster", 0x9cbca0), sky: flat("Blue plaster", 0x86aed0),

		clay: textured("Clay tiles", 0xd8764a, tiles, 3.6), russet: textured("Russet tiles", 0xb0563f, tiles, 3.6),
		slate: textured("Slates", 0x6c7a96, tiles, 3.6), copper: textured("Copper shingles", 0x62ab9c, tiles, 3),

		navy: flat("Navy paint", 0x34557c), teal: flat("Teal paint", 0x2f8078), wine: flat("Red paint", 0xa63c34),

		trim: flat("Limewash", 0xece6d6), stone: textured("Sandstone", 0xdcc4a0, blocks, 3.2),
		quay: textured("Quay stone", 0xb8b0a4, blocks, 4), timber: flat("Oak", 0x644430),
		boards: textured("Boards", 0xbc8e5e, pattern(planks).encode(), 2),

		iron: flat("Iron", 0x323840), soot: flat("Soot", 0x201c1e),
		cobbles: textured("Cobbles", 0xbfb2a6, pattern(cobbles).encode(), 4),
		grass:   textured("Grass", 0xa2c264, pattern(turf).encode(), 4),
		water:   textured("Water", 0x58b0c8, pattern(ripples).encode(), 4),

		redCanvas: canvas("Red canvas", 0xc8443a), tealCanvas: canvas("Teal canvas", 0x2f8c88),
		goldCanvas: canvas("Gold canvas", 0xe8a830),

		green: leaf("Green leaves", 0x6ea452), lime: leaf("Lime leaves", 0xaac254),
		amber: leaf("Amber leaves", 0xf0b43e), maple: leaf("Maple leaves", 0xe8743a),
		blossom: leaf("Blossom", 0xf07c96),

		darkGlass: textured("Dark window", 0xffffff, pattern(darkPanes).encode(), 1),
		litGlass:  textured("Lit window", 0x706050, pattern(litPanes).encode(), 1).glowing(0xffb050, 2.6),
		lamp:      flat("Lamp glass", 0x807060).glowing(0xffc070, 4),
		fire:      flat("Fire", 0x402010).glowing(0xff9030, 5),
		dial:      textured("Clock face", 0xffffff, pattern(clockFace).encode(), 1).cutOut(),
	}
}
