package bake_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/base/pool"
	"kiln/scene"
	"kiln/scene/quality"
)

// This file builds a small world in code, bakes it, and reads its light as an engine would.

// memoryStore is a bake.Store that touches no file.
type memoryStore struct {
	meshes, bitmaps, results sync.Map
	flavor                   string
}

func load[T any](from *sync.Map, key scene.Hash) (value T, err error) {
	found, ok := from.Load(key)
	if !ok {
		return value, fmt.Errorf("nothing is kept under %v", key)
	}
	return found.(T), nil
}

func (s *memoryStore) KeepMesh(key scene.Hash, mesh *scene.Mesh)          { s.meshes.Store(key, mesh) }
func (s *memoryStore) Remember(_ *pool.Task, key scene.Hash, data []byte) { s.results.Store(key, data) }

func (s *memoryStore) Mesh(key scene.Hash) (*scene.Mesh, error) {
	return load[*scene.Mesh](&s.meshes, key)
}

func (s *memoryStore) Texture(key scene.Hash) (*scene.Bitmap, error) {
	return load[*scene.Bitmap](&s.bitmaps, key)
}

func (s *memoryStore) Recall(key scene.Hash) []byte {
	data, _ := load[[]byte](&s.results, key)
	return data
}

func (s *memoryStore) Denoise(context.Context, *scene.Picture) (*scene.Picture, error) {
	return nil, errors.New("there is no outside denoiser here")
}

func (s *memoryStore) Flavor(string) string { return s.flavor }

// world is a scene with its settings. A new one is dark, and has no bounces and no denoiser.
type world struct {
	config.Bake
	things  []*thing
	lights  []scene.Light
	markers []scene.Marker
	cameras []scene.Camera
	sky     scene.Sky
	threads int
	warm    bool // whether a bake may use the results of the last
	store   memoryStore
}

// thing is an object with its options.
type thing struct {
	scene.Object
	scene.Options
}

func newWorld() *world {
	return &world{threads: 2, Bake: config.Bake{
		Scale:    1,
		Chunks:   config.Chunks{Size: 32, ContextRings: 1, GuardBand: 2, FarField: true, LightCutoff: 0.02},
		Lightmap: config.Lightmap{TexelsPerMeter: 4, PageSize: 1024, Padding: 2, Stitch: true},
		Trace:    config.Trace{Samples: 32, Denoise: config.DenoiseOff},
	}}
}

// add places a mesh with a one-sided material of albedo 0.5.
func (w *world) add(name string, mesh *scene.Mesh) *thing {
	o := scene.Object{Name: name, File: "world.glb", Mesh: mesh, Materials: []*scene.Material{scene.DefaultMaterial()}, Transform: mgl64.Ident4()}
	w.things = append(w.things, &thing{o, scene.DefaultOptions()})
	return w.things[len(w.things)-1]
}

// prop places a mesh that gets no lightmap.
func (w *world) prop(name string, mesh *scene.Mesh) *thing {
	t := w.add(name, mesh)
	t.Receive = scene.ReceiveNothing
	return t
}

func (t *thing) material() *scene.Material { return t.Materials[0] }

// shine adds a white light, and returns it for changes until the next is added.
func (w *world) shine(kind scene.LightType, at, direction vec, intensity float32) *scene.Light {
	l := scene.Light{
		Name: fmt.Sprint("light ", len(w.lights)), Type: kind, Position: at, Direction: scene.Narrow(direction).Unit(),
		Color: scene.Grey(1), Intensity: intensity, Indirect: 1, OuterCone: math.Pi / 4,
	}
	if kind == scene.Area {
		l.Size = scene.Vec2{X: 1, Y: 1}
		_, l.Up = l.Direction.Basis()
	}
	w.lights = append(w.lights, l)
	return &w.lights[len(w.lights)-1]
}

// sun adds a sun that gives 1 to a surface that faces it.
func (w *world) sun(direction vec) *scene.Light {
	return w.shine(scene.Directional, vec{}, direction, math.Pi)
}

