package plan

import (
	"encoding/json"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/atlas"
	"kiln/config"
	"kiln/scene"
)

// Object is what planning knows of a scene's object, or of a piece of one. It names its mesh and
// does not hold it, so that a world of any size can be planned.
type Object struct {
	ID, Name, File string
	Bounds         scene.Box
	Triangles      int
	Emissive       int     // how many of those emit light
	Area           float64 // square metres

	// Key covers all of the object that can change light. Form leaves out the colour and strength of its emission,
	// and Look is the part of that which others can see. None has a name in it.
	Key, Form, Look scene.Hash
	Mesh            scene.Hash
	MaterialKey     scene.Hash // its materials, as light sees them

	Origin    Origin // if it is lightmapped
	Materials []*scene.Material
	Transform mgl64.Mat4
	Extras    map[string]any
	Options   scene.Options
	Density   float64       // the texels per metre asked for
	Layout    atlas.Options // if it is lightmapped
	Group     scene.Hash    // its LOD group, if it is in one; Options.LODLevel then counts from 0

	home      mgl64.Vec3 // the point whose cell it belongs to
	surface   scene.Hash // see surfaceKey
	shape     *Shape
	intensity float64 // candela
	proxy     *Object // what is seen of it from far away, if it is seen by itself
}

// Lightmapped reports whether the object gets a rectangle on a page.
func (o *Object) Lightmapped() bool { return o.Options.Receive == scene.ReceiveLightmap }

// VertexLit reports whether the object's light is baked at its vertices.
func (o *Object) VertexLit() bool { return o.Options.Receive == scene.ReceiveVertices }

// Texels returns about how many of the object's texels are sampled. Charts' edges add to its area.
func (o *Object) Texels() float64 {
	if !o.Lightmapped() {
		return 0
	}
	side := float64(o.Layout.MaxSize)
	return min(1.2*o.Area*o.Density*o.Density+float64(o.Triangles), side*side)
}

// Place names the object's transform.
func (o *Object) Place() scene.Hash { return NewDigest("place").Numbers(o.Transform[:]...).Sum() }

// Parts returns the object and its proxy: all whose meshes and textures a job may ask for.
func (o *Object) Parts() []*Object {
	if o.proxy != nil {
		return []*Object{o, o.proxy}
	}
	return []*Object{o}
}

// LayoutKey names the object's layout.
func (o *Object) LayoutKey() scene.Hash {
	l := &o.Layout
	return NewDigest("layout").Hashes(o.Mesh).Numbers(l.Scale[:]...).
		Ints(Revision, l.MaxSize, l.Padding, l.MipLevel, int(l.UV2)).Sum()
}

// LayoutFit returns the density that the object's layout is made for, over the density asked for.
func (o *Object) LayoutFit() float64 {
	lengths := stretch(&o.Transform)
	longest := facing(lengths) / 2
	return o.Layout.Scale[longest] / (lengths[longest] * o.Density)
}

// Repainted returns the object with other materials. Its mesh may be replaced by one that differs only in its parts.
func (o *Object) Repainted(mesh scene.Hash, materials []*scene.Material) *Object {
	other := *o
	other.Mesh, other.Materials = mesh, materials
	if !slices.ContainsFunc(materials, func(m *scene.Material) bool { return !m.Shadowless }) {
		other.Options.CastShadows = false
	}
	other.MaterialKey = hashMaterials(materials, &other.Options)
	other.rehash()
	return &other
}

// rehash sets the object's hashes.
func (o *Object) rehash() {
	opts, paint := o.Options, o.MaterialKey
	if slices.ContainsFunc(o.Materials, o.emits) {
		opts.EmissionScale = 1
		paint = hashMaterials(withEmission(o.Materials, func(m *scene.Material) scene.RGB {
			if o.emits(m) {
				return scene.Grey(1)
			}
			return scene.RGB{}
		}), &opts)
	}
	o.Look = NewDigest("look").Hashes(o.Mesh, paint, o.Group).Numbers(o.Transform[:]...).
		Flags(opts.CastShadows).Ints(opts.LODLevel).Sum()
	form := NewDigest("form").Hashes(o.Look)
	if o.Lightmapped() {
		form = form.Hashes(o.LayoutKey()).Numbers(o.Density)
	}
	if o.VertexLit() {
		form = form.Text("vertices").Numbers(o.Density)
	}
	o.Form = form.Sum()
	o.Key = NewDigest("object").Hashes(o.Form, o.MaterialKey).Sum()
	o.surface = o.surfaceKey()
}

// emits reports whether one of the object's materials gives light.
func (o *Object) emits(m *scene.Material) bool {
	return m.Emission.Scale(o.Options.EmissionScale).Peak() > 0
}

// withEmission returns copies of some materials, each with another emission.
func withEmission(materials []*scene.Material, emission func(*scene.Material) scene.RGB) []*scene.Material {
	copies := make([]*scene.Material, len(materials))
	for i, m := range materials {
		copies[i] = new(*m)
		copies[i].Emission = emission(m)
	}
	return copies
}

func hashMaterials(materials []*scene.Material, opts *scene.Options) scene.Hash {
	d := NewDigest("paint").Flags(opts.Bounce).Singles(opts.AlbedoBoost)
	for _, m := range materials {
		d = d.material(m)
		if m.Emission.Peak() > 0 {
			d = d.Singles(opts.EmissionScale).Text(opts.LightGroup)
		}
	}
	return d.Sum()
}

// exported adds what is written out about the object beyond what light depends on.
func (d Digest) exported(o *Object) Digest {
	d = d.Text(o.ID).Text(o.Name).Text(o.File).Ints(int(o.Options.Receive)).Text(o.Origin.Fingerprint).
		Hashes(o.Origin.Key)
	if len(o.Extras) > 0 {
		extras, _ := json.Marshal(o.Extras) // they came from JSON
		d = d.Text(string(extras))
	}
	for _, m := range o.Materials {
		d = d.exportedMaterial(m)
	}
	return d
}

// stretch returns how much a transform lengthens each of a mesh's axes.
func stretch(m *mgl64.Mat4) (lengths [3]float64) {
	for i := range lengths {
		c := m.Col(i)
		lengths[i] = math.Sqrt(float64(c[0]*c[0]) + float64(c[1]*c[1]) + float64(c[2]*c[2]))
	}
	return lengths
}

// layoutOptions returns how to unwrap a mesh under a transform. Node scales are rounded to eighths
// of an octave, so that instances of nearly one size share a layout and so a mesh.
func layoutOptions(s *config.Bake, o *Object) atlas.Options {
	layout := atlas.Options{
		MaxSize: s.Lightmap.PageSize, Padding: s.Lightmap.Padding, MipLevel: s.Lightmap.MipLevel, UV2: o.Options.UV2,
	}
	lengths := stretch(&o.Transform)
	least := 1e-6 * max(lengths[0], lengths[1], lengths[2])
	for i, length := range lengths {
		layout.Scale[i] = roundScale(max(length, least)/s.Scale) * s.Scale * o.Density
	}
	return layout
}

func roundScale(scale float64) float64 {
	const step, halfStep = 1.0905077326652577, 1.0442737824274138 // 2^(1/8) and its root
	fraction, octave := math.Frexp(scale)
	rounded := 0.5
	for range 8 {
		if fraction < rounded*halfStep {
			return math.Ldexp(rounded, octave)
		}
		rounded *= step
	}
	return math.Ldexp(1, octave)
}
