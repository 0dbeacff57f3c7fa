package plan

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/scene"
)

// nobody is the owner of scenery. No chunk can have this ID.
const nobody = "."

// Scenery returns objects moved by a transform, as things that block, bounce and give light in any job,
// and that no job samples or exports. Their coarser levels of detail are left out.
func Scenery(s *config.Bake, objects []*Object, by *mgl64.Mat4) (scenery []*Object) {
	side := math.Cbrt(math.Abs(by.Det()))
	move := func(o *Object) *Object {
		moved := *o
		moved.Transform, moved.Bounds = scene.Compose(by, &o.Transform), o.Bounds.Transformed(by)
		moved.Area, moved.intensity, moved.home = o.Area*side*side, o.intensity*side*side, moved.Bounds.Center()
		moved.Group, moved.Options.Chunk, moved.Options.Receive = scene.Hash{}, nobody, scene.ReceiveNothing
		moved.rehash()
		return &moved
	}
	proxies := map[*Object]*Object{} // the pieces of one object share one
	for _, o := range objects {
		if o.Options.LODLevel > 0 {
			continue
		}
		if o.proxy != nil && proxies[o.proxy] == nil {
			proxies[o.proxy] = move(o.proxy)
		}
		moved := move(o)
		moved.proxy = proxies[o.proxy]
		if moved.proxy == nil && outgrowsCell(s, moved) {
			moved.proxy = new(*moved)
		}
		scenery = append(scenery, moved)
	}
	return scenery
}

// Pinned returns objects as those of one chunk, wherever they lie.
func Pinned(objects []*Object, id string) []*Object {
	pinned := make([]*Object, len(objects))
	for i, o := range objects {
		pinned[i] = new(*o)
		pinned[i].Options.Chunk = id
	}
	return pinned
}

// outgrowsCell reports whether an object is too large to be counted into one cell of the far field.
func outgrowsCell(s *config.Bake, o *Object) bool {
	size := o.Bounds.Size()
	return max(size[0], size[2]) > 1.5*s.Chunks.Size || size[1] > 8*s.Chunks.Size
}
