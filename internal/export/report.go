package export

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"kiln/bake/seam"
	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/scene"
	"kiln/scene/quality"
)

// Report is an export's figures, and the gates that it fails.
type Report struct {
	Profile  string
	Folder   string
	Written  int    // how many chunks were stale
	Kept     string // a warning of files that it no longer needs and could not delete
	Chunks   []ChunkReport
	Memory   int64
	Stream   Stream
	Failures []quality.Failure
	// Clipping tells of the brightest light that is past the encoding's range, if the gate on that is off.
	Clipping string
}

// ChunkReport is the figures of a chunk or a prefab.
type ChunkReport struct {
	Chunk string `json:"chunk"`
	Measures

	// steps has the largest Light.Step of each form, in the chunk and in those that it touches.
	steps map[string]float64
}

// Figure is the worst 99th percentile of some errors, with the place of the worst of them.
type Figure struct {
	Value, Baked float64 // Baked is the same figure before encoding
	Place        quality.Place
}

// EncodingError returns that of the worse form of the light.
func (m *Measures) EncodingError() (worst Figure) {
	for _, name := range slices.Sorted(maps.Keys(m.Lights)) {
		if light := m.Lights[name]; light.Error.P99 > worst.Value {
			worst = Figure{Value: light.Error.P99, Place: light.Worst}
		}
	}
	return worst
}

// Seam returns the worse of the seams inside the chunk and at its border.
func (m *Measures) Seam() (worst Figure) {
	for _, name := range slices.Sorted(maps.Keys(m.Lights)) {
		light := m.Lights[name]
		for _, seam := range []Figure{
			{light.Inside.Shipped.P99, light.Inside.Raw.P99, light.Inside.Worst}, {light.Border.Shipped.P99, light.Border.Raw.P99, light.Border.Worst},
		} {
			worst.Baked = max(worst.Baked, seam.Baked)
			if seam.Value > worst.Value {
				worst.Value, worst.Place = seam.Value, seam.Place
			}
		}
	}
	return worst
}

// ClippedShare returns the share of the mapped texels that are clipped.
func (m *Measures) ClippedShare() float64 { return float64(m.Clipped) / float64(max(m.Mapped, 1)) }

func (j *job) report() *Report {
	r := &Report{Profile: j.Profile.Name, Folder: j.to.Dir()}
	copies := map[string][]scene.Box{}
	for _, p := range j.source.Placements() {
		copies[p.Prefab] = append(copies[p.Prefab], p.Bounds)
	}
	var sites []*site
	for _, c := range j.chunks {
		m := c.receipt.Measures
		r.Chunks, r.Memory = append(r.Chunks, ChunkReport{c.ID, m, j.stepsNear(c)}), r.Memory+m.Memory.Total()
		if !baked.IsPrefab(c.ID) {
			copies[c.ID] = []scene.Box{c.Bounds}
		}
		for _, bounds := range copies[c.ID] {
			sites = append(sites, &site{c.ID, bounds, m.Memory.Total()})
		}
	}
	r.Stream = worstStream(sites, j.Profile.StreamRadius)
	r.judge(&j.Profile, j.Config.Lightmap.MipLevel)
	r.noteClipping(&j.Profile)
	return r
}

func (j *job) stepsNear(c *chunk) map[string]float64 {
	if j.Profile.Target != "unreal" {
		return nil
	}
	steps := map[string]float64{}
	for _, member := range append(j.touching(c.ID, c.Bounds), c) {
		for name, light := range member.receipt.Measures.Lights {
			steps[name] = max(steps[name], light.Step)
		}
	}
	return steps
}

// reopened returns the seams that are furthest over their limit, or nearest to it. By default, the limit of one of
// Unreal's sets is no less than a step of its bytes.
func (c *ChunkReport) reopened(p *config.Export) (worst quality.Failure) {
	for _, name := range slices.Sorted(maps.Keys(c.Lights)) {
		light, limit := c.Lights[name], p.Seam
		if !p.IsSet("seam") {
			limit = max(limit, c.steps[name])
		}
		for _, seams := range []seam.Decoded{light.Inside, light.Border} {
			if value := seams.Reopened.P99; worst.Gate == "" || value-limit > worst.Value-worst.Limit {
				worst = quality.Failure{Gate: "seam", Chunk: c.Chunk, Value: value, Limit: limit}.At(seams.Worst)
			}
		}
	}
	return worst
}

func (r *Report) noteClipping(p *config.Export) {
	var peak float64
	for _, c := range r.Chunks {
		if p.IsSet("clipped") && p.Clipped == 0 && c.Clipped > 0 && c.Peak > peak {
			peak = c.Peak
			r.Clipping = fmt.Sprintf("light is clipped, most on %q at %s in %s. %s",
				c.Brightest.Object.Name, plain.Position(c.Brightest.Position), c.Chunk, widerRange(p, peak))
		}
	}
}

