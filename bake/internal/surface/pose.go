package surface

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// Pose is where a mesh stands in a world. It finds points on the mesh without the world's faces, which a shared
// instance lacks and a baked mesh does not match.
type Pose struct {
	LOD LOD

	transform [4]scene.Vec3 // its columns, around the world's origin
	normals   [3]scene.Vec3
}

// NewPose returns the pose of an instance.
func NewPose(transform *mgl64.Mat4, lod LOD) *Pose {
	p, normals := &Pose{LOD: lod}, scene.NormalMatrix(transform)
	x, y, z := normals.Cols()
	normals = normals.Mul(1 / max(x.Len(), y.Len(), z.Len(), math.SmallestNonzeroFloat32))
	for i := range p.transform {
		p.transform[i] = scene.Narrow(transform.Col(i).Vec3())
	}
	for i := range p.normals {
		p.normals[i] = scene.Narrow(normals.Col(i))
	}
	return p
}

func combine(columns []scene.Vec3, v scene.Vec3) scene.Vec3 {
	return columns[0].Scale(v.X).AddScaled(columns[1], v.Y).AddScaled(columns[2], v.Z)
}

// Position places a point of the mesh.
func (p *Pose) Position(at scene.Vec3) scene.Vec3 {
	return combine(p.transform[:3], at).Add(p.transform[3])
}

// Facet is a triangle of a mesh in one pose.
type Facet struct {
	AB, AC, Normal scene.Vec3

	corner  scene.Vec3
	normals [3]scene.Vec3
	offset  float32
}

// Facet places one of a mesh's triangles.
func (p *Pose) Facet(mesh *scene.Mesh, triangle int32) (f Facet) {
	a, b, c := mesh.Corners(int(triangle))
	columns := p.transform[:3]
	f.corner = p.Position(a)
	f.AB, f.AC = combine(columns, b.Sub(a)), combine(columns, c.Sub(a))
	f.Normal = combine(p.normals[:], b.Sub(a).Cross(c.Sub(a)).Unit()).Unit()
	for i, vertex := range mesh.Triangles[triangle] {
		f.normals[i] = combine(p.normals[:], mesh.Normals[vertex]).Unit()
	}
	// The face that rays hit may be a far larger one that this was cut from, so this is some times a face's own offset.
	f.offset = 1e-5 * (f.corner.Len() + f.AB.Len() + f.AC.Len() + p.transform[3].Len())
	return f
}

// At returns the point on the front with barycentric coordinates u and v.
func (f *Facet) At(u, v float32) Point {
	normal := f.normals[0].Scale(1-u-v).AddScaled(f.normals[1], u).AddScaled(f.normals[2], v).Unit()
	if !(normal.Dot(f.Normal) > 0.05) {
		normal = f.Normal
	}
	origin := f.corner.AddScaled(f.AB, u).AddScaled(f.AC, v).AddScaled(f.Normal, f.offset)
	return Point{Origin: origin, Normal: normal, GeometricNormal: f.Normal}
}

// Behind returns the point on the other side of one that At gave.
func (f *Facet) Behind(p Point) Point { return p.Behind(&Face{Offset: f.offset}) }
