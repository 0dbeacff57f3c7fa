package source

import (
	"encoding/binary"
	"fmt"
	"math"
	"strings"

	"kiln/scene"
)

// MaxID is the longest that a written ID may be, in bytes.
const MaxID = 200

// DerivedID returns the ID of a node that has none of its own. Parent is the derived ID of the node
// above it, or empty. The ID starts with #, and lacks the file's name that goes before that.
func DerivedID(parent, name string) string {
	id := "#" + name
	if parent != "" {
		id = parent + "/" + name
	}
	if len(id) <= MaxID {
		return id
	}
	// A deep hierarchy of long names would otherwise take memory by the square.
	return fmt.Sprintf("#%.16s…%s", scene.HashOf([]byte(id)), strings.ToValidUTF8(id[len(id)-MaxID/2:], ""))
}

// identified is something that has an ID.
type identified struct {
	id    *string
	name  string
	place func() []float64
}

// separateIDs gives each object, light and point an ID that no other of its kind has.
func (c *Collector) separateIDs() {
	for _, objects := range [][]scene.Object{c.Objects, c.Points, c.Copies} {
		c.separate(len(objects), func(i int) identified {
			o := &objects[i]
			return identified{&o.ID, o.Name, func() []float64 {
				if o.Mesh == nil || len(o.Mesh.Positions) == 0 {
					return o.Transform[:]
				}
				// Some exporters put every node at the origin, and the placement in the mesh.
				first := o.Mesh.Positions[0].Wide()
				return append(first[:], o.Transform[:]...)
			}}
		})
	}
	c.separate(len(c.Lights), func(i int) identified {
		l := &c.Lights[i]
		return identified{&l.ID, l.Name, func() []float64 {
			direction := l.Direction.Wide()
			return append(direction[:], l.Position[:]...)
		}}
	})
}

// separate tells apart those that share an ID by where they are. Numbering them would bind one to
// another's light or rules whenever the file's order changed.
func (c *Collector) separate(count int, at func(int) identified) {
	first, shared := make(map[string]int, count), map[string]bool{}
	for i := range count {
		h := at(i)
		earlier, taken := first[*h.id]
		if !taken {
			first[*h.id] = i
			continue
		}
		shared[*h.id] = true
		if !strings.HasPrefix(*h.id, "#") {
			c.Warn("%.80q and %.80q have the same ID, %q, so neither keeps it; give each its own",
				at(earlier).name, h.name, *h.id)
		}
	}
	coinciding := map[string]int{}
	for i := range count {
		h := at(i)
		if !shared[*h.id] {
			continue
		}
		var place []byte
		for _, v := range h.place() {
			place = binary.LittleEndian.AppendUint64(place, math.Float64bits(v+0))
		}
		*h.id += "~" + scene.HashOf(place).String()[:8]
		coinciding[*h.id]++
		if coinciding[*h.id] > 1 {
			*h.id += fmt.Sprint("~", coinciding[*h.id])
		}
	}
}
