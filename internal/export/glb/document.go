package glb

import (
	"encoding/binary"
	"encoding/json"
	"maps"
	"math"
	"slices"

	"kiln/formats/gltf"
	"kiln/internal/export/encode"
	"kiln/scene"
)

// document is a GLB that Kiln wrote, open for editing.
type document struct {
	root object
	blob []byte
}

func parse(file []byte) (*document, error) {
	text, blob, err := gltf.SplitGLB(file)
	if err != nil {
		return nil, err
	}
	root, err := encode.ParseObject(text)
	return &document{root, blob}, err
}

func (d *document) encode() ([]byte, error) {
	if len(d.blob) > 0 {
		d.root["buffers"] = []object{{"byteLength": len(d.blob)}}
	}
	text, err := json.Marshal(d.root)
	if err != nil {
		return nil, err
	}
	return gltf.JoinGLB(text, d.blob)
}

func (d *document) list(key string) []object { return encode.Objects(d.root, key) }

func (d *document) count(key string) int {
	list, _ := d.root[key].([]any)
	return len(list)
}

// add appends to one of the lists, and returns the item's index.
func (d *document) add(key string, item any) int {
	list, _ := d.root[key].([]any)
	d.root[key] = append(list, item)
	return len(list)
}

func (d *document) use(extension any) {
	if used, _ := d.root["extensionsUsed"].([]any); !slices.Contains(used, extension) {
		d.add("extensionsUsed", extension)
	}
}

// addBytes appends to the buffer, which stays a multiple of four long, and returns where the data starts.
func (d *document) addBytes(data []byte) (offset int) {
	offset = len(d.blob)
	d.blob = append(append(d.blob, data...), make([]byte, -len(data)&3)...)
	return offset
}

// indexOf returns a parsed whole number, or −1 if there is none.
func indexOf(value any) int {
	number, _ := value.(json.Number)
	if index, err := number.Int64(); err == nil {
		return int(index)
	}
	return -1
}

// rows reads an accessor of two or three floats, which Kiln writes tightly packed in a view of its own.
func (d *document) rows(accessor object, views []object) []scene.Vec3 {
	view := views[indexOf(accessor["bufferView"])]
	data := d.blob[max(indexOf(view["byteOffset"]), 0):]
	width := map[any]int{"VEC2": 2, "VEC3": 3}[accessor["type"]]
	rows := make([]scene.Vec3, indexOf(accessor["count"]))
	for i := range rows {
		var row [3]float32
		for k := range width {
			row[k] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*(width*i+k):]))
		}
		rows[i] = scene.Vec3{X: row[0], Y: row[1], Z: row[2]}
	}
	return rows
}

// addUVs returns the index of a new accessor.
func (d *document) addUVs(uvs []scene.Vec2) int {
	const float, vertices = 5126, 34962
	data, _ := binary.Append(nil, binary.LittleEndian, uvs) // they have a fixed size
	view := d.add("bufferViews", object{
		"buffer": 0, "byteOffset": d.addBytes(data), "byteLength": len(data), "target": vertices,
	})
	return d.add("accessors", object{"bufferView": view, "componentType": float, "count": len(uvs), "type": "VEC2"})
}

// deepCopy copies an object and the objects in it.
func deepCopy(o object) object {
	o = maps.Clone(o)
	for key, value := range o {
		if inner, ok := value.(object); ok {
			o[key] = deepCopy(inner)
		}
	}
	return o
}

// eachTexture visits the references to textures in a material.
func eachTexture(o object, visit func(reference object)) {
	if o["index"] != nil {
		visit(o)
	}
	for _, value := range o {
		if inner, ok := value.(object); ok {
			eachTexture(inner, visit)
		}
	}
}
