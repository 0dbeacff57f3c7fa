// Package intent recognises meshes that are modelled to be seen, and not to block light: bulbs, sky domes and outline
// shells. It goes by their shape, so that it needs no naming convention.
package intent

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/internal/base/boxtree"
	"kiln/scene"
)

// Textures decodes an image.
type Textures func(scene.Hash) (*scene.Bitmap, error)

// face is a triangle of an object, placed around some origin. Its corners are in the mesh's order.
type face struct {
	*scene.Object
	index, part int
	corners     bvh.Triangle
}

func newFace(o *scene.Object, index, part int, origin mgl64.Vec3) face {
	f := face{Object: o, index: index, part: part}
	for k, v := range o.Mesh.Triangles[index] {
		f.corners[k] = scene.Narrow(o.Mesh.Positions[v].Transformed(&o.Transform).Sub(origin))
	}
	return f
}

// facesOf appends those of one part of an object.
func facesOf(faces []face, o *scene.Object, part int, origin mgl64.Vec3) []face {
	for index, end := o.Mesh.Part(part); index < end; index++ {
		faces = append(faces, newFace(o, index, part, origin))
	}
	return faces
}

func (f *face) material() *scene.Material { return f.Materials[f.part] }

// normal points to the front, and is twice as long as the face's area.
func (f *face) normal() scene.Vec3 {
	n := f.corners[1].Sub(f.corners[0]).Cross(f.corners[2].Sub(f.corners[0]))
	if scene.Mirrors(&f.Transform) {
		return n.Scale(-1)
	}
	return n
}

func (f *face) at(u, v float32) scene.Vec3 {
	return f.corners[0].Scale(1-u-v).AddScaled(f.corners[1], u).AddScaled(f.corners[2], v)
}

// spread returns count of the faces, evenly by area, or none if they have no area.
func spread(faces []face, count int) (chosen []*face) {
	var total, passed float64
	for i := range faces {
		total += float64(faces[i].normal().Len())
	}
	for i := range faces {
		passed += float64(faces[i].normal().Len())
		for len(chosen) < count && passed > total*(float64(len(chosen))+0.5)/float64(count) {
			chosen = append(chosen, &faces[i])
		}
	}
	return chosen
}

func treeOf(faces []face) *bvh.Tree {
	triangles := make([]bvh.Triangle, len(faces))
	for i := range faces {
		triangles[i] = faces[i].corners
	}
	return bvh.Build(nil, triangles)
}

func closest(tree *bvh.Tree, ray bvh.Ray) bvh.Hit {
	rays, hits := [1]bvh.Ray{ray}, [1]bvh.Hit{}
	tree.Closest(rays[:], hits[:])
	return hits[0]
}

// capDirection returns the i-th of count directions, evenly spread within an angle of an axis.
func capDirection(axis scene.Vec3, cosine float64, i, count int) scene.Vec3 {
	const goldenAngle = 2.399963229728653
	along := 1 - (1-cosine)*(float64(i)+0.5)/float64(count)
	across := math.Sqrt(1 - along*along)
	sin, cos := math.Sincos(goldenAngle * float64(i))
	u, v := axis.Basis()
	return axis.Scale(float32(along)).AddScaled(u, float32(across*cos)).AddScaled(v, float32(across*sin))
}

// Finder finds the triangles near a place. It keeps an index of the meshes that it has lately searched.
type Finder struct {
	Textures Textures

	trees   map[*scene.Mesh]*boxtree.Tree
	indexed int // triangles
}

// near appends an object's faces that may overlap a box, placed around the box's centre.
func (x *Finder) near(faces []face, o *scene.Object, box scene.Box) []face {
	if o.Transform.Det() == 0 {
		return faces
	}
	local := box.Transformed(new(scene.Invert(&o.Transform)))
	found := x.tree(o.Mesh).Overlapping(boxtree.Around(scene.Narrow(local.Min), scene.Narrow(local.Max), 0), nil)
	for _, index := range found {
		part, _ := slices.BinarySearch(o.Mesh.PartEnds, int(index)+1)
		faces = append(faces, newFace(o, int(index), part, box.Center()))
	}
	return faces
}

func (x *Finder) tree(mesh *scene.Mesh) *boxtree.Tree {
	const maxIndexed = 1 << 20
	if tree := x.trees[mesh]; tree != nil {
		return tree
	}
	if x.trees == nil || x.indexed > maxIndexed {
		x.trees, x.indexed = map[*scene.Mesh]*boxtree.Tree{}, 0
	}
	boxes := make([]boxtree.Box, len(mesh.Triangles))
	for t := range boxes {
		a, b, c := mesh.Corners(t)
		boxes[t] = boxtree.Around(a.Min(b).Min(c), a.Max(b).Max(c), 0)
	}
	x.trees[mesh] = boxtree.New(boxes)
	x.indexed += len(boxes)
	return x.trees[mesh]
}

// sample reads one of a face's textures. One that is absent or cannot be had is white.
func (textures Textures) sample(t *scene.Texture, f *face, u, v float64) scene.RGBA {
	white := scene.RGBA{RGB: scene.Grey(1), A: 1}
	if t == nil {
		return white
	}
	bitmap, err := textures(t.Image)
	if err != nil {
		return white // preparing the object reports it
	}
	set := f.Mesh.UV0
	if t.UVSet == 1 {
		set = f.Mesh.UV1
	}
	var x, y float64
	for k, weight := range [3]float64{1 - u - v, u, v} {
		if set != nil {
			uv := set[f.Mesh.Triangles[f.index][k]]
			x += weight * float64(uv.X)
			y += weight * float64(uv.Y)
		}
	}
	return scene.NewSampler(t, bitmap).At(scene.Vec2{X: float32(x), Y: float32(y)})
}

func (textures Textures) emission(f *face, u, v float64) scene.RGB {
	m := f.material()
	if m.Emission.Peak() == 0 {
		return scene.RGB{}
	}
	return m.Emission.Mul(textures.sample(m.EmissionTexture, f, u, v).RGB)
}

// opacity returns the share of light that ends at a point of a face.
func (textures Textures) opacity(f *face, u, v float64) float32 {
	m, alpha := f.material(), float32(1)
	if m.AlphaMode != scene.AlphaOpaque {
		alpha = m.BaseColor.A * textures.sample(m.BaseTexture, f, u, v).A
	}
	if m.AlphaMode == scene.AlphaMask {
		if alpha < m.AlphaCutoff {
			return 0
		}
		alpha = 1
	}
	return alpha * (1 - m.Transmission)
}

// Flux estimates the lumens that an object emits.
func Flux(o *scene.Object, textures Textures) (flux float64) {
	const looks = 256
	for part, m := range o.Materials {
		if m.Emission.Peak() == 0 {
			continue
		}
		faces, area := facesOf(nil, o, part, o.Transform.Col(3).Vec3()), 0.0
		for i := range faces {
			area += float64(faces[i].normal().Len()) / 2
		}
		for i, f := range spread(faces, looks) {
			u, v := trianglePoint(i)
			flux += math.Pi * area / looks * float64(textures.emission(f, u, v).Luminance()*textures.opacity(f, u, v))
		}
	}
	return flux
}

// trianglePoint returns the i-th of a sequence of barycentric coordinates that fills a triangle evenly.
func trianglePoint(i int) (u, v float64) {
	_, u = math.Modf(0.3 + 0.7548776662*float64(i))
	_, v = math.Modf(0.35 + 0.5698402910*float64(i))
	if u+v > 1 {
		return 1 - u, 1 - v
	}
	return u, v
}
