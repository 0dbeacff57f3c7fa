package build

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"kiln/internal/build/machine"
	"kiln/internal/project"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/formats/gltf"
	"kiln/internal/base/atomicfile"
	"kiln/scene"
)

func TestMain(m *testing.M) {
	atomicfile.Inject(func(bool) error { return nil }) // most of these tests' time would be spent waiting for the disk
	os.Exit(m.Run())
}

// quickSettings make chunks of 8 m that bake in a few milliseconds. More keys of [chunks] may follow.
const quickSettings = `
[lightmap]
texels_per_meter = 1
page_size = 64
[trace]
samples = 4
bounces = 1
[sky]
color = [1, 1, 1]
[chunks]
size = 8
guard_band = 1
`

// fixture is a project in a temporary folder.
type fixture struct {
	*testing.T
	dir      string
	options  Options
	scenario string // that chunkIn reads
}

func newFixture(t *testing.T) *fixture {
	s := &fixture{T: t, dir: t.TempDir(), options: Options{Threads: 2}}
	s.options.Dir = s.dir
	s.settings("")
	return s
}

// newStreet returns a fixture with a street in street.glb, and the street's objects.
func newStreet(t *testing.T, chunks int) (*fixture, []scene.Object) {
	s, objects := newFixture(t), streetOf(chunks)
	s.save("street.glb", objects...)
	return s, objects
}

// streetOf returns a row of floors along X, one to a chunk. Object 2i is floor i, and 2i+1 its crate.
func streetOf(chunks int) (objects []scene.Object) {
	for i := range chunks {
		x := 8 * float64(i)
		objects = append(objects, slab(fmt.Sprint("Floor_", i), x, 0, 8, 8), crate(fmt.Sprint("Crate_", i), x+3, 3, 1.3, 1))
	}
	return objects
}

func addQuad(m *scene.Mesh, from, u, v scene.Vec3) {
	first, normal := uint32(len(m.Positions)), u.Cross(v).Unit()
	m.Positions = append(m.Positions, from, from.Add(u), from.Add(u).Add(v), from.Add(v))
	m.Normals = append(m.Normals, normal, normal, normal, normal)
	m.UV0 = append(m.UV0, scene.Vec2{}, scene.Vec2{X: 1}, scene.Vec2{X: 1, Y: 1}, scene.Vec2{Y: 1})
	m.Triangles = append(m.Triangles, [3]uint32{first, first + 1, first + 2}, [3]uint32{first, first + 2, first + 3})
	m.PartEnds = []int{len(m.Triangles)}
}

func coat(c scene.RGB) []*scene.Material {
	return []*scene.Material{{Name: "Coat", BaseColor: scene.RGBA{RGB: c, A: 1}}}
}

// slab is a floor with a corner at (x, 0, z).
func slab(name string, x, z float64, width, depth float32) scene.Object {
	mesh := &scene.Mesh{}
	addQuad(mesh, scene.Vec3{}, scene.Vec3{Z: depth}, scene.Vec3{X: width})
	return scene.Object{Name: name, Mesh: mesh, Materials: coat(scene.Grey(0.5)), Transform: mgl64.Translate3D(x, 0, z)}
}

// crate is a closed box with a corner at (x, 0, z).
func crate(name string, x, z float64, side, height float32) scene.Object {
	mesh, edges := &scene.Mesh{}, [3]scene.Vec3{{X: side}, {Y: height}, {Z: side}}
	for i, edge := range edges {
		u, v := edges[(i+1)%3], edges[(i+2)%3]
		addQuad(mesh, edge, u, v)
		addQuad(mesh, scene.Vec3{}, v, u)
	}
	return scene.Object{Name: name, Mesh: mesh, Materials: coat(scene.Grey(0.5)), Transform: mgl64.Translate3D(x, 0, z)}
}

func nudge(o *scene.Object, x, y, z float64) {
	o.Transform = mgl64.Translate3D(x, y, z).Mul4(o.Transform)
}

func pixel(grey uint8) []byte {
	picture := image.NewGray(image.Rect(0, 0, 1, 1))
	picture.SetGray(0, 0, color.Gray{Y: grey})
	var file bytes.Buffer
	_ = png.Encode(&file, picture) // a buffer takes all
	return file.Bytes()
}

