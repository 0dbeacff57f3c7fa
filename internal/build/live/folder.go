// Package live keeps a watch's live folder: baked/, with a preview in place of each chunk whose final light is still to
// come. A preview starts from the chunk's files in baked/ and the world that they were baked in, so it needs no plan,
// and takes as long in a large world as in a small one.
package live

import (
	"cmp"
	"maps"
	"slices"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/formats/baked"
	"kiln/internal/build/machine"
	"kiln/internal/project"
	"kiln/scene"
)

// Folder is the live folder, with what is kept in memory to update it. It is safe for concurrent use.
type Folder struct {
	machine   *machine.Machine
	previewer *bake.Previewer
	listener  Listener
	chill     chan struct{} // says that what is near the focus may no longer be in memory

	mu     sync.Mutex
	mirror *baked.Mirror
	chunks map[string]*chunk
	focus  *mgl64.Vec3 // nil if none was given
	edited *mgl64.Vec3 // the place of the last edit that had one
	last   *plan.State // of the last world that was previewed
}

// Listener hears what a folder does.
type Listener struct {
	// Updated is told which chunks have changed. The folder stays as it is until it returns.
	Updated func(chunks []string)
	// Failed is told why a chunk has no preview, or why the folder could not be written. The bake goes on.
	Failed func(error)
}

type chunk struct {
	id    string
	files sync.Mutex // is held, before Folder.mu, while its files in baked/ are read or written

	base    *project.World // that its files in baked/ are right for; nil if it has none
	bounds  scene.Box      // in baked/
	shown   *project.World // that the live folder shows all over it; nil if there is none
	revised bool           // whether the live folder differs from baked/ in it
	// Unplanned is set while it has no files and no plan has yet said that it is to get any.
	unplanned bool
	canvas    *canvas
}

// Open makes dir a copy of the output folder out.
func Open(dir, out string, m *machine.Machine, listener Listener) (*Folder, error) {
	mirror, err := baked.OpenMirror(dir, out)
	if err != nil {
		return nil, err
	}
	f := &Folder{
		machine: m, previewer: m.Baker.NewPreviewer(m.Budget.Live/3, m.Budget.LargestJob), listener: listener,
		chill: make(chan struct{}, 1), mirror: mirror, chunks: map[string]*chunk{},
	}
	f.tell(mirror.Reset())
	return f, nil
}

// tell passes on the outcome of a change to the mirror.
func (f *Folder) tell(chunks []string, changed bool, err error) {
	if err != nil {
		f.listener.Failed(err)
	}
	if changed || len(chunks) > 0 {
		f.listener.Updated(chunks)
	}
}

// list ends an update of some chunks.
func (f *Folder) list(chunks []string, err error) {
	changed, fault := f.mirror.List()
	f.tell(chunks, changed, cmp.Or(err, fault))
}

// relist shows what has changed in the manifest alone, such as a prefab's copies.
func (f *Folder) relist() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.list(nil, nil)
}

// SetFocus says where light is wanted first.
func (f *Folder) SetFocus(at mgl64.Vec3) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.focus = &at
	f.askForWarmth()
}

// Focus returns the place that was given or else that of the last edit. It is nil if there is neither.
func (f *Folder) Focus() *mgl64.Vec3 {
	f.mu.Lock()
	defer f.mu.Unlock()
	return cmp.Or(f.focus, f.edited)
}

func (f *Folder) askForWarmth() {
	select {
	case f.chill <- struct{}{}:
	default:
	}
}

// chunk returns the one with an ID, which it adds if need be.
func (f *Folder) chunk(id string) *chunk {
	if f.chunks[id] == nil {
		f.chunks[id] = &chunk{id: id, bounds: scene.EmptyBox()}
	}
	return f.chunks[id]
}

// Worlds returns those that previews may start from, whose assets must be kept.
func (f *Folder) Worlds() []*project.World {
	f.mu.Lock()
	defer f.mu.Unlock()
	worlds := map[*project.World]bool{}
	for _, c := range f.chunks {
		worlds[c.base] = true
	}
	delete(worlds, nil)
	return slices.Collect(maps.Keys(worlds))
}

// Bytes returns the memory that is kept between previews.
func (f *Folder) Bytes() int64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	bytes := f.previewer.Bytes()
	for _, c := range f.chunks {
		if c.canvas != nil {
			bytes += c.canvas.bytes
		}
	}
	return bytes
}

// rebase notes that a chunk's files in baked/ are right for a world.
func (f *Folder) rebase(c *chunk, world *project.World) {
	if c.canvas != nil {
		f.askForWarmth()
	}
	c.base, c.shown, c.canvas, c.unplanned = world, world, nil, false
}

// restore has the live folder show a chunk as baked/ has it.
func (f *Folder) restore(c *chunk) error {
	c.revised, c.canvas = false, nil
	f.askForWarmth()
	if c.base == nil {
		f.mirror.Unlist(c.id)
		return nil
	}
	return f.mirror.Restore(c.id, c.bounds)
}
