// Package obj reads Wavefront .obj files and their .mtl materials.
package obj

import (
	"bytes"
	"errors"
	"path/filepath"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/internal/source"
	"kiln/formats/internal/surface"
	"kiln/scene"
)

// Load reads an .obj file, with its axes as they are and no more memory than it can reserve. Each `o` name is an
// object, and so is each `g` name before the first `o`. With an error, it returns a scene that holds only Files
// and Warnings.
func Load(path string, reserve scene.Reserve) (*scene.Scene, error) {
	return source.Load(path, reserve, func(out *source.Collector, data []byte) error {
		l := &loader{
			out: out, library: newLibrary(out), folder: filepath.Dir(path),
			name:         strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)),
			objectByName: map[string]*object{}, parts: map[partKey]*part{}, smoothedAt: map[smoothKey]int32{},
		}
		l.polygon.allowance = baseAllowance + allowancePerByte*len(data)
		return l.read(data)
	})
}

// About how many bytes reading takes for each of these.
const (
	perByte     = 2 // as UTF-8, and as lists of vertices
	perTriangle = 220
	perPart     = 800
)

type loader struct {
	out     *source.Collector
	library *library
	folder  string

	positions []mgl64.Vec3
	colors    []mgl64.Vec4 // as written; shorter than positions if the last have none
	colorPeak float64
	uvs       []scene.Vec2
	normals   []scene.Vec3

	objects      []*object
	objectByName map[string]*object
	parts        map[partKey]*part
	triangles    int
	smoothed     []mgl64.Vec3 // sums of face normals
	smoothedAt   map[smoothKey]int32

	// What the statements so far say of the next face.
	name, material string
	named          bool // by `o`
	smoothing      int  // 0 is flat
	part           *part

	corners []corner
	polygon polygon
}

func (l *loader) read(data []byte) error {
	if err := l.out.Reserve(perByte * len(data)); err != nil {
		return err
	}
	text, err := source.Text(data)
	switch {
	case err != nil:
		return err
	case len(text) == 0:
		return errors.New("the file is empty; export or copy it again")
	case bytes.IndexByte(bytes.TrimRight(text, "\x00"), 0) >= 0:
		return errors.New("this is binary data, not a Wavefront OBJ file; exclude it, or export it again")
	}
	// An estimate of each list's length saves most of the copying as it grows.
	count := func(start string) int { return bytes.Count(text, []byte(start)) }
	l.positions = make([]mgl64.Vec3, 0, count("\nv "))
	l.uvs = make([]scene.Vec2, 0, count("\nvt "))
	l.normals = make([]scene.Vec3, 0, count("\nvn "))
	if err := eachStatement(string(text), l.statement); err != nil {
		return err
	}
	if l.triangles == 0 {
		l.out.Warn("the file has no faces")
	}
	return l.addObjects()
}

func (l *loader) statement(keyword string, args fields) error {
	switch keyword {
	case "v":
		return l.addPosition(args)
	case "vt":
		var v [3]float64
		_, err := args.numbers(v[:], 1)
		l.uvs = append(l.uvs, scene.Vec2{X: float32(v[0]), Y: float32(1 - v[1])}) // OBJ counts from the bottom
		return err
	case "vn":
		var v mgl64.Vec3
		if _, err := args.numbers(v[:], 3); err != nil { // exporters write "nan" for slivers
			v = mgl64.Vec3{}
		}
		l.normals = append(l.normals, surface.Unit(v))
	case "f":
		return l.addFace(args)
	case "o", "g":
		if name := args.name(); name != "" && (keyword == "o" || !l.named) {
			l.name, l.named, l.part = name, keyword == "o", nil
		}
	case "usemtl":
		l.material, l.part = args.name(), nil
	case "s":
		l.smoothing = smoothingGroup(args.next())
	case "mtllib":
		return l.library.open(l.folder, string(args))
	case "p", "l":
		l.out.Warn("points and lines are skipped, since they have no surface to light")
	case "curv", "surf":
		l.out.Warn("free-form curves and surfaces are skipped; convert them to polygons")
	}
	return nil
}

// addPosition reads x y z, then a weight, which is ignored, or a colour with or without alpha.
func (l *loader) addPosition(args fields) error {
	v := [7]float64{6: -1}
	count, err := args.numbers(v[:], 3)
	if err != nil {
		return err
	}
	if count >= 6 {
		for len(l.colors) < len(l.positions) {
			l.colors = append(l.colors, noColor)
		}
		l.colors = append(l.colors, mgl64.Vec4(v[3:]))
		l.colorPeak = max(l.colorPeak, v[3], v[4], v[5])
	}
	l.positions = append(l.positions, mgl64.Vec3(v[:3]))
	return nil
}
