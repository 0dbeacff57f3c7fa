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
		switch {
		case x.Judge(c, m) != Fail:
		case x == WrongLight:
			failures = append(failures, atFaults(x.failure(c, chunk, m), m.Spots)...)
		default:
			failures = append(failures, x.failure(c, chunk, m))
		}
	}
	for _, p := range m.Problems {
		if slices.Contains(c.Gates.Problems, p.Kind) {
			f := quality.Failure{Chunk: chunk, Gate: "problems", What: "Problem: " + string(p.Kind), Remedy: p.Detail}
			f.Kind = p.Kind
			failures = append(failures, f.At(p.Place))
		}
	}
	return failures
}

func (x *Measure) failure(c *config.Config, chunk string, m *quality.Measures) quality.Failure {
	f := quality.Failure{Chunk: chunk, Gate: x.Key, Value: x.Of(m), Limit: x.Limit(c)}
	f.Cause, f.Remedy = x.cause, x.remedy
	side := "over the limit"
	if x.Floor {
		side = "under the minimum"
	}
	f.What = fmt.Sprintf("%s: %s, %s of %s", x.Title, x.Format(f.Value), side, x.Format(f.Limit))
	if x.blame != nil && len(m.Objects) > 0 {
		byBlame := func(a, b quality.Usage) int { return cmp.Compare(x.blame(a), x.blame(b)) }
		f = f.At(slices.MaxFunc(m.Objects, byBlame).Place)
	}
	switch t := m.Texels; {
	case x == Noise:
		f = f.At(m.Noisiest)
		f.Remedy = noiseRemedy(c, f.Value/f.Limit)
	case x == Coverage:
		f.Cause = fmt.Sprintf("%s of the pages is padding, and %s is empty. This object wastes the most.",
			plain.Percent(share(t.Padding, t.Total())), plain.Percent(share(t.Empty, t.Total())))
	case x.ofMap != nil && !c.Lightmap.Stitch:
		f.Remedy = turnStitchingOn
	case x.seams != nil:
		x.placeAtSeam(&f, c, m)
	}
	return f
}

func noiseRemedy(c *config.Config, excess float64) string {
	if c.Trace.Denoise == "off" {
		return `Set trace.denoise = "builtin", or raise trace.samples.`
	}
	if c.Trace.Noise > 0 {
		return fmt.Sprintf("Lower trace.noise, since texels stop short of trace.samples at %s, "+
			"or else raise trace.samples.", plain.Percent(c.Trace.Noise))
	}
	// Noise falls with the square root of the samples.
	return fmt.Sprintf("Raise trace.samples from %d to about %.0f, or give small bright lights a radius.",
		c.Trace.Samples, math.Exp2(math.Ceil(math.Log2(float64(c.Trace.Samples)*excess*excess))))
}

// placeAtSeam places the failure at the worst seam that is not waived.
func (x *Measure) placeAtSeam(f *quality.Failure, c *config.Config, m *quality.Measures) {
	waived, open := x.seamsOver(c, m)
	switch {
	case len(open) > 0:
		seam := slices.MaxFunc(open, func(a, b *quality.Seam) int { return cmp.Compare(a.Shipped, b.Shipped) })
		d := Diagnose(seam, m)
		f.Objects, f.Position = []quality.Object{seam.Sides[0].Object, seam.Sides[1].Object}, &seam.Position
		f.What += fmt.Sprintf(" (%s over it, up to %s)", plain.Count(len(open), "seam"), plain.Percent(seam.Shipped))
		f.Cause, f.Remedy = d.Cause, d.Remedy
		if w := c.WaiverFor(f.Objects[0], f.Objects[1]); w != nil {
			f.Cause = fmt.Sprintf("It was waived up to %s, and has got worse. %s", plain.Percent(w.Ceiling), d.Cause)
		}
	case len(waived) > 0:
		f.Cause = fmt.Sprintf("Every listed seam is waived, but a chunk lists only %d of a kind, "+
			"and more may be over the limit.", quality.MaxListed)
		f.Remedy = "Mend some of the waived seams, or raise gates." + f.Gate + "."
	default:
		f.Cause = "No seam is large enough to be listed."
		f.Remedy = "Raise trace.samples or lightmap.texels_per_meter, or raise gates." + f.Gate + "."
	}
}