// texture paints an image pixel by pixel, in sRGB with alpha.
func (w *world) texture(width, height int, pixel func(x, y int) [4]uint8) *scene.Texture {
	bitmap := &scene.Bitmap{Width: width, Height: height}
	for i := range width * height {
		rgba := pixel(i%width, i/width)
		bitmap.Pix = append(bitmap.Pix, rgba[:]...)
	}
	key := scene.HashOf(bitmap.Pix)
	w.store.bitmaps.Store(key, bitmap)
	return &scene.Texture{Image: key, Scale: scene.Vec2{X: 1, Y: 1}}
}

// baked is a world's jobs and, in the same order, their results.
type baked struct {
	t        testing.TB
	baker    *bake.Baker
	warnings []scene.Warning
	jobs     []*plan.Job
	raws     []*bake.Raw
	chunks   []*bake.Finished
	rays     float64
}

// plan returns the world's jobs, with nothing traced.
func (w *world) plan(t testing.TB) (*baked, error) {
	if !w.warm {
		w.store.results.Clear()
	}
	b := &baked{t: t, baker: bake.New(&w.store, w.threads, 64<<20)}
	t.Cleanup(b.baker.Close)
	var objects []scene.Object
	var options []scene.Options
	for _, thing := range w.things {
		objects, options = append(objects, thing.Object), append(options, thing.Options)
	}
	prepared, warnings, err := b.baker.Prepare(t.Context(), &w.Bake, objects, options)
	if err != nil {
		return nil, err
	}
	lights, more := plan.AssignChannels(&w.Bake, w.lights)
	b.warnings = append(warnings, more...)
	b.jobs, err = plan.Plan(context.Background(), plan.NewStates(&w.Bake, plan.Space{Objects: prepared, Lights: lights, Markers: w.markers, Cameras: w.cameras, Sky: plan.NewSky(w.sky)}))
	return b, err
}

// bake takes the world through every step. Raw results go by way of their bytes, as in a cache.
func (w *world) bake(t testing.TB) *baked {
	t.Helper()
	b, err := w.plan(t)
	must(t, err)
	return b.trace()
}

// trace takes planned jobs through the rest.
func (b *baked) trace() *baked {
	t := b.t
	t.Helper()
	for _, job := range b.jobs {
		var meter bake.Meter
		raw, err := b.baker.Trace(t.Context(), job, &meter)
		must(t, err)
		_, _, rays := meter.Read()
		b.rays += float64(rays)
		data, err := raw.MarshalBinary()
		must(t, err)
		raw = &bake.Raw{}
		must(t, raw.UnmarshalBinary(data))
		b.raws = append(b.raws, raw)
	}
	for i, job := range b.jobs {
		var neighbours []bake.Neighbour
		for _, k := range b.neighbours(job) {
			neighbours = append(neighbours, bake.Neighbour{Job: b.jobs[k], Raw: b.raws[k]})
		}
		done, err := b.baker.Finish(t.Context(), job, b.raws[i], neighbours)
		must(t, err)
		b.chunks = append(b.chunks, done)
	}
	for i, done := range b.chunks {
		var borders [][]byte
		for _, k := range b.neighbours(b.jobs[i]) {
			borders = append(borders, b.chunks[k].Border)
		}
		must(t, bake.MeasureBorder(done.Border, borders, &done.Measures))
	}
	return b
}

func (b *baked) neighbours(job *plan.Job) (indices []int) {
	for i, other := range b.jobs {
		if slices.Contains(job.Neighbours, other.ID) {
			indices = append(indices, i)
		}
	}
	return indices
}

