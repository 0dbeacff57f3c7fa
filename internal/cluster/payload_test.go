package cluster

import (
	"context"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/formats/gltf"
	"kiln/internal/build"
	"kiln/internal/build/machine"
	"kiln/internal/project/assets"
	"kiln/scene"
)

func TestEveryFieldOfAPayloadCanTravel(t *testing.T) {
	_, job := payloads.Marshal(new(payload))
	_, sky := skies.Marshal(new(scene.Sky))
	must(t, errors.Join(job, sky))
}

const everything = `
[lightmap]
texels_per_meter = 1
page_size = 64
[trace]
samples = 4
bounces = 1
noise = 0.1
[sky]
model = "daylight"
rotation = 30
sun = "mixed"
group = "day"
[chunks]
size = 8
[maps]
direction = true
ao = true
sky_occlusion = true
[probes]
spacing = 8
volume_spacing = 8
points = [[1, 1, 1]]
[reflections]
size = 8
[[reflection]]
position = [1, 2, 1]
[[light]]
type = "spot"
position = [8, 3, 4]
direction = [0, -1, 0]
intensity = 20
group = "lamps"
ies = "lamp.ies"
cookie = "paint.png"
[[light]]
type = "area"
shape = "tube"
position = [4, 3, 4]
[[material]]
name = "*"
object = "Crate_LOD0"
translucency = 0.5
[[prefab]]
name = "crate"
surrounding = "ground"
sky_color = [1, 0, 0]
[[place]]
prefab = "crate"
position = [6, 0, 1]
[[prefab]]
name = "leaning"
surrounding = "world"
[[place]]
prefab = "leaning"
position = [3, 1, 5]
rotation = [20, 30, 0]
scale = [-1, 2, 1]
`

// newFullCheckout has something of every kind that a job can hold.
func newFullCheckout(t testing.TB) *checkout {
	p := newCheckout(t)
	glow, glass := *p.objects[1].Materials[0], *p.objects[1].Materials[0]
	glow.Emission, glow.EmissionTexture, glass.BaseColor.A, glass.AlphaMode = scene.Grey(5), glow.BaseTexture, 0.5, scene.AlphaBlend
	p.objects[1].Materials, p.objects[3].Materials = []*scene.Material{&glow}, []*scene.Material{&glass}
	p.objects[3].Extras = map[string]any{"kiln": map[string]any{"receive": "probes"}}
	p.objects[5].Name = "Crate_LOD0"
	p.objects = append(p.objects, p.objects[5])
	p.objects[len(p.objects)-1].Name = "Crate_LOD1"
	p.objects[7].Transform = mgl64.Translate3D(30, 0, 3).Mul4(mgl64.Scale3D(-1, 6, 1))
	p.save()
	crate := scene.Object{Name: "Crate", Mesh: p.objects[1].Mesh, Materials: p.objects[0].Materials, Transform: mgl64.Ident4()}
	must(t, os.Mkdir(filepath.Join(p.dir, "prefabs"), 0o777))
	for _, name := range []string{"prefabs/crate.glb", "prefabs/leaning.glb"} {
		p.write(name, sure(gltf.Encode(&scene.Scene{Objects: []scene.Object{crate}}, nil)))
	}
	p.write("kiln.toml", []byte(everything))
	p.write("lamp.ies", []byte("TILT=NONE\n1 -1 1 2 1 1 2 0 0 0 1 1 0\n0 90\n0\n9 1\n"))
	return p
}

func TestEveryKindOfJobGivesTheSameBytesOnAWorker(t *testing.T) {
	t.Parallel()
	s, p := newTeam(t, embedded, longLease), newFullCheckout(t)
	w := s.worker(role{})
	s.bake(p, remoteOnly).succeeds()
	p.isRight()
	w.stop()
	if len(w.notes(Refused)) > 0 || len(w.notes(Traced)) != chunks+2 {
		t.Errorf("it should trace each chunk and prefab at the first try: %q", w.all())
	}
}

// intercept is a cluster that keeps the request for one chunk, with all that it names, and then fails.
type intercept struct {
	build.Cluster
	chunk  string
	job    *plan.Job
	assets sync.Map
}

func (*intercept) Candidates(context.Context, *plan.Job) []machine.ResultID { return nil }
func (*intercept) Fetch(context.Context, *plan.Job) (none build.Delivery)   { return none }
func (*intercept) Machines() (none build.Machines)                          { return none }

func (c *intercept) Trace(ctx context.Context, job *plan.Job, store *assets.Store) (none build.Delivery, err error) {
	if job.ID != c.chunk {
		<-ctx.Done()
		return none, ctx.Err()
	}
	c.job = job
	for _, key := range slices.Concat(assets.OfJob(job)) {
		data, _ := store.Encoded(key)
		c.assets.Store(key, data)
	}
	return none, errors.New("intercepted")
}

func interceptJob(p *checkout) *intercept {
	c := &intercept{chunk: "1_0"}
	p.launch(build.Options{Cluster: c, RemoteOnly: true}, (*build.Workspace).Bake).failsWith("intercepted")
	return c
}

