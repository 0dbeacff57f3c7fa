package glb

import (
	"fmt"
	"io/fs"
	"maps"
	"path"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/formats/gltf"
	"kiln/internal/export/encode"
	"kiln/scene"
)

// world is the GLB of the whole world, which holds its images.
type world struct {
	*encode.Document
	exported fs.FS
	images   map[string]int              // by path
	parts    map[string]*encode.Document // by ID, with the world's indices in their nodes
}

// assemble joins the chunks and the copies of prefabs, with the cameras and the lights that lightmaps leave out.
func assemble(p *encode.Profile, exported fs.FS) (map[string][]byte, error) {
	frame, ids := &scene.Scene{Cameras: p.Bake.World().Cameras}, []string{}
	for _, l := range p.Bake.World().Lights {
		if l.Mode != scene.Subtractive {
			frame.Lights = append(frame.Lights, l)
		}
	}
	for _, c := range p.Bake.Chunks() {
		frame.Objects = append(frame.Objects, scene.Object{Name: c.ID, Transform: mgl64.Ident4()})
		ids = append(ids, c.ID)
	}
	for _, c := range p.Bake.Placements() {
		frame.Objects = append(frame.Objects, scene.Object{Name: c.Name, Transform: c.Matrix})
		ids = append(ids, c.Prefab)
	}
	file, err := gltf.Encode(frame, nil)
	if err != nil {
		return nil, err
	}
	w := &world{exported: exported, images: map[string]int{}, parts: map[string]*encode.Document{}}
	if w.Document, err = encode.ParseDocument(file); err != nil {
		return nil, err
	}
	for i, holder := range w.List("nodes")[:len(ids)] {
		if w.parts[ids[i]] == nil {
			if w.parts[ids[i]], err = w.load(ids[i]); err != nil {
				return nil, fmt.Errorf("cannot add %s to %s: %w", ids[i], worldName, err)
			}
		}
		w.place(w.parts[ids[i]], holder)
	}
	if file, err = w.Encode(); err != nil {
		return nil, fmt.Errorf("cannot write %s: %w; set export.chunks_only", worldName, err)
	}
	return map[string][]byte{worldName: file}, nil
}

// shift adds to an index, if the object has it.
func shift(o object, key string, by int) {
	if index := encode.IndexOf(o[key]); index >= 0 {
		o[key] = index + by
	}
}

// load takes in all of a chunk or a prefab but its nodes.
func (w *world) load(id string) (*encode.Document, error) {
	file, err := fs.ReadFile(w.exported, baked.PathOf(id, meshName))
	if err != nil {
		return nil, err
	}
	part, err := encode.ParseDocument(file)
	if err != nil {
		return nil, err
	}
	images := part.List("images")
	for _, texture := range part.List("textures") {
		uri, _ := images[encode.IndexOf(texture["source"])]["uri"].(string)
		if texture["source"], err = w.image(baked.PathOf(id, uri)); err != nil {
			return nil, err
		}
		shift(texture, "sampler", w.Count("samplers"))
	}
	start := w.AddBytes(part.Blob)
	for _, view := range part.List("bufferViews") {
		view["byteOffset"] = start + max(encode.IndexOf(view["byteOffset"]), 0)
	}
	for _, accessor := range part.List("accessors") {
		shift(accessor, "bufferView", w.Count("bufferViews"))
	}
	for _, material := range part.List("materials") {
		eachTexture(material, func(reference object) { shift(reference, "index", w.Count("textures")) })
	}
	for _, mesh := range part.List("meshes") {
		for _, primitive := range encode.Objects(mesh, "primitives") {
			shift(primitive, "material", w.Count("materials"))
			shift(primitive, "indices", w.Count("accessors"))
			attributes, _ := primitive["attributes"].(object)
			for name := range attributes {
				shift(attributes, name, w.Count("accessors"))
			}
		}
	}
	for _, node := range part.List("nodes") {
		shift(node, "mesh", w.Count("meshes"))
	}
	for _, key := range []string{"bufferViews", "accessors", "samplers", "textures", "materials", "meshes"} {
		for _, item := range part.List(key) {
			w.Add(key, item)
		}
	}
	used, _ := part.Root["extensionsUsed"].([]any)
	for _, name := range used {
		w.Use(name)
	}
	part.Blob = nil
	return part, nil
}

// image takes in a file once, however many chunks use it.
func (w *world) image(name string) (int, error) {
	if index, known := w.images[name]; known {
		return index, nil
	}
	data, err := fs.ReadFile(w.exported, name)
	if err != nil {
		return 0, err
	}
	view := w.Add("bufferViews", object{"buffer": 0, "byteOffset": w.AddBytes(data), "byteLength": len(data)})
	mimeType := map[string]string{".png": "image/png", ".jpg": "image/jpeg"}[path.Ext(name)]
	w.images[name] = w.Add("images", object{"bufferView": view, "mimeType": mimeType})
	return w.images[name], nil
}

// place puts a copy of a part's nodes under one of the world's.
func (w *world) place(part *encode.Document, holder object) {
	first := w.Count("nodes")
	adopt := func(parent object, children any) {
		if list, _ := children.([]any); len(list) > 0 {
			parent["children"] = encode.Each(list, func(child any) int { return first + encode.IndexOf(child) })
		}
	}
	for _, node := range part.List("nodes") {
		node = maps.Clone(node)
		adopt(node, node["children"])
		w.Add("nodes", node)
	}
	adopt(holder, part.List("scenes")[0]["nodes"])
}
