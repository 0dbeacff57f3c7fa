package cluster

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/png"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/nats-io/nats.go"

	"kiln/formats/exr"
	"kiln/formats/gltf"
	"kiln/internal/base/atomicfile"
	"kiln/internal/build"
	"kiln/internal/build/machine"
	"kiln/scene"
)

// team is a server, with workers and projects that come and go.
type team struct {
	*testing.T
	params
	access     Access
	kind       serverKind
	store      string
	stopServer func()
}

// Tests that wait for a lease to end have a short one. In the others no lease should end.
const (
	shortLease = time.Second
	longLease  = 30 * time.Second
)

func newTeam(t *testing.T, kind serverKind, lease time.Duration) *team {
	s := &team{T: t, params: quickParams(lease), kind: kind, store: t.TempDir()}
	s.access.URL, s.stopServer = kind(t, s.store, "0")
	return s
}

func onEachServer(t *testing.T, lease time.Duration, test func(*team)) {
	t.Parallel()
	for name, kind := range map[string]serverKind{"embedded": embedded, "installed": installed} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(newTeam(t, kind, lease))
		})
	}
}

func (s *team) startServer() {
	_, s.stopServer = s.kind(s.T, s.store, s.access.URL[strings.LastIndexByte(s.access.URL, ':')+1:])
}

// worker starts a worker, and waits until it has connected.
func (s *team) worker(r role) *process {
	r.Name, r.Cache, r.Access, r.Lease = cmp.Or(r.Name, "worker"), cmp.Or(r.Cache, s.TempDir()), s.access, s.lease
	p := start(s.T, []string{roleVariable + "=" + string(encode(r))}, os.Args[0])
	p.awaitNote(Connected, 1)
	return p
}

// session is the test's own way into the server.
func (s *team) session() *session {
	l, err := newLink(s.access, s.params)
	must(s, err)
	own, err := l.connect(func(*session) error { return nil })
	must(s, err)
	s.Cleanup(own.conn.Close)
	return own
}

// overhear keeps the messages on a subject from now on.
func (s *team) overhear(subject string) *journal[*nats.Msg] {
	rosterEntry, conn := new(journal[*nats.Msg]), s.session().conn
	_, err := conn.Subscribe(subject, rosterEntry.add)
	must(s, cmp.Or(err, conn.Flush()))
	return rosterEntry
}

func anyMessage(*nats.Msg) bool { return true }

func (s *team) tickets() int {
	info, err := s.session().queue.Info(s.Context())
	must(s, err)
	return int(info.State.Msgs)
}

const chunks = 4

// checkout is a street of textured crates under a sky image, with a lamp.
type checkout struct {
	testing.TB
	dir     string
	sets    []string
	objects []scene.Object
}

const settings = `
[lightmap]
texels_per_meter = 1
page_size = 64
[trace]
samples = 8
bounces = 1
[sky]
image = "sky.exr"
[chunks]
size = 8
[probes]
spacing = 8
[[light]]
type = "point"
position = [8, 3, 4]
intensity = 20
`

func box(size scene.Vec3) *scene.Mesh {
	m, edges := &scene.Mesh{PartEnds: []int{12}}, [3]scene.Vec3{{X: size.X}, {Y: size.Y}, {Z: size.Z}}
	quad := func(from, u, v scene.Vec3) {
		first, normal := uint32(len(m.Positions)), u.Cross(v).Unit()
		m.Positions, m.Normals = append(m.Positions, from, from.Add(u), from.Add(u).Add(v), from.Add(v)), append(m.Normals, normal, normal, normal, normal)
		m.UV0 = append(m.UV0, scene.Vec2{}, scene.Vec2{X: 1}, scene.Vec2{X: 1, Y: 1}, scene.Vec2{Y: 1})
		m.Triangles = append(m.Triangles, [3]uint32{first, first + 1, first + 2}, [3]uint32{first, first + 2, first + 3})
	}
	for i, edge := range edges {
		quad(edge, edges[(i+1)%3], edges[(i+2)%3])
		quad(scene.Vec3{}, edges[(i+2)%3], edges[(i+1)%3])
	}
	return m
}

func newCheckout(t testing.TB, sets ...string) *checkout {
	p := &checkout{TB: t, dir: t.TempDir(), sets: sets}
	floor, crate := box(scene.Vec3{X: 8, Y: 0.25, Z: 8}), box(scene.Vec3{X: 2, Y: 2, Z: 2})
	paint := []*scene.Material{{BaseColor: scene.RGBA{RGB: scene.Grey(1), A: 1}, BaseTexture: &scene.Texture{Image: scene.Hash{1}, Scale: scene.Vec2{X: 1, Y: 1}}}}
	for i := range chunks {
		x := 8 * float64(i)
		p.objects = append(p.objects,
			scene.Object{Name: fmt.Sprint("Floor_", i), Mesh: floor, Materials: []*scene.Material{scene.DefaultMaterial()}, Transform: mgl64.Translate3D(x, -0.25, 0)},
			scene.Object{Name: fmt.Sprint("Crate_", i), Mesh: crate, Materials: paint, Transform: mgl64.Translate3D(x+3, 0, 3), Extras: map[string]any{"weight": 3}})
	}
	var texture bytes.Buffer
	must(t, png.Encode(&texture, &image.Gray{Pix: []uint8{90, 200}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}))
	p.write("paint.png", texture.Bytes())
	p.write("sky.exr", exr.Encode(&scene.Picture{Width: 2, Height: 1, Pix: []scene.RGB{{R: 1, G: 1, B: 2}, {R: 3, G: 1}}}))
	p.write("kiln.toml", []byte(settings))
	p.save()
	return p
}

