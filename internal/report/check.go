package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/scene/quality"
)

// check holds one chunk's figures to every gate, and returns what fails.
func check(c *config.Config, chunk string, m *quality.Measures) []quality.Failure {
	var failures []quality.Failure
	for _, x := range Measures {
		if x.Over(c, m) {
			failures = append(failures, x.failure(c, chunk, m))
		}
	}
	for _, p := range m.Problems {
		if slices.Contains(c.Gates.Problems, p.Kind) {
			f := quality.Failure{Chunk: chunk, Gate: "problems", What: "Problem: " + string(p.Kind), Remedy: p.Detail}
			failures = append(failures, f.At(p.Place))
		}
	}
	return failures
}

// placeAtMost places the failure at the object with the highest score.
func placeAtMost(f *quality.Failure, m *quality.Measures, score func(quality.Usage) float64) {
	if len(m.Objects) > 0 {
		*f = f.At(slices.MaxFunc(m.Objects, func(a, b quality.Usage) int { return cmp.Compare(score(a), score(b)) }).Place)
	}
}

func (x *Measure) failure(c *config.Config, chunk string, m *quality.Measures) quality.Failure {
	f := quality.Failure{Chunk: chunk, Gate: x.Key, Value: x.Of(m), Limit: x.Limit(c)}
	side := "over the limit"
	if x.Floor {
		side = "under the minimum"
	}
	f.What = fmt.Sprintf("%s: %s, %s of %s", x.Title, x.Format(f.Value), side, x.Format(f.Limit))
	switch x {
	case Noise:
		f = f.At(m.Noisiest)
		f.Remedy = noiseRemedy(c, f.Value/f.Limit)
	case Coverage:
		placeAtMost(&f, m, func(u quality.Usage) float64 { return float64(u.Texels - u.Mapped) })
		f.Cause = fmt.Sprintf("%s of the pages is padding, and %s is empty. This object wastes the most.",
			plain.Percent(share(m.Texels.Padding, m.Texels.Total())), plain.Percent(share(m.Texels.Empty, m.Texels.Total())))
		f.Remedy = `Lower lightmap.padding or lightmap.mip_level, set uv2 = "generate" on a loose layout, or give small props receive = "probes".`
	case Density:
		placeAtMost(&f, m, func(u quality.Usage) float64 { return -u.Density })
		f.Remedy = "Raise lightmap.page_size, split the mesh or drop its keep_whole, or ask for less with its lightmap_scale."
	case Buried:
		placeAtMost(&f, m, func(u quality.Usage) float64 { return float64(u.Buried) })
		f.Remedy = `Delete faces that lie inside other geometry, or set receive = "nothing" on hidden objects.`
	case GPUMemory, BakeMemory:
		placeAtMost(&f, m, func(u quality.Usage) float64 { return float64(u.Texels) })
		f.Remedy = "Lower lightmap_scale on this object, which uses the most texels, or lower lightmap.texels_per_meter or chunks.size."
	case DirectionSeam:
		f.Cause = "Along its border, this chunk and its neighbours differ on where the light comes from. Normal maps will show a line."
		f.Remedy = mapSeamRemedy(c, "Raise trace.samples or lightmap.texels_per_meter, or soften sharp shadows with a radius or an angle.")
	case ShadowmaskSeam:
		f.Cause = "The shadow of a mixed light crosses its border, and the two sides' texels cut it at different places."
		f.Remedy = mapSeamRemedy(c, `Soften the light with a radius or an angle, set maps.shadowmask = "distance", or raise lightmap.texels_per_meter.`)
	default:
		placeAtSeam(&f, c, m, x.seams)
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
func placeAtSeam(f *quality.Failure, c *config.Config, m *quality.Measures, kinds []quality.SeamKind) {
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
