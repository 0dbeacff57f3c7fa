package gltf

import (
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// Encode returns a scene as an uncompressed GLB. The same scene always gives the same bytes.
//
// Node i is s.Objects[i]. Lights and cameras follow, but for area lights, which glTF lacks. Last
// come the parents of any sheared objects. A mesh's Lightmap is written as TEXCOORD_1, and its UV1
// then moves to TEXCOORD_2 if a texture uses it.
//
// If imageURI is nil, images are embedded from s.Images. Otherwise it is called once for each
// image, and gives the relative path of its file, with forward slashes. The caller writes those files.
func Encode(s *scene.Scene, imageURI func(scene.Hash) string) ([]byte, error) {
	w := &writer{
		source: s, imageURI: imageURI,
		geometries: map[*scene.Mesh]*geometry{}, meshes: map[meshKey]int{},
		materials: map[materialKey]int{}, equalMaterials: map[string]int{},
		images: map[scene.Hash]int{}, samplers: map[sampler]int{}, textures: map[[2]int]int{},
	}
	w.doc.Asset.Version, w.doc.Asset.Generator = "2.0", "Kiln"
	var roots []int
	var parents []node
	for i := range s.Objects {
		o := &s.Objects[i]
		n, parent := decompose(&o.Transform)
		n.Name, n.Extras = o.Name, extrasOf(o.Extras)
		if o.Mesh != nil && len(o.Mesh.Triangles) > 0 {
			index, err := w.mesh(o)
			if err != nil {
				return nil, fmt.Errorf("object %q: %w", o.Name, err)
			}
			n.Mesh = &index
		}
		add(&w.doc.Nodes, n)
		if parent == nil {
			roots = append(roots, i)
		} else {
			parent.Children = []int{i}
			parents = append(parents, *parent)
		}
	}
	for _, n := range slices.Concat(w.lightNodes(), w.cameraNodes(), parents) {
		roots = append(roots, add(&w.doc.Nodes, n))
	}
	w.doc.Scenes = []rootList{{roots, extrasOf(s.Extras)}}
	if len(w.blob) > 0 {
		w.doc.Buffers = []buffer{{ByteLength: uint32(len(w.blob))}}
	}
	text, err := json.Marshal(&w.doc)
	if err != nil {
		return nil, err
	}
	return JoinGLB(text, w.blob)
}

// writer builds one file. Its maps lead to what has been written already.
type writer struct {
	doc      document
	blob     []byte
	source   *scene.Scene
	imageURI func(scene.Hash) string

	geometries     map[*scene.Mesh]*geometry
	meshes         map[meshKey]int
	materials      map[materialKey]int
	equalMaterials map[string]int // by their JSON
	images         map[scene.Hash]int
	samplers       map[sampler]int
	textures       map[[2]int]int // by image and sampler
}

// add appends an item and returns its index.
func add[T any](list *[]T, item T) int {
	*list = append(*list, item)
	return len(*list) - 1
}

// keyOf returns what glTF calls a value, or else zero.
func keyOf[K, V comparable](names map[K]V, value V) (none K) {
	for key, v := range names {
		if v == value {
			return key
		}
	}
	return none
}

func (w *writer) use(extension string) {
	if !slices.Contains(w.doc.ExtensionsUsed, extension) {
		w.doc.ExtensionsUsed = append(w.doc.ExtensionsUsed, extension)
	}
}

func extrasOf(extras map[string]any) any {
	if len(extras) == 0 {
		return nil
	}
	return extras
}

// aimedNode stands at position and looks along its −Z.
func aimedNode(name string, position mgl64.Vec3, forward, up scene.Vec3) node {
	z := forward.Wide().Mul(-1)
	if z.Len() == 0 {
		return node{Name: name, Translation: position}
	}
	x := up.Wide().Cross(z)
	rotation, _ := rotationAndScale([3]mgl64.Vec3{x, {}, z})
	return node{Name: name, Translation: position, Rotation: &rotation}
}

func (w *writer) lightNodes() (nodes []node) {
	for i := range w.source.Lights {
		l := &w.source.Lights[i]
		kind := keyOf(lightTypes, l.Type)
		if kind == "" {
			continue
		}
		color, gain := withinOne(l.Color)
		out := light{Name: l.Name, Type: kind, Color: &color, Intensity: new(float64(l.Intensity) * gain)}
		if l.Type != scene.Directional {
			out.Range = float64(l.Range)
		}
		if l.Type == scene.Spot { // glTF wants the inner cone strictly inside the outer
			outer := min(max(float64(l.OuterCone), 1e-6), math.Pi/2)
			out.Spot.Inner, out.Spot.Outer = min(float64(l.InnerCone), math.Nextafter(outer, 0)), &outer
		}
		n := aimedNode(l.Name, l.Position, l.Direction, l.Up)
		n.Extras = extrasOf(l.Extras)
		n.Extensions.Punctual.Light = new(add(&w.doc.Extensions.Punctual.Lights, out))
		nodes = append(nodes, n)
		w.use("KHR_lights_punctual")
	}
	return nodes
}

func (w *writer) cameraNodes() (nodes []node) {
	for _, c := range w.source.Cameras {
		out := camera{Name: c.Name, Type: "perspective"}
		out.Perspective.YFov, out.Perspective.ZNear = float64(c.FieldOfView), 0.1
		n := aimedNode(c.Name, c.Position, c.Forward, c.Up)
		n.Camera = new(add(&w.doc.Cameras, out))
		nodes = append(nodes, n)
	}
	return nodes
}

// view makes a buffer view of the blob from start on.
func (w *writer) view(start, target int) *int {
	s := span{ByteOffset: uint32(start), ByteLength: uint32(len(w.blob) - start)}
	w.blob = align(w.blob, 0)
	return new(add(&w.doc.BufferViews, bufferView{span: s, Target: target}))
}
