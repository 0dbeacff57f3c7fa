package bake

import (
	"fmt"
	"math"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/plan"
	"kiln/internal/base/pool"
	"kiln/scene"
	"kiln/scene/quality"
)

// bind gives the chunk its renderers, and measures what each object takes and what is wrong with it.
func (b *Baker) bind(job *plan.Job, raw *Raw, done *Finished) error {
	m := &done.Measures
	m.Objects, m.Problems = []quality.Usage{}, []quality.Problem{}
	own, placed := job.Own(), raw.objects
	binder := &binder{
		Baker: b, pages: raw.pages,
		plain: map[scene.Hash]*scene.Mesh{}, unwrapped: map[scene.Hash]*unwrapped{}, origins: map[scene.Hash]*scene.Origin{},
	}
	places, furnished := map[*plan.Object]*rawObject{}, furnishing(own)
	var area, density, surface, worstNoise float64
	for _, o := range own {
		var at *rawObject
		if o.Lightmapped() {
			at, placed = &placed[0], placed[1:]
			places[o] = at
		}
		r, u, err := binder.renderer(o, o, at)
		if err != nil {
			return err
		}
		done.Chunk.Renderers = append(done.Chunk.Renderers, r)
		if u == nil {
			continue
		}
		usage := usageOf(o, u, at)
		m.Objects, m.Problems = append(m.Objects, usage), append(m.Problems, problemsOf(o, u, at, &usage, raw.floor, furnished)...)
		area, density, surface, m.Noise = area+o.Area, density+o.Area*usage.Density, surface+at.Surface, m.Noise+at.Noise
		if at.Noise > worstNoise {
			worstNoise, m.Noisiest = at.Noise, quality.Place{Object: usage.Object, Position: at.Noisiest.Wide().Add(job.Origin)}
		}
	}
	for _, d := range job.Duplicates {
		r, u, err := binder.renderer(d.Object, d.Of, places[d.Of])
		if err != nil {
			return err
		}
		done.Chunk.Renderers = append(done.Chunk.Renderers, r)
		if u != nil {
			usage := usageOf(d.Of, u, places[d.Of])
			usage.Object = identityOf(d.Object)
			usage.Texels, usage.Mapped, usage.Buried, usage.Charts = 0, 0, 0, 0 // it takes none of its own
			m.Objects = append(m.Objects, usage)
		}
	}
	m.Texels, m.Noise = countTexels(done.Chunk.Pages), m.Noise/max(surface, 1e-9)
	m.Texels.Density = 1
	if area > 0 {
		m.Texels.Density = density / area
	}
	m.Memory = quality.Memory{Bake: raw.memory, GPU: gpuBytes(done.Chunk.Pages)}
	return nil
}

// binder makes a chunk's renderers. It keeps what they share, since the baker's own cache may drop a
// mesh between two of its instances.
type binder struct {
	*Baker
	pages     []*scene.Page
	plain     map[scene.Hash]*scene.Mesh
	unwrapped map[scene.Hash]*unwrapped
	origins   map[scene.Hash]*scene.Origin
}

// renderer gives an object the layout and the rectangle of one that was traced. The layout is nil if it
// is not lightmapped.
func (b *binder) renderer(o, traced *plan.Object, at *rawObject) (r scene.Renderer, u *unwrapped, err error) {
	r = scene.Renderer{
		Object: scene.Object{
			ID: o.ID, Name: o.Name, File: o.File, Materials: o.Materials, Transform: o.Transform, Extras: o.Extras,
		},
		Receive: o.Options.Receive, LOD: o.Options.LODLevel, Shadowless: !o.Options.CastShadows, Page: -1,
	}
	if !o.Lightmapped() {
		err = keep(b.plain, o.Mesh, b.withoutLayout)
		r.Mesh = b.plain[o.Mesh]
		return r, nil, err
	}
	layout := traced.LayoutKey()
	if err := keep(b.unwrapped, layout, func(scene.Hash) (*unwrapped, error) { return b.unwrap(traced) }); err != nil {
		return r, nil, err
	}
	u = b.unwrapped[layout]
	source := plan.NewDigest(o.Origin.Fingerprint).Hashes(layout, o.Origin.Key).Sum()
	if err := keep(b.origins, source, func(scene.Hash) (*scene.Origin, error) { return b.originOf(o, u) }); err != nil {
		return r, nil, err
	}
	width, height := float32(b.pages[at.Page].Width), float32(b.pages[at.Page].Height)
	r.Mesh, r.Origin, r.Page = u.mesh, b.origins[source], int(at.Page)
	r.ScaleOffset = [4]float32{
		float32(u.raster.Width) / width, float32(u.raster.Height) / height, float32(at.X) / width, float32(at.Y) / height,
	}
	return r, u, nil
}

