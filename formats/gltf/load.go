// Package gltf reads .gltf and .glb files and writes .glb files.
package gltf

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"kiln/formats/internal/limit"
	"kiln/formats/internal/source"
	"kiln/scene"
)

// Load reads a .gltf or .glb file and flattens its default scene, with no more memory than it can reserve. Objects
// come in the order of their nodes. With an error, it returns a scene that holds only Files and Warnings.
func Load(path string, reserve scene.Reserve) (*scene.Scene, error) {
	return source.Load(path, reserve, decoder(filepath.Dir(path)))
}

// Decode is Load for a file that is in memory, and whose paths start from folder.
func Decode(data []byte, folder string, reserve scene.Reserve) (*scene.Scene, error) {
	out := source.NewCollector(reserve)
	return out.Finish(decoder(folder)(out, data))
}

func decoder(folder string) func(*source.Collector, []byte) error {
	return func(out *source.Collector, data []byte) error {
		l := &loader{
			folder: folder, out: out,
			buffers: map[int][]byte{}, views: map[int][]byte{}, tables: map[int]*table{},
			images: map[int]scene.Hash{}, materials: map[int]*loadedMaterial{}, dracoMeshes: map[int]dracoMesh{},
			profiles: map[int]*scene.Profile{},
		}
		err := l.parse(data)
		for _, step := range []func() error{l.checkExtensions, l.placeNodes, l.addCopies, l.addObjects, l.addEmpties} {
			if err == nil {
				err = step()
			}
		}
		out.Generator = l.doc.Asset.Generator
		return err
	}
}

// About how many bytes reading takes for each of these.
const (
	perJSONByte   = 3 // as text, as strings, and as what data URIs hold
	perJSONObject = 500
	perObject     = 400
	perTriangle   = 12
	perVertex     = 80
)

// loader reads one file. It takes each part when that is first needed, and keeps it by its index.
type loader struct {
	doc    document
	folder string
	blob   []byte // a GLB's own buffer
	out    *source.Collector

	buffers   map[int][]byte
	views     map[int][]byte
	tables    map[int]*table
	images    map[int]scene.Hash
	materials map[int]*loadedMaterial
	profiles  map[int]*scene.Profile

	dracoMeshes map[int]dracoMesh // by buffer view
	dracoRoom   int               // the most working memory that one has taken

	places []place  // by node
	slots  []uint32 // scratch for renumbering vertices; all zero between uses
	spent  int      // see spend
}

// spend counts the bytes that a file makes the loader unpack or go over again, which a small file
// could otherwise multiply without end.
func (l *loader) spend(bytes int) error {
	l.spent += bytes
	if l.spent > limit.FileBytes {
		return fmt.Errorf("the file unpacks to more than the limit of %d GiB; split it into several files",
			limit.FileBytes>>30)
	}
	return nil
}

// allocate is spend for bytes that are kept.
func (l *loader) allocate(bytes int) error {
	if err := l.spend(bytes); err != nil {
		return err
	}
	return l.out.Reserve(bytes)
}

var errTruncated = errors.New("the file is truncated; export or copy it again")

func (l *loader) parse(data []byte) (err error) {
	if bytes.HasPrefix(data, []byte(glbMagic)) {
		if data, l.blob, err = SplitGLB(data); err != nil {
			return err
		}
	}
	objects := bytes.Count(data, []byte("{"))
	if objects > limit.JSONObjects {
		return limit.ErrJSONObjects
	}
	if err := l.out.Reserve(perJSONByte*len(data) + perJSONObject*objects); err != nil {
		return err
	}
	text, err := source.Text(data)
	if err != nil {
		return err
	}
	text = bytes.TrimRight(text, " \t\r\n\x00")
	switch start := bytes.TrimSpace(text); {
	case len(start) == 0:
		return errors.New("the file is empty; export or copy it again")
	case start[0] != '{':
		return errors.New("this is not a glTF file; export the scene as glTF 2.0")
	}
	err = json.Unmarshal(text, &l.doc)
	if _, mistyped := errors.AsType[*json.UnmarshalTypeError](err); mistyped {
		text = plainIntegers(text)
		l.doc = document{}
		err = json.Unmarshal(text, &l.doc)
	}
	if version := l.doc.Asset.Version; (err == nil || version != "") && !strings.HasPrefix(version, "2.") {
		return fmt.Errorf("its glTF version is %.20q; export the scene as glTF 2.0", version)
	}
	return explainJSON(err, text)
}

