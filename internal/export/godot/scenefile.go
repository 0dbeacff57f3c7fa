package godot

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/export/encode"
	"kiln/scene"
)

// sceneFile is a .tscn that is being written.
type sceneFile struct {
	externals, resources, nodes strings.Builder
	count                       int             // of resources, for their IDs
	paths                       map[string]bool // of nodes
}

type (
	// literal is already in Godot's syntax.
	literal    string
	typedArray struct {
		of    string
		items []any
	}
)

// external names a resource by its path from the scene, so that the export can lie anywhere in a project.
func (s *sceneFile) external(class, path string) literal {
	s.count++
	fmt.Fprintf(&s.externals, "\n[ext_resource type=%q path=%s id=\"%d\"]", class, text(path), s.count)
	return literal(fmt.Sprintf(`ExtResource("%d")`, s.count))
}

func (s *sceneFile) resource(class string, p properties) literal {
	s.count++
	fmt.Fprintf(&s.resources, "\n[sub_resource type=%q id=\"%d\"]\n%s", class, s.count, p.lines())
	return literal(fmt.Sprintf(`SubResource("%d")`, s.count))
}

// node adds one under a parent's path, or the root if that is empty.
func (s *sceneFile) node(name, class, parent string, p properties) {
	fmt.Fprintf(&s.nodes, "\n[node %s type=%q]\n%s", s.place(name, parent), class, p.lines())
}

func (s *sceneFile) instance(name, parent, path string) {
	fmt.Fprintf(&s.nodes, "\n[node %s instance=%s]\n", s.place(name, parent), s.external("PackedScene", path))
}

// place gives a node a name that Godot allows, and that no sibling has.
func (s *sceneFile) place(name, parent string) string {
	name = strings.Map(func(c rune) rune {
		if unicode.IsControl(c) || strings.ContainsRune(`.:@/"%`, c) {
			return '_'
		}
		return c
	}, name)
	if s.paths == nil {
		s.paths = map[string]bool{}
	}
	for stem, n := name, 2; name == "" || s.paths[parent+"/"+name]; n++ {
		name = fmt.Sprint(stem, n)
	}
	s.paths[parent+"/"+name] = true
	if parent == "" {
		return "name=" + text(name)
	}
	return "name=" + text(name) + " parent=" + text(parent)
}

func (s *sceneFile) encode() []byte {
	return []byte("[gd_scene format=3]\n" + s.externals.String() + "\n" + s.resources.String() + s.nodes.String())
}

func (p properties) lines() (lines string) {
	for _, entry := range p {
		lines += entry.name + " = " + text(entry.value) + "\n"
	}
	return lines
}

var escapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`)

// text returns a value in Godot's syntax.
func text(value any) string {
	call := func(class string, numbers ...float64) string {
		return class + "(" + strings.Join(encode.Each(numbers, func(v float64) string { return text(v) }), ", ") + ")"
	}
	switch v := value.(type) {
	case string:
		return `"` + escapes.Replace(v) + `"`
	case float64:
		return fmt.Sprint(float32(v))
	case mgl64.Vec3:
		return call("Vector3", v[:]...)
	case scene.RGB: // Godot's colours are sRGB
		return call("Color", encode.SRGB(v.R), encode.SRGB(v.G), encode.SRGB(v.B), 1)
	case scene.Box:
		size := v.Size()
		return call("AABB", append(v.Min[:], size[:]...)...)
	case mgl64.Mat4:
		rows := v.Mat3().Transpose()
		return call("Transform3D", append(rows[:], v[12:15]...)...)
	case typedArray:
		return "Array[" + v.of + "]([" + strings.Join(encode.Each(v.items, text), ",\n") + "])"
	case properties:
		var entries []string
		for _, entry := range v {
			entries = append(entries, text(entry.name)+": "+text(entry.value))
		}
		return "{" + strings.Join(entries, ", ") + "}"
	}
	return fmt.Sprint(value)
}
