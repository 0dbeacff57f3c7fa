package bake

import (
	"fmt"
	"math"
	"sync"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/filter"
	"kiln/bake/plan"
	"kiln/internal/base/pool"
	"kiln/scene"
	"kiln/scene/quality"
)

// tracedObject is what the filter stage found of one lightmapped object.
type tracedObject struct {
	atlas.Place
	filter.Stats
	design *atlas.Design
}

// bind gives the chunk its renderers, and measures what each object takes and what is wrong with it.
func (b *Baker) bind(t *pool.Task, job *plan.Job, raw *Raw, done *Finished) error {
	m := &done.Measures
	m.Objects, m.Problems = []quality.Usage{}, []quality.Problem{}
	own, traced := job.Own(), map[*plan.Object]tracedObject{}
	binder, furnished := b.newBinder(raw.Pages), furnishing(own)
	if err := binder.unwrapAll(t, job, raw.designs); err != nil {
		return err
	}
	vertexLight := map[*plan.Object][]scene.RGB{}
	var area, density, texelArea, worstNoise float64
	for _, o := range own {
		if i := len(traced); o.Lightmapped() {
			traced[o] = tracedObject{raw.places[i], raw.Objects[i], raw.designs[i]}
		}
		if i := len(vertexLight); o.VertexLit() {
			vertexLight[o] = raw.vertices[i]
		}
		at := traced[o]
		r, u, err := binder.renderer(t, o, o, &at)
		if err != nil {
			return err
		}
		r.VertexLight = vertexLight[o]
		done.Chunk.Renderers = append(done.Chunk.Renderers, r)
		if u == nil {
			continue
		}
		usage := usageOf(o, u, &at)
		m.Objects = append(m.Objects, usage)
		m.Problems = append(m.Problems, problemsOf(o, u, &at, raw.Floor, furnished)...)
		area += o.Area
		density += o.Area * usage.Density
		texelArea += at.Area
		m.Noise += at.Noise
		if at.Noise > worstNoise {
			worstNoise = at.Noise
			m.Noisiest = quality.Place{Object: usage.Object, Position: at.Noisiest.Wide().Add(job.Origin)}
		}
	}
	for _, d := range job.Duplicates {
		at := traced[d.Of]
		r, u, err := binder.renderer(t, d.Object, d.Of, &at)
		if err != nil {
			return err
		}
		if d.VertexLit() {
			r.VertexLight = vertexLight[d.Of]
		}
		done.Chunk.Renderers = append(done.Chunk.Renderers, r)
		if u != nil {
			usage := usageOf(d.Of, u, &at)
			usage.Object = identityOf(d.Object)
			usage.Texels, usage.Mapped, usage.Buried, usage.Charts = 0, 0, 0, 0 // it takes none of its own
			m.Objects = append(m.Objects, usage)
		}
	}
	m.Noise /= max(texelArea, 1e-9)
	m.Texels.Density = 1
	if area > 0 {
		m.Texels.Density = density / area
	}
	probes := rawCodec.Size(&Raw{probes: raw.probes})
	m.Memory.Bake = raw.memory + probes
	return nil
}

func identityOf(o *plan.Object) quality.Object {
	return quality.Object{Name: o.Name, File: o.File, ID: o.ID}
}

func placeOf(o *plan.Object) quality.Place {
	return quality.Place{Object: identityOf(o), Position: o.Bounds.Center()}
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

func usageOf(o *plan.Object, u *unwrapped, at *tracedObject) quality.Usage {
	// The layout was made for a rounded scale, which need not be quite the object's own.
	density := u.raster.Density * o.LayoutFit()
	backs := u.backs()
	return quality.Usage{
		Place:  placeOf(o),
		Texels: u.raster.Width * u.raster.Height, Mapped: at.Mapped, Buried: at.Buried, Charts: u.raster.Charts,
		Density: density, Noise: at.Noise / max(at.Area, 1e-9),
		Splits: len(u.mesh.Triangles) - backs - o.Triangles, Backs: backs,
	}
}

func problemsOf(
	o *plan.Object, u *unwrapped, at *tracedObject, floor float32, furnished func(*plan.Object) bool,
) (problems []quality.Problem) {
	report := func(kind quality.ProblemKind, format string, args ...any) {
		problems = append(problems, quality.Problem{
			Place: placeOf(o), Kind: kind, Detail: fmt.Sprintf(format, args...),
		})
	}
	// A room is built facing inward too, but it has light in it, or furniture.
	switch {
	case at.Light <= at.Area*float64(floor)/100 && facesInward(u.mesh) && !furnished(o):
		report(quality.InsideOut, "Its faces point inward, so it bakes black. "+
			"Flip its normals, or light it inside if it is a room.")
	case at.Mapped > 0 && at.Buried == at.Mapped:
		report(quality.WhollyBuried, `All of it is inside other geometry. `+
			`Delete it, or set receive = "nothing" to save its texels.`)
	}
	if u.raster.Replaced != "" {
		report(quality.ReplacedLayout, `Its TEXCOORD_1 was replaced: %s. Mend the layout, or set uv2 = "generate".`,
			u.raster.Replaced)
	}
	if u.raster.Shrunk {
		report(quality.LowDensity, "It has %.0f%% of its density, so that it fits a page. "+
			"Raise page_size, or let it be shared out among chunks.",
			100*u.raster.Density)
	}
	return problems
}

// facesInward reports whether a mesh is closed and encloses a negative volume.
func facesInward(mesh *scene.Mesh) bool {
	var opening mgl64.Vec3
	var area, volume float64
	for t := range mesh.Triangles {
		a, b, c := mesh.Corners(t)
		normal := b.Sub(a).Wide().Cross(c.Sub(a).Wide())
		opening = opening.Add(normal)
		area += normal.Len()
		volume += normal.Dot(a.Sub(mesh.Positions[0]).Wide())
	}
	return opening.Len() < 0.01*area && volume < -1e-6*area*math.Sqrt(area)
}

// measurePages adds what the finished pages hold and take.
func measurePages(pages []*scene.Page, m *quality.Measures) {
	var counts [scene.Buried + 1]int
	black := 0
	for _, page := range pages {
		black += page.BlackTexels()
		for _, c := range page.Coverage {
			counts[c]++
		}
	}
	m.Memory.GPU, m.Texels = gpuBytes(pages), quality.Texels{
		Mapped: counts[scene.Mapped] + counts[scene.Buried], Buried: counts[scene.Buried],
		Padding: counts[scene.Padding], Empty: counts[scene.Empty], Black: black, Density: m.Texels.Density,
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