// locate returns the page, and the place on it in texels, of the named object's surface at a point.
func (b *baked) locate(name string, p vec) (page *scene.Page, at scene.Vec2) {
	b.t.Helper()
	nearest := 0.01
	for _, done := range b.chunks {
		for _, r := range done.Chunk.Renderers {
			if r.Name != name || r.Page < 0 {
				continue
			}
			for _, corners := range r.Mesh.Triangles {
				var placed [3]vec
				for k, v := range corners {
					placed[k] = r.Mesh.Positions[v].Transformed(&r.Transform)
				}
				if weights, gap := project(placed, p); gap < nearest {
					var uv scene.Vec2
					for k, v := range corners {
						uv = uv.Add(r.Mesh.Lightmap[v].Scale(float32(weights[k])))
					}
					nearest, page = gap, done.Chunk.Pages[r.Page]
					at.X = (uv.X*r.ScaleOffset[0] + r.ScaleOffset[2]) * float32(page.Width)
					at.Y = (uv.Y*r.ScaleOffset[1] + r.ScaleOffset[3]) * float32(page.Height)
				}
			}
		}
	}
	if page == nil {
		b.t.Fatalf("%q has no lightmap at %v", name, p)
	}
	return page, at
}

// project returns the barycentric weights of a point of a triangle near p, and how far that is from p.
func project(corners [3]vec, p vec) (weights vec, gap float64) {
	normal := corners[1].Sub(corners[0]).Cross(corners[2].Sub(corners[0]))
	for k := range weights {
		weights[k] = max(corners[(k+1)%3].Sub(p).Cross(corners[(k+2)%3].Sub(p)).Dot(normal), 0)
	}
	weights = weights.Mul(1 / (weights[0] + weights[1] + weights[2]))
	return weights, mgl64.Mat3FromCols(corners[0], corners[1], corners[2]).Mul3x1(weights).Sub(p).Len()
}

// color returns the named object's lightmap at a point.
func (b *baked) color(name string, p vec) scene.RGB {
	b.t.Helper()
	page, at := b.locate(name, p)
	return page.Bilinear(at)
}

// light returns the luminance of color.
func (b *baked) light(name string, p vec) float64 {
	b.t.Helper()
	return float64(b.color(name, p).Luminance())
}

// along returns the light at count even steps from one point to another, both included.
func (b *baked) along(name string, from, to vec, count int) (values []float64) {
	b.t.Helper()
	for i := range count {
		values = append(values, b.light(name, from.Add(to.Sub(from).Mul(float64(i)/float64(count-1)))))
	}
	return values
}

// texels returns the luminance of every lit texel.
func (b *baked) texels() (values []float64) {
	for _, done := range b.chunks {
		for _, page := range done.Chunk.Pages {
			for i, coverage := range page.Coverage {
				if coverage == scene.Mapped {
					values = append(values, float64(page.Pix[i].Luminance()))
				}
			}
		}
	}
	return values
}

// problems returns the names of the objects that have a kind of problem, sorted.
func (b *baked) problems(kind quality.ProblemKind) (names []string) {
	for _, done := range b.chunks {
		for _, p := range done.Measures.Problems {
			if p.Kind == kind {
				names = append(names, p.Object.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// usage returns what the named object takes.
func (b *baked) usage(name string) quality.Usage {
	b.t.Helper()
	for _, done := range b.chunks {
		for _, u := range done.Measures.Objects {
			if u.Object.Name == name {
				return u
			}
		}
	}
	b.t.Fatalf("%q has no lightmap", name)
	return quality.Usage{}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// near checks that got is within a tolerance of want.
func near(t testing.TB, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %.5g, want %.5g ± %.2g", what, got, want, tolerance)
	}
}

// allNear checks that every value is within a tolerance of want.
func allNear(t testing.TB, what string, values []float64, want, tolerance float64) {
	t.Helper()
	if low, high := slices.Min(values), slices.Max(values); !(want-low <= tolerance && high-want <= tolerance) {
		t.Errorf("%s runs from %.5g to %.5g, want %.5g ± %.2g", what, low, high, want, tolerance)
	}
}

func mean(values []float64) (sum float64) {
	for _, v := range values {
		sum += v / float64(len(values))
	}
	return sum
}

// relativeError returns the root mean square error, as a share of each true value plus a tenth of their mean.
func relativeError(values, truth []float64) (sum float64) {
	dark := mean(truth) / 10
	for i, v := range values {
		off := (v - truth[i]) / (truth[i] + dark)
		sum += off * off / float64(len(values))
	}
	return math.Sqrt(sum)
}