func (p *checkout) write(name string, data []byte) {
	must(p, atomicfile.Write(filepath.Join(p.dir, name), data))
}

func (p *checkout) save() {
	data, err := gltf.Encode(&scene.Scene{Objects: p.objects}, func(scene.Hash) string { return "paint.png" })
	must(p, err)
	p.write("street.glb", data)
}

func (p *checkout) output() map[string]scene.Hash {
	files, baked := map[string]scene.Hash{}, os.DirFS(filepath.Join(p.dir, "baked"))
	must(p, fs.WalkDir(baked, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(baked, name)
		files[name] = scene.HashOf(data)
		return err
	}))
	return files
}

// isRight holds every byte of the output to that of a bake with no cluster.
func (p *checkout) isRight() {
	p.Helper()
	local := &checkout{TB: p.TB, dir: p.TempDir(), sets: p.sets}
	must(p, os.CopyFS(local.dir, os.DirFS(p.dir)))
	must(p, cmp.Or(os.RemoveAll(filepath.Join(local.dir, "baked")), os.RemoveAll(filepath.Join(local.dir, ".kiln"))))
	local.launch(build.Options{}, (*build.Workspace).Bake).succeeds()
	if got, want := p.output(), local.output(); !maps.Equal(got, want) || len(want) < 3 {
		p.Fatalf("the output differs from a local bake's:\n%v\n%v", got, want)
	}
}

// run is a bake or a watch under way.
type run struct {
	journal[build.Event]
	*build.Workspace
	t      testing.TB
	cancel context.CancelFunc
	ended  chan struct{}
	err    error
}

type verb func(*build.Workspace, context.Context, func(build.Event)) error

func (p *checkout) launch(o build.Options, do verb) *run {
	o.Dir, o.Sets, o.Threads = p.dir, p.sets, 1
	w, err := build.Open(o)
	must(p, err)
	ctx, cancel := context.WithTimeout(context.Background(), never)
	r := &run{Workspace: w, t: p.TB, cancel: cancel, ended: make(chan struct{})}
	go func() {
		defer close(r.ended)
		r.err = do(w, ctx, r.add)
		if c, ok := o.Cluster.(interface{ Close() }); ok {
			c.Close()
		}
		r.err = cmp.Or(r.err, w.Close())
	}()
	p.Cleanup(func() {
		r.interrupt()
		if p.Failed() {
			p.Logf("a run ended with: %v", r.err)
		}
	})
	return r
}

// Whether a run leaves all its tracing to the workers.
const (
	remoteOnly = true
	localToo   = false
)

func (s *team) join() *Coordinator {
	c, err := join(s.access, s.params)
	must(s, err)
	<-c.settled
	return c
}

func (s *team) launch(p *checkout, remote bool, do verb) *run {
	return p.launch(build.Options{Cluster: s.join(), RemoteOnly: remote}, do)
}

func (s *team) bake(p *checkout, remote bool) *run {
	return s.launch(p, remote, (*build.Workspace).Bake)
}

// slowCluster holds up whatever this machine has traced, which leaves the other jobs to the workers.
type slowCluster struct {
	*Coordinator
	gate context.Context
}

func (c slowCluster) Share(ctx context.Context, id machine.ResultID, read func() []byte) error {
	<-c.gate.Done()
	return c.Coordinator.Share(ctx, id, read)
}

func (s *team) slowBake(p *checkout) (r *run, goOn func()) {
	gate, goOn := context.WithCancel(s.Context())
	return p.launch(build.Options{Cluster: slowCluster{s.join(), gate}}, (*build.Workspace).Bake), goOn
}

func (r *run) interrupt() {
	r.cancel()
	<-r.ended
}

func (r *run) succeeds() *run {
	r.t.Helper()
	<-r.ended
	if r.err != nil {
		r.t.Fatalf("%v; warnings: %v", r.err, eventsOf[build.Warning](r))
	}
	return r
}

func (r *run) failsWith(text string) {
	r.t.Helper()
	<-r.ended
	if r.err == nil || !strings.Contains(r.err.Error(), text) {
		r.t.Fatalf("got %v, want %q", r.err, text)
	}
}

func (r *run) warnedOnce(text string) {
	r.t.Helper()
	all := eventsOf[build.Warning](r)
	if len(slices.DeleteFunc(slices.Clone(all), func(w build.Warning) bool { return !strings.Contains(w.Message, text) })) != 1 {
		r.t.Errorf("the warnings are %q, and one should say %q", all, text)
	}
}

func eventsOf[T any](r *run) (events []T) {
	for _, e := range r.all() {
		if e, ok := e.(T); ok {
			events = append(events, e)
		}
	}
	return events
}

func awaitEvent[T any](r *run, nth int, matches func(T) bool) T {
	r.t.Helper()
	return r.await(r.t, nth, func(e build.Event) bool {
		one, ok := e.(T)
		return ok && (matches == nil || matches(one))
	}).(T)
}

// tracedBy counts the chunks that each machine traced. This machine has no name.
func (r *run) tracedBy() map[string]int {
	counts := map[string]int{}
	for _, e := range eventsOf[build.Baked](r) {
		counts[e.Machine]++
	}
	return counts
}
