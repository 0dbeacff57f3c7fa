package bake

import (
	"cmp"
	"math"
	"slices"

	"kiln/bake/internal/atlas"
	"kiln/bake/internal/preview"
	"kiln/bake/plan"
	"kiln/internal/base/pool"
	"kiln/probe"
	"kiln/scene"
)

// Canvas is a chunk that live light is painted on: its last converged light, with the preview that lies over it.
// One goroutine uses it at a time.
type Canvas struct {
	base  *scene.Chunk
	pages []*preview.Page
	kept  []placed      // the converged chunk's renderers
	plain []*scene.Page // the pages before they were magnified, which their reader keeps

	firstPainted *plan.State // nil while it shows the converged light

	// What follows is as of the last state that the canvas was arranged for.
	to      *plan.State
	shown   []placed
	added   []*preview.Page // of the objects that have no converged light
	probes  *probe.Set
	volume  *probe.Volume
	changed bool // whether anything but a page has, since Take
}

// placed is a renderer on a canvas.
type placed struct {
	scene.Renderer
	original int              // its index in the converged chunk, or −1
	objects  [2]*plan.Object  // that it is before and after the edit; nil where there is none
	surface  *preview.Surface // nil if it has no texels of its own
	lit      bool             // whether a step has lit it, which for one with no converged light is enough

	convergedLight []scene.RGB // of its vertices, if it is lit at those
}

// NewCanvas returns the canvas of a chunk that was baked in some state. For one with no light to start from, the state
// is nil and the chunk has only its ID. A canvas that is near the focus has room for sharp shadows anywhere.
func NewCanvas(base *scene.Chunk, from *plan.State, near bool) *Canvas {
	c := &Canvas{}
	for i, r := range base.Renderers {
		c.kept = append(c.kept, placed{Renderer: r, original: i, convergedLight: r.VertexLight})
	}
	if from != nil {
		texelSizes := slices.Repeat([]float32{math.MaxFloat32}, len(c.kept))
		match(c.kept, from.Owned()[base.ID], func(p *placed, o *plan.Object) bool {
			p.objects[0], texelSizes[p.original] = o, float32(1/o.Density)
			return true
		})
		if near {
			if magnified := preview.Magnify(base, texelSizes); magnified != base {
				c.plain, base = base.Pages, magnified
			}
		}
	}
	c.base = base
	for _, page := range base.Pages {
		c.pages = append(c.pages, &preview.Page{Base: page, Shown: page.Clone()})
	}
	type rectangle struct {
		page int
		at   [4]float32
	}
	taken := map[rectangle]bool{} // objects that coincide share their texels
	for i, r := range base.Renderers {
		c.kept[i].Renderer = r
		c.kept[i].VertexLight = slices.Clone(r.VertexLight)
		if at := (rectangle{r.Page, r.ScaleOffset}); r.Page >= 0 && !taken[at] {
			c.kept[i].surface, taken[at] = preview.NewSurface(&r, c.pages[r.Page]), true
		}
	}
	if base.Probes != nil {
		c.probes = &probe.Set{Probes: slices.Clone(base.Probes.Probes), Tetrahedra: base.Probes.Tetrahedra}
	}
	if base.Volume != nil {
		c.volume = new(*base.Volume)
		c.volume.Probes = slices.Clone(base.Volume.Probes)
	}
	return c
}