func (s *fixture) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *fixture) path(name string) string { return filepath.Join(s.dir, filepath.FromSlash(name)) }

func (s *fixture) write(name string, data []byte) { s.must(atomicfile.Write(s.path(name), data)) }

func (s *fixture) settings(more string) { s.write("kiln.toml", []byte(quickSettings+more)) }

// save writes a scene file. Its textures, if it has any, are all paint.png beside it.
func (s *fixture) save(name string, objects ...scene.Object) {
	data, err := gltf.Encode(&scene.Scene{Objects: objects}, func(scene.Hash) string { return "paint.png" })
	s.must(err)
	s.write(name, data)
}

func textured() []*scene.Material {
	materials := coat(scene.Grey(1))
	materials[0].BaseTexture = &scene.Texture{Image: scene.Hash{1}, Scale: scene.Vec2{X: 1, Y: 1}}
	return materials
}

// eventLog is the events of some rounds.
type eventLog []Event

func eventsOf[E Event](events eventLog) (found []E) {
	for _, e := range events {
		if e, ok := e.(E); ok {
			found = append(found, e)
		}
	}
	return found
}

// traced returns the chunks that were traced, sorted and with spaces between.
func (events eventLog) traced() string {
	var ids []string
	for _, e := range eventsOf[Baked](events) {
		ids = append(ids, e.Chunk)
	}
	slices.Sort(ids)
	return strings.Join(ids, " ")
}

func (events eventLog) plan(id string) ChunkPlan {
	plans := eventsOf[Planned](events)
	chunks := plans[len(plans)-1].Chunks
	return chunks[slices.IndexFunc(chunks, func(c ChunkPlan) bool { return c.ID == id })]
}

func (s *fixture) open() *Workspace {
	w, err := Open(s.options)
	s.must(err)
	return w
}

func (s *fixture) bakeIn(w *Workspace) (events eventLog, err error) {
	err = w.Bake(s.Context(), func(e Event) { events = append(events, e) })
	s.must(w.Close())
	return events, err
}

func (s *fixture) bake() eventLog {
	s.Helper()
	events, err := s.bakeIn(s.open())
	s.must(err)
	return events
}

func (s *fixture) wantTraced(events eventLog, want string) {
	s.Helper()
	if events.traced() != want {
		s.Errorf("traced %q, want %q", events.traced(), want)
	}
}

func (s *fixture) wantText(got string, parts ...string) {
	s.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			s.Errorf("%q does not say %q", got, part)
		}
	}
}

// files returns what is in a folder of the project, by paths from that folder.
func (s *fixture) files(name string) map[string]string {
	folder, files := os.DirFS(s.path(name)), map[string]string{}
	s.must(fs.WalkDir(folder, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(folder, name)
		files[name] = string(data)
		return err
	}))
	return files
}

func (s *fixture) wantFiles(got, want map[string]string) {
	s.Helper()
	all := maps.Clone(got)
	maps.Copy(all, want)
	var differing []string
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if got[name] != want[name] {
			differing = append(differing, fmt.Sprintf("%s (%d bytes, want %d)", name, len(got[name]), len(want[name])))
		}
	}
	if differing != nil {
		s.Fatalf("files differ: %s", strings.Join(differing, ", "))
	}
}

// clone copies the project without some of its folders.
func (s *fixture) clone(without ...string) *fixture {
	other := newFixture(s.T)
	for name, data := range s.files(".") {
		if top, _, _ := strings.Cut(name, "/"); !slices.Contains(without, top) {
			other.write(name, []byte(data))
		}
	}
	return other
}

// wantClean holds the output equal to that of a bake from nothing, on another number of threads.
func (s *fixture) wantClean() {
	s.Helper()
	clean := s.clone("baked", stateDir)
	clean.options.Threads = 1
	clean.bake()
	s.wantFiles(s.files("baked"), clean.files("baked"))
}

func (s *fixture) output() *baked.Folder {
	folder, err := baked.Open(s.path("baked"))
	s.must(err)
	return folder
}

