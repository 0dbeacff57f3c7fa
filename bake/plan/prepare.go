package plan

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/scene"
)

// Library is where preparing keeps meshes and gets what is slow to work out.
type Library interface {
	KeepMesh(scene.Hash, *scene.Mesh)
	// Shape returns the result of NewShape for the object.
	Shape(ctx context.Context, o *Object, mesh *scene.Mesh) (*Shape, error)
	// Shrinks reports whether the object's layout loses density to fit a page.
	Shrinks(ctx context.Context, o *Object) (bool, error)
}

// Coordinates beyond this, in metres, are a mistake; float64 would soon be too coarse for them.
const farthest = 1e9

type preparer struct {
	*config.Bake
	ctx          context.Context
	library      Library
	hashes       map[*scene.Mesh]scene.Hash
	fingerprints map[*scene.Mesh]func() string
	origins      map[*scene.Mesh]Origin
	areas        map[placing]float64
	warnings     []scene.Warning
}

// placing is a mesh under a transform, wherever it is moved to.
type placing struct {
	mesh   *scene.Mesh
	linear mgl64.Mat3
}

// Prepare turns one file's objects, with their options, into objects to plan with. A mesh that is too
// large for a page comes back in pieces.
func Prepare(
	ctx context.Context, s *config.Bake, library Library, objects []scene.Object, options []scene.Options,
) ([]*Object, []scene.Warning, error) {
	p := &preparer{
		Bake: s, ctx: ctx, library: library,
		hashes: map[*scene.Mesh]scene.Hash{}, origins: map[*scene.Mesh]Origin{}, areas: map[placing]float64{},
		fingerprints: map[*scene.Mesh]func() string{},
	}
	var whole []*Object
	meshes := map[*Object]*scene.Mesh{}
	for i := range objects {
		o, err := p.describe(&objects[i], options[i])
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, nil, fmt.Errorf("%q: %w", objects[i].Name, err)
		}
		if o.Area == 0 {
			p.warn("%q has no area, and is left out: check its scale", o.Name)
			continue
		}
		whole, meshes[o] = append(whole, o), objects[i].Mesh
	}
	whole = p.attachProxies(whole)
	groupLODs(whole)

	// Sharing out takes time by the texel, so what planning would refuse is refused first.
	texels := 0.0
	for _, o := range whole {
		area := o.Area
		if detail := detailArea(s.Lightmap.DetailArea); detail.cuts(o) {
			area = min(area, detail.width()*detail.width())
		}
		if o.Lightmapped() && !o.Options.KeepWhole && o.Options.UV2 != scene.UV2Keep {
			texels += area * o.Density * o.Density
		}
	}
	if texels > maxTexels {
		return nil, nil, fmt.Errorf("it needs %.2g texels, and the limit for a world is %.2g: lower texels_per_meter, "+
			"or set [scene] scale if the file is not in metres", texels, maxTexels)
	}
	var prepared []*Object
	for _, o := range whole {
		pieces, err := p.split(o, meshes[o])
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return nil, nil, fmt.Errorf("%q: %w", o.Name, err)
		}
		prepared = append(prepared, pieces...)
	}
	return prepared, p.warnings, nil
}

func (p *preparer) warn(format string, args ...any) {
	p.warnings = append(p.warnings, scene.Warnf(format, args...))
}

func (p *preparer) describe(source *scene.Object, options scene.Options) (*Object, error) {
	o := &Object{
		ID: source.ID, Name: source.Name, File: source.File, Materials: source.Materials, Transform: source.Transform,
		Extras: source.Extras, Options: options, MaterialKey: hashMaterials(source.Materials, &options),
		Density: p.Lightmap.TexelsPerMeter * options.LightmapScale,
	}
	p.measure(o, source.Mesh)
	if o.Triangles > 0 && !(max(o.Bounds.Min.Len(), o.Bounds.Max.Len()) < farthest) {
		return nil, fmt.Errorf("it reaches more than %g m from the origin: check its transform and [scene] scale",
			farthest)
	}
	if ring, _ := detailArea(p.Lightmap.DetailArea).rings(o.Bounds); ring > 0 {
		o.Density = math.Ldexp(o.Density, -2*ring)
		p.measure(o, source.Mesh)
	}
	return o, nil
}

// measure gives the object a mesh, and all that follows from it.
func (p *preparer) measure(o *Object, mesh *scene.Mesh) {
	if _, ok := p.hashes[mesh]; !ok {
		p.hashes[mesh] = HashMesh(mesh)
		p.library.KeepMesh(p.hashes[mesh], withoutSources(mesh))
	}
	placed := placing{mesh, o.Transform.Mat3()}
	if _, ok := p.areas[placed]; !ok {
		p.areas[placed] = mesh.Area(&o.Transform)
	}
	o.Mesh = p.hashes[mesh]
	o.Triangles = len(mesh.Triangles)
	o.Area = p.areas[placed]
	o.Bounds = mesh.Bounds(&o.Transform)
	o.home, o.Layout, o.Emissive = o.Bounds.Center(), layoutOptions(p.Bake, o), emissiveTriangles(o, mesh)
	o.rehash()
}

// attachProxies takes out the objects that stand in for others, and hands each to its original.
func (p *preparer) attachProxies(objects []*Object) []*Object {
	var proxies []*Object
	originals := map[string][]*Object{}
	objects = slices.DeleteFunc(objects, func(o *Object) bool {
		if o.Options.ProxyFor != "" {
			proxies = append(proxies, o)
			return true
		}
		originals[o.Name] = append(originals[o.Name], o)
		if o.ID != "" && o.ID != o.Name {
			originals[o.ID] = append(originals[o.ID], o)
		}
		return false
	})
	nearest := map[string]func(*Object) int{}
	for _, proxy := range proxies {
		named := originals[proxy.Options.ProxyFor]
		if len(named) == 0 {
			p.warn("%q is a proxy for %q, and the file has no such object", proxy.Name, proxy.Options.ProxyFor)
			continue
		}
		if nearest[proxy.Options.ProxyFor] == nil {
			nearest[proxy.Options.ProxyFor] = nearestOf(named)
		}
		named[nearest[proxy.Options.ProxyFor](proxy)].proxy = proxy
	}
	return objects
}

func compareHashes(a, b scene.Hash) int { return bytes.Compare(a[:], b[:]) }

// addShape gives the object what the far field needs of it.
func (p *preparer) addShape(o *Object, mesh *scene.Mesh) (err error) {
	if o.shape, err = p.library.Shape(p.ctx, o, mesh); err != nil {
		return err
	}
	o.intensity = o.shape.Emission * o.Area
	if o.proxy != nil || !outgrowsCell(p.Bake, o) {
		return nil
	}
	proxy := *o
	if o.Triangles > maxProxyTriangles {
		proxy.Materials, proxy.Options = []*scene.Material{ProxyMaterial()}, scene.DefaultOptions()
		proxy.MaterialKey = hashMaterials(proxy.Materials, &proxy.Options)
		p.measure(&proxy, decimate(mesh, o.shape.Albedo))
	}
	o.proxy = &proxy
	return nil
}