// match offers each renderer the objects that have its ID, until it takes one. It returns those that none took.
func match(renderers []placed, objects []*plan.Object, take func(*placed, *plan.Object) bool) []*plan.Object {
	byID := map[[2]string][]*plan.Object{}
	for _, o := range objects {
		byID[[2]string{o.File, o.ID}] = append(byID[[2]string{o.File, o.ID}], o)
	}
	taken := map[*plan.Object]bool{}
	for i := range renderers {
		p := &renderers[i]
		for _, o := range byID[[2]string{p.File, p.ID}] {
			if !taken[o] && take(p, o) {
				taken[o] = true
				break
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(objects), func(o *plan.Object) bool { return taken[o] })
}

// Bytes returns about how much memory the canvas holds.
func (c *Canvas) Bytes() (bytes int64) {
	for _, page := range slices.Concat(c.plain, c.base.Pages, c.base.Pages) { // as converged, and as shown
		bytes += int64(len(page.Pix)) * int64(13+16*len(page.Maps))
	}
	meshes := map[*scene.Mesh]bool{}
	for _, p := range c.kept {
		if p.surface != nil {
			bytes += p.surface.Bytes()
		}
		bytes += 2 * scene.SizeOf(p.VertexLight)
		if !meshes[p.Mesh] {
			bytes, meshes[p.Mesh] = bytes+p.Mesh.Bytes(), true
		}
	}
	return bytes
}

// arrange puts the objects of a state on the canvas. One that has only moved keeps its charts and its light, and a new
// one gets a plain layout on a page of its own.
func (b *Baker) arrange(t *pool.Task, c *Canvas, to *plan.State) error {
	if c.to == to {
		return nil
	}
	shown := slices.Clone(c.kept)
	fresh := match(shown, to.Owned()[c.base.ID], func(p *placed, o *plan.Object) bool {
		was := p.objects[0]
		if was == nil || was.Mesh != o.Mesh || was.Options.Receive != o.Options.Receive {
			return false
		}
		p.objects[1] = o
		return true
	})
	// A renderer that stands for no object, as a sky dome's does, stays.
	shown = slices.DeleteFunc(shown, func(p placed) bool { return p.objects[0] != nil && p.objects[1] == nil })
	for i := range shown {
		shown[i].follow()
	}
	added, pages, err := b.addObjects(t, to, fresh, len(c.pages))
	if err != nil {
		return err
	}
	shown = append(shown, added...)
	earlier := c.shown
	if c.to == nil {
		earlier = c.kept
	}
	c.changed = c.changed || !slices.EqualFunc(earlier, shown, func(a, b placed) bool {
		return a.original == b.original && a.Transform == b.Transform && slices.Equal(a.Materials, b.Materials)
	})
	c.to, c.shown, c.added = to, shown, pages
	return nil
}

// follow gives a kept renderer the place and the materials that its object has now.
func (p *placed) follow() {
	was, now := p.objects[0], p.objects[1]
	if now == nil {
		return
	}
	if was.Transform != now.Transform {
		p.Transform = now.Transform
	}
	// Where backs have made more parts, there is no telling which material each has.
	if was.MaterialKey != now.MaterialKey && len(p.Materials) == len(now.Materials) {
		p.Materials = slices.Clone(p.Materials)
		for i, m := range now.Materials {
			culled := was.Materials[i].DoubleSided && !p.Materials[i].DoubleSided
			p.Materials[i] = new(*m)
			p.Materials[i].DoubleSided = m.DoubleSided && !culled
		}
	}
}

// addObjects lays out objects on new pages, which come after some others.
func (b *Baker) addObjects(
	t *pool.Task, state *plan.State, objects []*plan.Object, firstPage int,
) (added []placed, pages []*preview.Page, err error) {
	job := &plan.Job{Settings: *state.Settings}
	for _, o := range objects {
		job.Members = append(job.Members, plan.Member{Object: o, Role: plan.Own})
	}
	l, err := b.plainLayouts(t, job)
	if err != nil {
		return nil, nil, err
	}
	places, sizes := l.pack(job, func(o *sampled) *atlas.Layout { return o.plain })
	var blank []*scene.Page
	for _, size := range sizes {
		blank = append(blank, blankPage(size[0], size[1], state))
		pages = append(pages, &preview.Page{Shown: blank[len(blank)-1], Changed: true})
	}
	binder := b.newBinder(blank)
	for _, o := range objects {
		var at tracedObject
		if o.Lightmapped() {
			at.Place, places = places[0], places[1:]
		}
		p := placed{original: -1, objects: [2]*plan.Object{1: o}}
		p.Renderer, _, err = binder.renderer(t, o, o, &at)
		if err := cmp.Or(err, t.Err()); err != nil {
			return nil, nil, err
		}
		if p.Page >= 0 {
			p.surface = preview.NewSurface(&p.Renderer, pages[p.Page])
			p.Page += firstPage
		}
		if o.VertexLit() {
			p.VertexLight = make([]scene.RGB, len(p.Mesh.Positions))
		}
		added = append(added, p)
	}
	return added, pages, nil
}

func blankPage(width, height int, state *plan.State) *scene.Page {
	page := scene.NewPage(width, height)
	if slices.ContainsFunc(state.Lights, func(l scene.Light) bool { return l.Channel > 0 }) {
		page.Maps = append(page.Maps, scene.Map{Kind: scene.ShadowmaskMap})
	}
	for _, group := range state.Groups {
		page.Maps = append(page.Maps, scene.Map{Kind: scene.GroupMap, Group: group})
	}
	for i := range page.Maps {
		page.Maps[i].Pix = make([]scene.RGBA, len(page.Pix))
	}
	return page
}

// Take returns the chunk as it is to be shown, which is good until the canvas is next used, and reports whether that
// differs from the last time. Originals give the index of each renderer in the converged chunk, or −1.
func (c *Canvas) Take() (chunk *scene.Chunk, originals []int, changed bool) {
	chunk = new(*c.base)
	chunk.Renderers, chunk.Pages, chunk.Probes, chunk.Volume = nil, nil, c.probes, c.volume
	for _, p := range c.shown {
		chunk.Renderers, originals = append(chunk.Renderers, p.Renderer), append(originals, p.original)
	}
	changed, c.changed = c.changed, false
	for _, page := range slices.Concat(c.pages, c.added) {
		chunk.Pages = append(chunk.Pages, page.Shown)
		changed, page.Changed = changed || page.Changed, false
	}
	return chunk, originals, changed
}