func (r *Report) judge(p *config.Export, mipLevel int) {
	hold := func(f quality.Failure, what string, show func(float64) string) {
		if f.Limit > 0 && f.Value > f.Limit {
			f.Profile, f.What = p.Name, fmt.Sprintf("%s %s, over export.%s of %s", what, show(f.Value), f.Gate, show(f.Limit))
			r.Failures = append(r.Failures, f)
		}
	}
	bytes := func(n float64) string { return plain.Bytes(int64(n)) }
	smaller, finer := remedies(p, mipLevel)
	var peak, reopened float64
	for _, c := range r.Chunks {
		peak, reopened = max(peak, c.Peak), max(reopened, c.reopened(p).Value)
	}
	if p.IsSet("range") && p.Target == "gltf" && p.Range > 4*peak {
		finer = fmt.Sprintf("Leave export.range out, since the light reaches only %.3g.", peak)
	}
	accept := fmt.Sprintf(" To accept such seams, set export.seam = %g.", min(math.Ceil(100*reopened)/100, 1))
	hold(quality.Failure{Gate: "total_memory", Value: float64(r.Memory), Limit: float64(p.TotalMemory), Remedy: smaller}, "GPU memory is", bytes)
	hold(quality.Failure{Gate: "stream_memory", Value: float64(r.Stream.Memory), Limit: float64(p.StreamMemory), Remedy: smaller + " Or stream a shorter way."},
		fmt.Sprintf("a viewer at X %.0f, Z %.0f loads", r.Stream.At[0], r.Stream.At[1]), bytes)
	for _, c := range r.Chunks {
		seam, encoding, truer := c.reopened(p), c.EncodingError(), finer
		if c.Clipped > 0 {
			truer = widerRange(p, peak) + " If this remains: " + finer
		}
		seam.Remedy = truer + accept
		hold(quality.Failure{Gate: "chunk_memory", Chunk: c.Chunk, Value: float64(c.Memory.Total()), Limit: float64(p.ChunkMemory), Remedy: smaller},
			"GPU memory is", bytes)
		hold(seam, "encoding reopens seams by", plain.Percent)
		hold(quality.Failure{Gate: "encoding_error", Chunk: c.Chunk, Value: encoding.Value, Limit: p.EncodingError, Remedy: truer}.At(encoding.Place),
			"encoding error is", plain.Percent)
		clipped := quality.Failure{
			Gate: "clipped", Chunk: c.Chunk, Value: c.ClippedShare(), Limit: p.Clipped,
			Remedy: widerRange(p, peak),
		}.At(c.Brightest)
		hold(clipped, "clipped texels are", plain.Percent)
		if c.Clipped > 0 && !p.IsSet("clipped") {
			clipped.Profile, clipped.What = p.Name, "light is clipped in "+plain.Count(c.Clipped, "texel")
			clipped.Remedy += " To accept that, set export.clipped = 0."
			r.Failures = append(r.Failures, clipped)
		}
	}
}

// remedies says how to make a profile's textures smaller, and how to make them truer.
func remedies(p *config.Export, mipLevel int) (smaller, finer string) {
	const fewer = "lightmap.texels_per_meter, or bake fewer maps."
	finer = `Use encoding "exr".`
	switch {
	case p.Target == "unreal" && isASTC(p):
		finer = `Use encoding "png".`
	case p.Target == "unreal":
		finer = "These layouts filter logarithms, which bends sharp shadow edges: give lights an angle or a radius."
		if u := &p.Unreal; u.LQ || u.Bottom != "ao" && u.Bottom != "direction" {
			finer += ` Dim light is held best with lq = false and bottom = "ao" or "direction".`
		}
	case decodeOf(p) == "dldr" || isASTC(p):
		finer = `Use encoding "rgbm" or "exr".`
	}
	if isASTC(p) && p.Block != "4x4" {
		finer += " A smaller block helps."
	} else if (isASTC(p) || p.Encoding == "bc6h") && mipLevel < 2 {
		finer += " With lightmap.mip_level = 2, charts share no block of 4×4, which helps."
	}
	switch {
	case isASTC(p):
		return "Use a larger block, lower " + fewer, finer
	case p.Encoding == "bc6h":
		return "Lower " + fewer, finer
	case p.Target == "unreal":
		return `Use encoding "astc", drop a set or the bottom half, or lower lightmap.texels_per_meter.`, finer
	default:
		return `Use encoding "bc6h" or "astc", lower ` + fewer, finer
	}
}

// widerRange says how to hold light that is clipped.
func widerRange(p *config.Export, peak float64) string {
	advice := `Use encoding "exr", or dim it.`
	if isRanged(p) && p.Target == "gltf" {
		advice = "Leave export.range out, and it is fitted to the light."
	}
	return fmt.Sprintf("The light reaches %.6g, and this encoding holds %.6g. %s", peak, ceilingOf(p), advice)
}

func staleFailure(profile string, chunks int) quality.Failure {
	f := quality.Failure{Profile: profile, Gate: "stale", Value: float64(chunks), What: "it is stale or missing", Remedy: "Run kiln bake."}
	if chunks > 0 {
		f.What += " in " + plain.Count(chunks, "chunk")
	}
	return f
}

// Summary sums up all the chunks.
func (r *Report) Summary() build.Exported {
	s := build.Exported{
		Profile: r.Profile, Folder: r.Folder, Chunks: len(r.Chunks), Written: r.Written, Memory: r.Memory, Failures: []string{},
		StreamMemory: r.Stream.Memory, StreamRadius: r.Stream.Radius, StreamAt: r.Stream.At, StreamChunks: r.Stream.Chunks,
	}
	for _, c := range r.Chunks {
		s.EncodingError, s.Seam, s.Clipped = max(s.EncodingError, c.EncodingError().Value), max(s.Seam, c.Seam().Value), s.Clipped+c.Clipped
	}
	for _, f := range r.Failures {
		s.Failures = append(s.Failures, strings.TrimPrefix(f.Chunk+": "+f.What, ": "))
	}
	return s
}