// openAndTrace returns a sound payload, and what does with any payload all that a worker does.
func openAndTrace(t testing.TB) (sound []byte, try func([]byte) error) {
	c := interceptJob(newFullCheckout(t))
	sky := sure(skies.Marshal(&c.job.Sky.Sky))
	c.assets.Store(c.job.Sky.Key, sky)
	o := WorkerOptions{Access: Access{URL: "127.0.0.1"}, CacheDir: t.TempDir(), Threads: 1, Memory: 512 << 20}
	w := sure(newWorker(t.Context(), o, defaultParams)) // it is not run, so it never connects
	w.fetchAsset = func(key scene.Hash, check func([]byte) error) ([]byte, error) {
		if data, ok := c.assets.Load(key); ok {
			return data.([]byte), check(data.([]byte))
		}
		return nil, errAbsent
	}
	w.machine.Close()
	w.machine = machine.Open(w.machine.Budget, w.machine.Cache, w.machine.Cache, w.fetchAsset)
	t.Cleanup(w.machine.Close)
	return sure(payloads.Marshal(&payload{Job: c.job, Sky: c.job.Sky.Key})), func(data []byte) error {
		job, err := w.decodePayload(data, c.job.Key, c.job.Settings.Trace.Denoise)
		if err == nil {
			_, err = w.traceJob(context.Background(), job, new(bake.Meter))
		}
		return err
	}
}

func TestAnAlteredPayloadIsRefusedOrTracedWithoutPanic(t *testing.T) {
	sound, try := openAndTrace(t)
	must(t, try(sound))
	random, refusals := rand.New(rand.NewPCG(1, 1)), 0
	const tries = 60
	for range tries {
		data, at := slices.Clone(sound), random.IntN(len(sound))
		data[at] ^= 1 << random.IntN(8)
		if err := try(data); err != nil {
			refusals++
			if strings.Contains(err.Error(), "panic") {
				t.Errorf("byte %d: %v", at, err)
			}
		}
	}
	if refusals < tries/4 {
		t.Errorf("only %d of %d were refused", refusals, tries)
	}
}

func FuzzPayload(f *testing.F) {
	sound, try := openAndTrace(f)
	f.Add(sound)
	f.Fuzz(func(t *testing.T, data []byte) {
		if err := try(data); err != nil && strings.Contains(err.Error(), "panic") {
			t.Error(err)
		}
	})
}

func FuzzMessage(f *testing.F) {
	f.Add(sure(skies.Marshal(&scene.Sky{Color: scene.Grey(1), Image: &scene.Picture{Width: 2, Height: 1, Pix: []scene.RGB{{R: 9}, {}}}})))
	f.Add(encode(workerStatus{Machine: build.Machine{ID: "a", Jobs: make([]build.MachineJob, 1)}}))
	f.Add(encode(ticket{Chunk: "0_0", Avoid: []string{"a"}}))
	f.Fuzz(func(t *testing.T, data []byte) {
		_, _ = decodeSky(scene.Hash{}, data)
		_, _ = decode[ticket](data)
		newRoster(defaultParams).onStatus(data)
	})
}

func TestAWorkerOutlivesBadJobs(t *testing.T) {
	t.Parallel()
	s, p := newTeam(t, embedded, longLease), newCheckout(t)
	w, own, sound := s.worker(role{}), s.session(), interceptJob(p).job
	put := func(data []byte) scene.Hash {
		key := scene.HashOf(data)
		sure(own.inputs.offer(t.Context(), s.name(key), func() ([]byte, error) { return data, nil }))
		return key
	}
	sky := sound.Sky.Key
	sure(own.inputs.offer(t.Context(), s.name(sky), func() ([]byte, error) { return skies.Marshal(&sound.Sky.Sky) }))
	altered := func(change func(*plan.Job)) scene.Hash {
		p := sure(payloads.Unmarshal(sure(payloads.Marshal(&payload{Job: sound, Sky: sky}))))
		change(p.Job)
		return put(sure(payloads.Marshal(p)))
	}
	sure(own.js.Publish(t.Context(), s.subject(ticketSubject, sound.Key), []byte("not a ticket")))
	w.says("is not a job")
	for want, payload := range map[string]scene.Hash{
		"not on the server":           {1},
		"damaged or cut short":        put([]byte("not a payload")),
		"holds no job":                put(sure(payloads.Marshal(new(payload)))),
		"not the job on its ticket":   altered(func(j *plan.Job) { j.Key[0]++ }),
		"does not match its hash":     altered(func(j *plan.Job) { j.Settings.Trace.Samples++ }),
		"page_size must be":           altered(func(j *plan.Job) { j.Settings.Lightmap.PageSize = 1 << 40 }),
		"incomplete object":           altered(func(j *plan.Job) { j.Members[0].Object = nil }),
		"raise the worker's --memory": altered(func(j *plan.Job) { j.Members[0].Triangles = 1 << 40 }),
	} {
		for s.tickets() > 0 {
			pause(t.Context(), s.heartbeat)
		}
		bad := ticket{Payload: payload, Denoiser: sound.Settings.Trace.Denoise}
		must(t, own.enqueue(t.Context(), s.subject(ticketSubject, sound.Key), bad))
		w.await(t, 1, func(line string) bool {
			return noteIn(line).Event == Refused && strings.Contains(noteIn(line).Message, want)
		})
	}
	s.bake(p, remoteOnly).succeeds()
	p.isRight()
}
