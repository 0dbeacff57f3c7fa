package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/scene/quality"
)

// Failure is one gate that one chunk does not pass.
type Failure struct {
	Chunk string `json:"chunk"`
	// Gate is the key in [gates], or "stale", "locked", "missing" or "unreadable" for a bake that is not current.
	Gate  string  `json:"gate"`
	Value float64 `json:"value,omitempty"`
	Limit float64 `json:"limit,omitempty"`
	What  string  `json:"what"` // what fails, and by how much

	// Objects and Position are where it is at its worst, if it has a place.
	Objects  []quality.Object `json:"objects,omitempty"`
	Position *mgl64.Vec3      `json:"position,omitempty"`

	Cause  string `json:"cause,omitempty"`
	Remedy string `json:"remedy"`
}

// Where names the failure's objects and position, or is empty if it has no place.
func (f *Failure) Where() string {
	if f.Position == nil {
		return ""
	}
	return Names(f.Objects...) + " at " + plain.Position(*f.Position)
}

// Names writes one object or a seam's two: "Road and Pier in docks.glb".
func Names(objects ...quality.Object) string {
	a, b := objects[0], objects[len(objects)-1]
	switch {
	case a == b:
		return a.Name + " in " + a.File
	case a.File == b.File:
		return a.Name + " and " + Names(b)
	}
	return Names(a) + " and " + Names(b)
}

// check holds one chunk's figures to every gate, and returns what fails.
func check(c *config.Config, chunk string, m *quality.Measures) []Failure {
	var failures []Failure
	for _, x := range Measures {
		if x.Over(c, m) {
			failures = append(failures, x.failure(c, chunk, m))
		}
	}
	for _, p := range m.Problems {
		if slices.Contains(c.Gates.Problems, p.Kind) {
			f := Failure{Chunk: chunk, Gate: "problems", What: "Problem: " + string(p.Kind), Remedy: p.Detail}
			f.place(p.Place)
			failures = append(failures, f)
		}
	}
	return failures
}

func (f *Failure) place(p quality.Place) {
	if p != (quality.Place{}) {
		f.Objects, f.Position = []quality.Object{p.Object}, &p.Position
	}
}

// placeAtMost places the failure at the object with the highest score.
func (f *Failure) placeAtMost(m *quality.Measures, score func(quality.Usage) float64) {
	if len(m.Objects) > 0 {
		f.place(slices.MaxFunc(m.Objects, func(a, b quality.Usage) int { return cmp.Compare(score(a), score(b)) }).Place)
	}
}

func (x *Measure) failure(c *config.Config, chunk string, m *quality.Measures) Failure {
	f := Failure{Chunk: chunk, Gate: x.Key, Value: x.Of(m), Limit: x.Limit(c)}
	side := "over the limit"
	if x.Floor {
		side = "under the minimum"
	}
	f.What = fmt.Sprintf("%s: %s, %s of %s", x.Title, x.Format(f.Value), side, x.Format(f.Limit))
	switch x {
	case Noise:
		f.place(m.Noisiest)
		f.Remedy = noiseRemedy(c, f.Value/f.Limit)
	case Coverage:
		f.placeAtMost(m, func(u quality.Usage) float64 { return float64(u.Texels - u.Mapped) })
		f.Cause = fmt.Sprintf("%s of the pages is padding, and %s is empty. This object wastes the most.",
			plain.Percent(share(m.Texels.Padding, m.Texels.Total())), plain.Percent(share(m.Texels.Empty, m.Texels.Total())))
		f.Remedy = `Lower lightmap.padding or lightmap.mip_level, set uv2 = "generate" on a loose layout, or give small props receive = "probes".`
	case Density:
		f.placeAtMost(m, func(u quality.Usage) float64 { return -u.Density })
		f.Remedy = "Raise lightmap.page_size, split the mesh or drop its keep_whole, or ask for less with its lightmap_scale."
	case Buried:
		f.placeAtMost(m, func(u quality.Usage) float64 { return float64(u.Buried) })
		f.Remedy = `Delete faces that lie inside other geometry, or set receive = "nothing" on hidden objects.`
	case GPUMemory, BakeMemory:
		f.placeAtMost(m, func(u quality.Usage) float64 { return float64(u.Texels) })
		f.Remedy = "Lower lightmap_scale on this object, which uses the most texels, or lower lightmap.texels_per_meter or chunks.size."
	case DirectionSeam:
		f.Cause = "Along its border, this chunk and its neighbours differ on where the light comes from. Normal maps will show a line."
		f.Remedy = mapSeamRemedy(c, "Raise trace.samples or lightmap.texels_per_meter, or soften sharp shadows with a radius or an angle.")
	case ShadowmaskSeam:
		f.Cause = "The shadow of a mixed light crosses its border, and the two sides' texels cut it at different places."
		f.Remedy = mapSeamRemedy(c, `Soften the light with a radius or an angle, set maps.shadowmask = "distance", or raise lightmap.texels_per_meter.`)
	default:
		f.placeAtSeam(c, m, x.seams)
	}
	return f
}

func mapSeamRemedy(c *config.Config, otherwise string) string {
	if !c.Lightmap.Stitch {
		return "Set lightmap.stitch = true, and bake both sides."
	}
	return otherwise
}

func noiseRemedy(c *config.Config, excess float64) string {
	if c.Trace.Denoise == "off" {
		return `Set trace.denoise = "builtin", or raise trace.samples.`
	}
	if c.Trace.Noise > 0 {
		return fmt.Sprintf("Lower trace.noise, since texels stop short of trace.samples at %s, or else raise trace.samples.", plain.Percent(c.Trace.Noise))
	}
	// Noise falls with the square root of the samples.
	return fmt.Sprintf("Raise trace.samples from %d to about %.0f, or give small bright lights a radius.",
		c.Trace.Samples, math.Exp2(math.Ceil(math.Log2(float64(c.Trace.Samples)*excess*excess))))
}

// placeAtSeam places the failure at the worst seam that is not waived.
func (f *Failure) placeAtSeam(c *config.Config, m *quality.Measures, kinds []quality.SeamKind) {
	var open []*quality.Seam
	waived := 0
	for _, kind := range kinds {
		n, more := seamsOver(c, m, kind, f.Limit)
		waived, open = waived+n, append(open, more...)
	}
	switch {
	case len(open) > 0:
		seam := slices.MaxFunc(open, func(a, b *quality.Seam) int { return cmp.Compare(a.Shipped, b.Shipped) })
		d := Diagnose(seam, m)
		f.Objects, f.Position = []quality.Object{seam.Sides[0].Object, seam.Sides[1].Object}, &seam.Position
		f.What += fmt.Sprintf(" (%s over it, up to %s)", plain.Count(len(open), "seam"), plain.Percent(seam.Shipped))
		f.Cause, f.Remedy = d.Cause, d.Remedy
	case waived > 0:
		f.Cause = fmt.Sprintf("Every listed seam is waived, but a chunk lists only %d of a kind, and more may be over the limit.", quality.MostListed)
		f.Remedy = "Mend some of the waived seams, or raise gates." + f.Gate + "."
	default:
		f.Cause = "No seam is large enough to be listed."
		f.Remedy = "Raise trace.samples or lightmap.texels_per_meter, or raise gates." + f.Gate + "."
	}
}
