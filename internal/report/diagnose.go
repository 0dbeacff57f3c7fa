package report

import (
	"fmt"
	"math"
	"slices"

	"kiln/internal/base/plain"
	"kiln/scene"
	"kiln/scene/quality"
)

// Diagnosis is a seam's likely cause and what to try, each in a sentence or two.
type Diagnosis struct {
	Cause  string
	Remedy string
}

// What a figure must reach to be taken for the cause of a seam.
const (
	closedSeam   = 0.005 // Shipped; below this no remedy is sure to help
	contextFloor = 0.005 // Seams.Context; below this it is rounding
	contextShare = 0.1   // Seams.Context, an average, over the raw error at the worst point
	unequalRatio = 1.5   // one side's texel over the other's
	noiseSpread  = 3     // the raw error may be this many times the noise
	shadowStep   = 0.3   // within a texel, over the profile's brightest
	steadyStep   = 0.1   // between the sides, over the whole profile
	plainStep    = 0.5   // the same, too large for a shadow that only crosses
)

// Remedies raise the density of the whole world rather than of one object, which would open its other seams.
const turnStitchingOn = "Set lightmap.stitch = true, and bake both sides."

// Diagnose tells a seam's likely cause from its figures. m holds the measures of the chunk that it
// was found in, and may be nil.
func Diagnose(seam *quality.Seam, m *quality.Measures) Diagnosis {
	if m == nil {
		m = new(quality.Measures)
	}
	a, b := &seam.Sides[0], &seam.Sides[1]
	fine, coarse := a, b
	if fine.TexelSize > coarse.TexelSize {
		fine, coarse = b, a
	}
	noise := max(noiseOf(a.Object, m), noiseOf(b.Object, m))
	shadow := darker(a, b) < plainStep && max(steepest(seam, a), steepest(seam, b)) >= shadowStep
	switch {
	case seam.Shipped < closedSeam:
		return Diagnosis{"This is too slight to see, and about as close as stitching brings two sides.",
			"Leave it: another density or light would as likely raise it."}
	case unstitched(a) && unstitched(b):
		return Diagnosis{"Neither side was stitched: the light ships as it was traced.", turnStitchingOn}
	case seam.Kind == quality.ChunkBorder && m.Seams.Context >= max(contextFloor, contextShare*seam.Raw) &&
		(!shadow || m.Seams.Context >= seam.Raw/2):
		return Diagnosis{
			fmt.Sprintf("Missing context: this chunk and its neighbours differ by %s on the light at the same places.",
				plain.Percent(m.Seams.Context)),
			"Bake any stale or locked neighbour. Then raise chunks.context_rings, " +
				"keep chunks.far_field on, or lower chunks.light_cutoff.",
		}
	case fine.TexelSize > 0 && coarse.TexelSize >= unequalRatio*fine.TexelSize:
		return unequalTexels(seam.Kind, fine, coarse)
	case seam.Shipped > 2*seam.Raw && seam.Shipped-seam.Raw > contextFloor:
		return Diagnosis{
			"Stitching raised the error here: these texels also serve another seam, which pulls them away.",
			"Double lightmap.texels_per_meter, so that each seam has texels of its own.",
		}
	case shadow:
		return Diagnosis{
			"A sharp shadow crosses the seam, and the two sides' texels cut it at different places.",
			"Double lightmap.texels_per_meter, or soften the light until its shadow's edge spans a few texels.",
		}
	case seam.Raw <= noiseSpread*noise:
		return Diagnosis{
			fmt.Sprintf("Noise: %s is left in these texels, which is enough to explain the step.",
				plain.Percent(noise)),
			"Raise trace.samples, and keep trace.denoise on.",
		}
	case darker(a, b) >= steadyStep:
		return Diagnosis{
			"One side is darker along the seam: it is partly hidden, " +
				"a shadow's edge runs along it, or the normals differ.",
			"Look for geometry that touches or hides the edge, and compare the normals. " +
				"Waive the seam if the step is meant.",
		}
	}
	return Diagnosis{
		"The light changes within a texel here, and the two sides' texels do not line up.",
		"Double lightmap.texels_per_meter, or model the surface so that one chart spans the edge.",
	}
}

func unequalTexels(kind quality.SeamKind, fine, coarse *quality.SeamSide) Diagnosis {
	ratio := coarse.TexelSize / fine.TexelSize
	cause := fmt.Sprintf("Unequal texels: %.3g cm on one side and %.3g cm on the other, "+
		"which cannot follow the finer side.", 100*fine.TexelSize, 100*coarse.TexelSize)
	if kind == quality.ChartEdge {
		return Diagnosis{cause, "Raise its lightmap_scale. If it has a layout of its own, " +
			`even out the scale of its charts, or set uv2 = "generate" for it.`}
	}
	return Diagnosis{cause, fmt.Sprintf("Raise lightmap_scale on %s by %.1f times.", coarse.Object.Name, ratio)}
}

func noiseOf(object quality.Object, m *quality.Measures) float64 {
	if i := slices.IndexFunc(m.Objects, func(u quality.Usage) bool { return u.Object == object }); i >= 0 {
		return m.Objects[i].Noise
	}
	return m.Noise
}

// unstitched reports whether a side ships its raw light, to the precision of a half float.
func unstitched(side *quality.SeamSide) bool {
	return len(side.Raw) > 0 && slices.EqualFunc(side.Raw, side.Shipped, func(raw, shipped [3]float32) bool {
		return math.Abs(luminance(raw)-luminance(shipped)) <= luminance(raw)/1024
	})
}

func luminance(c [3]float32) float64 {
	return float64(scene.RGB{R: c[0], G: c[1], B: c[2]}.Luminance())
}

// steepest returns the largest change in a side's raw light within one texel, over its brightest.
func steepest(seam *quality.Seam, side *quality.SeamSide) float64 {
	stride := 1
	if length := seam.To.Sub(seam.From).Len(); length > 0 {
		stride = max(int(math.Round(min(side.TexelSize/length, 1)*float64(len(side.Raw)-1))), 1)
	}
	step, peak := 0.0, math.SmallestNonzeroFloat32
	for i, c := range side.Raw {
		step = max(step, math.Abs(luminance(c)-luminance(side.Raw[max(i-stride, 0)])))
		peak = max(peak, luminance(c))
	}
	return step / peak
}

// darker returns the share by which the darker side's raw light falls short, along the whole profile.
func darker(a, b *quality.SeamSide) float64 {
	var sums [2]float64
	for i, side := range []*quality.SeamSide{a, b} {
		for _, c := range side.Raw {
			sums[i] += luminance(c)
		}
	}
	return math.Abs(sums[0]-sums[1]) / max(sums[0], sums[1], math.SmallestNonzeroFloat32)
}