func (s *fixture) stamp(id string) *baked.Stamp {
	stamp, err := s.output().Stamp(id)
	s.must(err)
	return stamp
}

// owned returns each chunk with its objects, as "0_0: Crate Floor; 1_0: Floor".
func (s *fixture) owned() string {
	var parts []string
	for _, entry := range s.output().Chunks() {
		chunk, _, err := s.output().Chunk(entry.ID)
		s.must(err)
		var names []string
		for _, r := range chunk.Renderers {
			names = append(names, r.Name)
		}
		slices.Sort(names)
		parts = append(parts, entry.ID+": "+strings.Join(names, " "))
	}
	return strings.Join(parts, "; ")
}

// light returns the mean brightness of a chunk's mapped texels.
func (s *fixture) light(id string) float64 {
	pages, err := s.output().Pages(id)
	s.must(err)
	var sum, count float64
	for _, page := range pages {
		for i, c := range page.Coverage {
			if c == scene.Mapped {
				sum, count = sum+float64(page.Pix[i].Luminance()), count+1
			}
		}
	}
	return sum / count
}

// runningWatch is a running watch.
type runningWatch struct {
	*Workspace
	t      *testing.T
	events chan Event
	stop   func()
}

// watch starts a watch, after letting before set its controls.
func (s *fixture) watch(before ...func(*Workspace)) *runningWatch {
	v := &runningWatch{Workspace: s.open(), t: s.T, events: make(chan Event, 1<<12)}
	for _, set := range before {
		set(v.Workspace)
	}
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error)
	go func() { ended <- v.Watch(ctx, func(e Event) { v.events <- e }) }()
	v.stop = sync.OnceFunc(func() {
		cancel()
		s.must(<-ended)
		s.must(v.Close())
	})
	s.Cleanup(v.stop)
	return v
}

func (v *runningWatch) until(last func(Event) bool) (events eventLog) {
	v.t.Helper()
	for giveUp := time.After(time.Minute); ; {
		select {
		case e := <-v.events:
			events = append(events, e)
			if last(e) {
				return events
			}
		case <-giveUp:
			v.t.Fatalf("the watch went silent after %d events", len(events))
		}
	}
}

func is[E Event](e Event) bool {
	_, ok := e.(E)
	return ok
}

// roundEnding returns the events up to the end of a round, which must end with an E.
func roundEnding[E Event](v *runningWatch) (eventLog, E) {
	v.t.Helper()
	events := v.until(func(e Event) bool { return is[Idle](e) || is[Failed](e) || is[Stopped](e) })
	last, ok := events[len(events)-1].(E)
	if !ok {
		v.t.Fatalf("the round ended with %#v, want a %T", events[len(events)-1], last)
	}
	return events, last
}

func (v *runningWatch) idle() eventLog {
	v.t.Helper()
	events, _ := roundEnding[Idle](v)
	return events
}

// paving is one mesh of small tiles, shared evenly among its materials.
func paving(triangles, materials int) scene.Object {
	o := slab("Paving", 0, 0, 1, 1)
	o.Mesh, o.Materials = &scene.Mesh{}, nil
	for i := range triangles / 2 {
		addQuad(o.Mesh, scene.Vec3{X: float32(i%1000) / 64, Z: float32(i/1000) / 64}, scene.Vec3{Z: 1.0 / 64}, scene.Vec3{X: 1.0 / 64})
	}
	o.Mesh.PartEnds = nil
	for i := range materials {
		o.Mesh.PartEnds = append(o.Mesh.PartEnds, (i+1)*triangles/materials)
		o.Materials = append(o.Materials, coat(scene.Grey(float32(i)/float32(materials)))...)
	}
	return o
}

// read loads the project without baking it.
func (s *fixture) read() (*project.World, error) {
	w := s.open()
	defer func() { s.must(w.Close()) }()
	return w.load(s.Context())
}

// openWithin opens the project with a budget whose shares have been changed.
func (s *fixture) openWithin(change func(*machine.Budget)) *Workspace {
	w, err := open(s.options, func(threads int, memory int64) (machine.Budget, error) {
		budget, err := machine.NewBudget(threads, memory)
		change(&budget)
		return budget, err
	})
	s.must(err)
	return w
}
