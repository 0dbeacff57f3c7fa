package obj

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"kiln/formats/internal/limit"
	"kiln/formats/internal/surface"
)

// corner holds indices that count from one, and zero for what it lacks. A negative normal indexes
// the normals that are made for smoothing groups.
type corner struct{ position, uv, normal int32 }

type object struct {
	name  string
	parts []*part
}

// part is the triangles of an object that have one material.
type part struct {
	material  string
	triangles [][3]corner
}

type partKey struct{ object, material string }

type smoothKey struct {
	position int32
	group    int
}

func smoothingGroup(word string) int {
	if word == "on" {
		return 1
	}
	group, _ := strconv.Atoi(word) // "off" is zero
	return group
}

func (l *loader) addFace(args fields) error {
	l.corners = l.corners[:0]
	for word := args.next(); word != ""; word = args.next() {
		c, err := l.corner(word)
		if err != nil {
			return err
		}
		l.corners = append(l.corners, c)
		if l.triangles+len(l.corners)-2 > limit.Triangles {
			return limit.ErrTriangles
		}
	}
	if len(l.corners) < 3 {
		l.out.Warn("faces with fewer than three corners are skipped")
		return nil
	}
	parts := len(l.parts)
	if l.part == nil {
		l.part = l.findPart()
		if len(l.parts) > limit.Objects {
			return limit.ErrObjects
		}
	}
	if err := l.out.Reserve(perTriangle*(len(l.corners)-2) + perPart*(len(l.parts)-parts)); err != nil {
		return err
	}
	l.polygon.set(l.corners, l.positions)
	if l.smoothing != 0 {
		l.smooth()
	}
	triangles, ok := l.polygon.triangulate()
	if !ok {
		return errors.New("the file has too many concave faces with thousands of corners; export it triangulated")
	}
	if list := l.part.triangles; len(list)+len(triangles) > cap(list) {
		// Append alone grows a long list by only a quarter.
		l.part.triangles = slices.Grow(list, len(list)+len(triangles))
	}
	for _, t := range triangles {
		l.part.triangles = append(l.part.triangles, [3]corner{l.corners[t[0]], l.corners[t[1]], l.corners[t[2]]})
	}
	l.triangles += len(triangles)
	return nil
}

// corner reads v, v/vt, v//vn or v/vt/vn.
func (l *loader) corner(word string) (c corner, err error) {
	position, rest, _ := strings.Cut(word, "/")
	uv, normal, _ := strings.Cut(rest, "/")
	if c.position, err = resolve(position, "vertex", len(l.positions)); err != nil {
		return c, err
	}
	// Some exporters write 0, or any index at all, for an attribute that they leave out.
	if uv != "" && uv != "0" && len(l.uvs) > 0 {
		if c.uv, err = resolve(uv, "texture coordinate", len(l.uvs)); err != nil {
			return c, err
		}
	}
	if normal != "" && normal != "0" && len(l.normals) > 0 {
		c.normal, err = resolve(normal, "normal", len(l.normals))
	}
	return c, err
}

// resolve reads an index, which counts back from the newest item if it is negative.
func resolve(word, kind string, count int) (int32, error) {
	i, err := strconv.Atoi(word)
	if i < 0 {
		i += count + 1
	}
	if err != nil || i < 1 || i > count {
		return 0, fmt.Errorf("a face names %s %.40q, but %d come before it; export the scene again",
			kind, word, count)
	}
	return int32(i), nil
}

func (l *loader) findPart() *part {
	key := partKey{l.name, l.material}
	if p := l.parts[key]; p != nil {
		return p
	}
	o := l.objectByName[l.name]
	if o == nil {
		o = &object{name: l.name}
		l.objectByName[l.name] = o
		l.objects = append(l.objects, o)
	}
	p := &part{material: l.material}
	l.parts[key] = p
	o.parts = append(o.parts, p)
	return p
}

// smooth shares a normal among the corners of a smoothing group that meet at a vertex and have
// none. Each face counts by its angle there, so the way it is cut into triangles does not matter.
func (l *loader) smooth() {
	points, normal := l.polygon.points, surface.Unit(l.polygon.normal).Wide()
	for i := range l.corners {
		c := &l.corners[i]
		if c.normal != 0 {
			continue
		}
		key := smoothKey{c.position, l.smoothing}
		c.normal = l.smoothedAt[key]
		if c.normal == 0 {
			l.smoothed = append(l.smoothed, [3]float64{})
			c.normal = -int32(len(l.smoothed))
			l.smoothedAt[key] = c.normal
		}
		ahead := points[(i+1)%len(points)].Sub(points[i])
		behind := points[(i+len(points)-1)%len(points)].Sub(points[i])
		angle := math.Atan2(ahead.Cross(behind).Len(), ahead.Dot(behind))
		sum := &l.smoothed[-c.normal-1]
		*sum = sum.Add(normal.Mul(angle))
	}
}