// plainIntegers respells the whole numbers of valid JSON, such as 36.0 and 1e2, as plain digits.
// glTF allows those spellings for an index or a count, and encoding/json does not.
func plainIntegers(text []byte) (out []byte) {
	tokens := json.NewDecoder(bytes.NewReader(text))
	tokens.UseNumber()
	copied := 0
	for token, err := tokens.Token(); err == nil; token, err = tokens.Token() {
		number, _ := token.(json.Number)
		if v, err := number.Float64(); err == nil && v == math.Trunc(v) && math.Abs(v) <= math.MaxUint32 {
			end := int(tokens.InputOffset())
			out = strconv.AppendFloat(append(out, text[copied:end-len(number)]...), v, 'f', 0, 64)
			copied = end
		}
	}
	return append(out, text[copied:]...)
}

func explainJSON(err error, text []byte) error {
	line := func(offset int64) int { return 1 + bytes.Count(text[:min(int(offset), len(text))], []byte("\n")) }
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		unclosed := int(syntax.Offset) >= len(text) && text[len(text)-1] != '}'
		if unclosed || strings.Contains(syntax.Error(), "unexpected end") {
			return errTruncated
		}
		return damaged("line %d: %w", line(syntax.Offset), err)
	}
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return damaged("line %d: %s cannot hold this %.40s", line(mismatch.Offset), mismatch.Field, mismatch.Value)
	}
	return err
}

// understood lists the extensions that a file may require, beside any of KHR_materials_.
var understood = []string{
	"KHR_materials_emissive_strength", "KHR_materials_pbrSpecularGlossiness", "KHR_materials_transmission",
	"KHR_materials_unlit", "KHR_materials_diffuse_transmission", "KHR_materials_volume", "EXT_lights_ies",
	"KHR_lights_punctual", "KHR_mesh_quantization", "KHR_node_visibility", "KHR_texture_transform",
	"EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_draco_mesh_compression",
	"EXT_texture_webp", "KHR_texture_basisu", "EXT_texture_avif", "MSFT_texture_dds",
	"KHR_animation_pointer", "KHR_xmp_json_ld",
}

// harmless lists the other extensions that leave the light of Lambertian surfaces as it is.
var harmless = []string{
	"KHR_materials_anisotropy", "KHR_materials_clearcoat", "KHR_materials_dispersion", "KHR_materials_ior",
	"KHR_materials_iridescence", "KHR_materials_sheen", "KHR_materials_specular", "KHR_materials_variants",
	"KHR_xmp", "KHR_interactivity", "KHR_node_hoverability", "KHR_node_selectability", "EXT_mesh_features",
	"EXT_structural_metadata", "MOZ_lightmap", "MX_lightmap",
}

func (l *loader) checkExtensions() error {
	for _, name := range l.doc.ExtensionsUsed {
		if !slices.Contains(understood, name) && !slices.Contains(harmless, name) {
			l.out.Warn("its extension %.100q is not read, so any light or material that needs it is baked without it",
				name)
		}
	}
	for _, name := range l.doc.ExtensionsRequired {
		if !slices.Contains(understood, name) && !strings.HasPrefix(name, "KHR_materials_") {
			return fmt.Errorf("it requires the extension %.100q, which Kiln does not know; "+
				"export the scene without it", name)
		}
	}
	return nil
}