// furnishing returns a test of whether one of some objects holds another.
func furnishing(objects []*plan.Object) func(*plan.Object) bool {
	index := sync.OnceValue(func() *plan.Index { return plan.NewIndex(objects) })
	return func(o *plan.Object) bool {
		return index().Any(o.Bounds, func(i int) bool {
			return objects[i] != o && objects[i].Bounds.Union(o.Bounds) == o.Bounds
		})
	}
}

func keep[T any](kept map[scene.Hash]*T, key scene.Hash, get func(scene.Hash) (*T, error)) (err error) {
	if kept[key] == nil {
		kept[key], err = get(key)
	}
	return err
}

// withoutLayout returns a mesh whose lightmap coordinates are all zero, so that every exported mesh
// has the same attributes.
func (b *Baker) withoutLayout(key scene.Hash) (*scene.Mesh, error) {
	source, err := b.store.Mesh(key)
	if err != nil {
		return nil, err
	}
	mesh := *source
	mesh.Lightmap = make([]scene.Vec2, len(mesh.Positions))
	return &mesh, nil
}

func usageOf(o *plan.Object, u *unwrapped, at *rawObject) quality.Usage {
	// The layout was made for a rounded scale, which need not be quite the object's own.
	density := u.raster.Density * o.LayoutFit()
	return quality.Usage{
		Place:  quality.Place{Object: identityOf(o), Position: o.Bounds.Center()},
		Texels: u.raster.Width * u.raster.Height, Mapped: int(at.Mapped), Buried: int(at.Buried), Charts: u.raster.Charts,
		Density: density, Noise: at.Noise / max(at.Surface, 1e-9),
	}
}

func problemsOf(
	o *plan.Object, u *unwrapped, at *rawObject, usage *quality.Usage, floor float32, furnished func(*plan.Object) bool,
) (problems []quality.Problem) {
	report := func(kind quality.ProblemKind, format string, args ...any) {
		problems = append(problems, quality.Problem{Place: usage.Place, Kind: kind, Detail: fmt.Sprintf(format, args...)})
	}
	// A room is built facing inward too, but it has light in it, or furniture.
	switch {
	case at.Wraps != 0:
		report(quality.InsideOut, "It is a tight shell that faces inward, as an outline is, and keeps light from what it wraps. "+
			`Set cast_shadows = false, bounce = false and receive = "nothing" for it.`)
	case at.Light <= at.Surface*float64(floor)/100 && facesInward(u.mesh) && !furnished(o):
		report(quality.InsideOut, "Its faces point inward, so it bakes black. Flip its normals, or light it inside if it is a room.")
	case at.Mapped > 0 && at.Buried == at.Mapped:
		report(quality.WhollyBuried, `All of it is inside other geometry. Delete it, or set receive = "nothing" to save its texels.`)
	}
	if u.raster.Replaced != "" {
		report(quality.ReplacedLayout, `Its TEXCOORD_1 was replaced: %s. Mend the layout, or set uv2 = "generate".`, u.raster.Replaced)
	}
	if u.raster.Shrunk {
		report(quality.LowDensity, "It has %.0f%% of its density, so that it fits a page. Raise page_size, or let it be shared out among chunks.",
			100*u.raster.Density)
	}
	return problems
}

// findShells notes the chunk's own objects that are wrapped tightly round others.
func (j *tracing) findShells() error {
	j.task.For(j.own, 16, func(t *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			if j.tracers[t.Worker()].IsOutlineShell(j.targets[i].Instance) {
				j.raw.objects[i].Wraps = 1
			}
		}
	})
	return nil
}

// facesInward reports whether a mesh is closed and encloses a negative volume.
func facesInward(mesh *scene.Mesh) bool {
	var opening mgl64.Vec3
	var area, volume float64
	for t := range mesh.Triangles {
		a, b, c := mesh.Corners(t)
		normal := b.Sub(a).Wide().Cross(c.Sub(a).Wide())
		opening, area, volume = opening.Add(normal), area+normal.Len(), volume+normal.Dot(a.Sub(mesh.Positions[0]).Wide())
	}
	return opening.Len() < 0.01*area && volume < -1e-6*area*math.Sqrt(area)
}

func countTexels(pages []*scene.Page) quality.Texels {
	var counts [scene.Buried + 1]int
	for _, page := range pages {
		for _, c := range page.Coverage {
			counts[c]++
		}
	}
	return quality.Texels{
		Mapped: counts[scene.Mapped] + counts[scene.Buried], Buried: counts[scene.Buried], Padding: counts[scene.Padding], Empty: counts[scene.Empty],
	}
}

// gpuBytes returns the size of the pages and their maps as RGBA, with all their mips.
func gpuBytes(pages []*scene.Page) (bytes int64) {
	for _, page := range pages {
		texelBytes := page.TexelBytes()
		for w, h := page.Width, page.Height; w+h > 0; w, h = w/2, h/2 {
			bytes += int64(texelBytes * max(w, 1) * max(h, 1))
		}
	}
	return bytes
}
