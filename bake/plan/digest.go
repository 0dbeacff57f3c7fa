package plan

import (
	"encoding/binary"
	"math"
	"unsafe"

	"kiln/scene"
)

// Digest collects the things that a hash is to cover.
type Digest []byte

// NewDigest starts the hash of one kind of thing.
func NewDigest(kind string) Digest { return Digest(nil).Text(kind) }

// Text adds a string.
func (d Digest) Text(s string) Digest { return append(d.Ints(len(s)), s...) }

// Ints adds whole numbers.
func (d Digest) Ints(values ...int) Digest {
	for _, v := range values {
		d = binary.AppendVarint(d, int64(v))
	}
	return d
}

// Numbers adds real numbers. Zero and negative zero are the same.
func (d Digest) Numbers(values ...float64) Digest {
	for _, v := range values {
		d = binary.LittleEndian.AppendUint64(d, math.Float64bits(v+0))
	}
	return d
}

// Singles adds float32 numbers.
func (d Digest) Singles(values ...float32) Digest {
	for _, v := range values {
		d = d.Numbers(float64(v))
	}
	return d
}

// Flags adds truth values.
func (d Digest) Flags(values ...bool) Digest {
	for _, v := range values {
		d = append(d, 0)
		if v {
			d[len(d)-1] = 1
		}
	}
	return d
}

// Hashes adds other hashes.
func (d Digest) Hashes(hashes ...scene.Hash) Digest {
	for _, h := range hashes {
		d = append(d, h[:]...)
	}
	return d
}

// Sum returns the hash.
func (d Digest) Sum() scene.Hash { return scene.HashOf(d) }

// hashNumbers hashes a slice of 32-bit numbers, or of structs of them, as it lies in memory. Every
// CPU that Kiln runs on lays those out alike.
func hashNumbers[T any](values []T) scene.Hash {
	return scene.HashOf(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), scene.SizeOf(values)))
}

// HashMesh names a mesh by its content.
func HashMesh(m *scene.Mesh) scene.Hash {
	return NewDigest("mesh").Ints(m.PartEnds...).Hashes(hashNumbers(m.Positions), hashNumbers(m.Normals),
		hashNumbers(m.UV0), hashNumbers(m.UV1), hashNumbers(m.Colors), hashNumbers(m.Triangles)).Sum()
}

func (d Digest) color(c scene.RGB) Digest   { return d.Singles(c.R, c.G, c.B) }
func (d Digest) vector(v scene.Vec3) Digest { return d.Singles(v.X, v.Y, v.Z) }
func (d Digest) box(b scene.Box) Digest     { return d.Numbers(b.Min[:]...).Numbers(b.Max[:]...) }

func (d Digest) texture(t *scene.Texture) Digest {
	d = d.Flags(t != nil)
	if t == nil {
		return d
	}
	return d.Hashes(t.Image).Ints(int(t.UVSet), int(t.WrapU), int(t.WrapV)).
		Singles(t.Scale.X, t.Scale.Y, t.Rotation, t.Offset.X, t.Offset.Y)
}

// material adds what light depends on.
func (d Digest) material(m *scene.Material) Digest {
	d = d.color(m.BaseColor.RGB).texture(m.BaseTexture).color(m.Emission).
		Ints(int(m.AlphaMode)).Singles(m.Transmission).Flags(m.DoubleSided)
	if m.Emission.Peak() > 0 {
		d = d.texture(m.EmissionTexture)
	}
	if m.Shadowless {
		d = d.Text("shadowless")
	}
	if m.Reflects {
		d = d.Text("reflects")
	}
	if m.Translucency > 0 {
		d = d.Text("translucent").Singles(m.Translucency).texture(m.TranslucencyTexture).
			color(m.TranslucentColor).texture(m.TranslucentTexture)
	}
	if m.Absorption != (scene.RGB{}) {
		d = d.Text("absorbs").color(m.Absorption)
	}
	if m.AlphaMode != scene.AlphaOpaque {
		d = d.Singles(m.BaseColor.A, m.AlphaCutoff)
	}
	return d
}

// exportedMaterial adds all of a material.
func (d Digest) exportedMaterial(m *scene.Material) Digest {
	d = d.material(m).Text(m.Name).Flags(m.Unlit).
		Singles(m.BaseColor.A, m.Metallic, m.Roughness, m.NormalScale, m.OcclusionStrength).
		texture(m.EmissionTexture).texture(m.MetallicRoughness).texture(m.NormalMap).texture(m.Occlusion)
	if m.Thickness > 0 {
		d = d.Singles(m.Thickness)
	}
	for _, t := range m.Textures() {
		d = d.Flags(t.Nearest)
	}
	return d
}

// HashLight names a light by what it does.
func HashLight(l *scene.Light) scene.Hash {
	d := NewDigest("light").Ints(int(l.Type)).color(l.Color).Singles(l.Intensity, l.Radius, l.Indirect).
		Ints(int(l.Mode), l.Channel).Text(l.Group)
	if l.Type != scene.Directional {
		d = d.Numbers(l.Position[:]...).Singles(l.Range).Ints(int(l.Falloff))
	}
	if l.Type != scene.Point {
		d = d.vector(l.Direction)
	}
	if l.Type == scene.Spot {
		d = d.Singles(l.InnerCone, l.OuterCone)
	}
	if l.Type == scene.Area {
		d = d.vector(l.Up).Singles(l.Size.X, l.Size.Y)
	}
	if l.Shape != scene.Rectangle {
		d = d.Ints(int(l.Shape))
	}
	if l.Patterned() {
		d = d.Numbers(l.Position[:]...).vector(l.Direction).vector(l.Up).Singles(l.CookieSize).Flags(l.Mirrored)
	}
	if l.Profile != nil {
		d = d.Text("profile").Hashes(l.Profile.Key)
	}
	if l.Cookie != nil {
		d = d.Text("cookie").Hashes(l.Cookie.Key)
	}
	return d.Sum()
}

// hashSource names a light by all that it does, apart from its colour and strength.
func hashSource(l scene.Light) scene.Hash {
	l.Color, l.Intensity = scene.RGB{}, 0
	return HashLight(&l)
}
