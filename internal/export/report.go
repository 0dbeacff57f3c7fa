package export

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"kiln/bake/seam"
	"kiln/formats/baked"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/export/encode"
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
	Memory   int64 // of all its scenarios
	Stream   Stream
	Failures []quality.Failure
	// Clipping tells of the brightest light that is past the encoding's range, if the gate on that is off.
	Clipping string
}

// ChunkReport is the figures of a chunk or a prefab, in one scenario.
type ChunkReport struct {
	Chunk    string `json:"chunk"`
	Scenario string `json:"scenario,omitempty"`
	encode.Measures

	// steps has the largest Light.Step of each form, in the chunk and in those that it touches.
	steps map[string]float64
}

// Figure is the worst 99th percentile of some errors, with the place of the worst of them.
type Figure struct {
	Value, Baked float64 // Baked is the same figure before encoding
	Place        quality.Place
}

// EncodingError returns that of the worse form of the light.
func (c *ChunkReport) EncodingError() (worst Figure) {
	for _, name := range slices.Sorted(maps.Keys(c.Lights)) {
		if light := c.Lights[name]; light.Error.P99 > worst.Value {
			worst = Figure{Value: light.Error.P99, Place: light.Worst}
		}
	}
	return worst
}

// Seam returns the worse of the seams inside the chunk and at its border, without a place.
func (c *ChunkReport) Seam() (worst Figure) {
	for _, light := range c.Lights {
		worst.Baked = max(worst.Baked, light.Inside.Raw.P99, light.Border.Raw.P99)
		worst.Value = max(worst.Value, light.Inside.Shipped.P99, light.Border.Shipped.P99)
	}
	return worst
}

func (j *job) report() *Report {
	r := &Report{Profile: j.Profile.Name, Folder: j.to.Dir()}
	copies := map[string][]scene.Box{}
	for _, p := range j.profile.Bake.Placements() {
		copies[p.Prefab] = append(copies[p.Prefab], p.Bounds)
	}
	var footprints []*footprint
	for _, c := range j.chunks {
		var memory int64
		for s, m := range c.receipt.measures() {
			r.Chunks = append(r.Chunks, ChunkReport{c.ID, j.scenarios[s].Bake.Scenario(), m, j.stepsNear(c, s)})
			memory += m.Memory.Total()
		}
		r.Memory += memory
		if !baked.IsPrefab(c.ID) {
			copies[c.ID] = []scene.Box{c.Bounds}
		}
		for _, bounds := range copies[c.ID] {
			footprints = append(footprints, &footprint{c.ID, bounds, memory})
		}
	}
	r.Stream = worstStream(footprints, j.Profile.StreamRadius)
	r.judge(j.profile)
	r.noteClipping(j.profile)
	return r
}

func (j *job) stepsNear(c *chunk, s int) map[string]float64 {
	steps := map[string]float64{}
	for _, member := range append(j.touching(c), c) {
		for name, light := range member.receipt.measures()[s].Lights {
			steps[name] = max(steps[name], light.Step)
		}
	}
	return steps
}

// reopened returns the seams that are furthest over their limit, or nearest to it. By default, the limit of a
// form of the light is no less than its Step.
func (c *ChunkReport) reopened(p *encode.Profile) (worst quality.Failure) {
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

func (r *Report) noteClipping(p *encode.Profile) {
	var peak float64
	for _, c := range r.Chunks {
		if p.IsSet("clipped") && p.Clipped == 0 && c.Clipped > 0 && c.Peak > peak {
			peak = c.Peak
			r.Clipping = fmt.Sprintf("light is clipped, most on %q at %s in %s. %s",
				c.Brightest.Object.Name, plain.Position(c.Brightest.Position), c.Chunk, widerRange(p, peak))
		}
	}
}

func (r *Report) judge(p *encode.Profile) {
	gate := func(f quality.Failure, what string, show func(float64) string) {
		if f.Limit > 0 && f.Value > f.Limit {
			f.Profile = p.Name
			f.What = fmt.Sprintf("%s %s, over export.%s of %s", what, show(f.Value), f.Gate, show(f.Limit))
			r.Failures = append(r.Failures, f)
		}
	}
	memoryGate := func(key, chunk, what string, value, limit int64, remedy string) {
		f := quality.Failure{Gate: key, Chunk: chunk, Value: float64(value), Limit: float64(limit), Remedy: remedy}
		gate(f, what, func(n float64) string { return plain.Bytes(int64(n)) })
	}
	var peak, reopened float64
	for _, c := range r.Chunks {
		peak, reopened = max(peak, c.Peak), max(reopened, c.reopened(p).Value)
	}
	smaller, finer := remedies(p, peak)
	accept := fmt.Sprintf(" To accept such seams, set export.seam = %g.", min(math.Ceil(100*reopened)/100, 1))
	memoryGate("total_memory", "", "GPU memory is", r.Memory, p.TotalMemory, smaller)
	viewer := fmt.Sprintf("a viewer at X %.0f, Z %.0f loads", r.Stream.At[0], r.Stream.At[1])
	memoryGate("stream_memory", "", viewer, r.Stream.Memory, p.StreamMemory, smaller+" Or stream a shorter way.")
	for _, c := range r.Chunks {
		first := len(r.Failures)
		memoryGate("chunk_memory", c.Chunk, "GPU memory is", c.Memory.Total(), p.ChunkMemory, smaller)
		remedy := finer
		if c.Clipped > 0 {
			remedy = widerRange(p, peak) + " If this remains: " + finer
		}
		f := c.reopened(p)
		f.Remedy = remedy + accept
		gate(f, "encoding reopens seams by", plain.Percent)

		worst := c.EncodingError()
		f = quality.Failure{Gate: "encoding_error", Chunk: c.Chunk, Value: worst.Value, Limit: p.EncodingError}
		f.Remedy = remedy
		gate(f.At(worst.Place), "encoding error is", plain.Percent)

		share := float64(c.Clipped) / float64(max(c.Mapped, 1))
		f = quality.Failure{Gate: "clipped", Chunk: c.Chunk, Value: share, Limit: p.Clipped}.At(c.Brightest)
		f.Remedy = widerRange(p, peak)
		gate(f, "clipped texels are", plain.Percent)
		if c.Clipped > 0 && !p.IsSet("clipped") {
			f.Profile = p.Name
			f.What = "light is clipped in " + plain.Count(c.Clipped, "texel")
			f.Remedy += " To accept that, set export.clipped = 0."
			r.Failures = append(r.Failures, f)
		}
		for i := first; c.Scenario != "" && i < len(r.Failures); i++ {
			r.Failures[i].What = fmt.Sprintf("in %q, %s", c.Scenario, r.Failures[i].What)
		}
	}
}

// remedies says how to make a profile's textures smaller, and how to make them more accurate.
func remedies(p *encode.Profile, peak float64) (smaller, finer string) {
	const fewer = "lightmap.texels_per_meter, or bake fewer maps."
	smaller, finer = p.Layout.Advice()
	_, isASTC := encode.ASTC(&p.Export)
	if isASTC {
		smaller = "Use a larger block, lower " + fewer
	} else if p.Encoding == "bc6h" {
		smaller = "Lower " + fewer
	}
	switch {
	case p.IsSet("range") && !p.FixedRange && p.Range > 4*peak:
		finer = fmt.Sprintf("Leave export.range out, since the light reaches only %.3g.", peak)
	case isASTC && p.Block != "4x4":
		finer += " A smaller block helps."
	case (isASTC || p.Encoding == "bc6h") && p.Config.Lightmap.MipLevel < 2:
		finer += " With lightmap.mip_level = 2, charts share no block of 4×4, which helps."
	}
	return smaller, finer
}

// widerRange says how to hold light that is clipped.
func widerRange(p *encode.Profile, peak float64) string {
	advice := `Use encoding "exr", or dim it.`
	if p.IsRanged() && !p.FixedRange {
		advice = "Leave export.range out, and it is fitted to the light."
	}
	return fmt.Sprintf("The light reaches %.6g, and this encoding holds %.6g. %s", peak, p.Ceiling(), advice)
}

func staleFailure(profile string, chunks int) quality.Failure {
	f := quality.Failure{Profile: profile, Gate: "stale", Value: float64(chunks), Remedy: "Run kiln bake."}
	f.What = "it is stale or missing"
	if chunks > 0 {
		f.What += " in " + plain.Count(chunks, "chunk")
	}
	return f
}

// Summary sums up all the chunks.
func (r *Report) Summary() build.Exported {
	s := build.Exported{
		Profile: r.Profile, Folder: r.Folder, Written: r.Written, Memory: r.Memory,
		StreamMemory: r.Stream.Memory, StreamRadius: r.Stream.Radius, StreamAt: r.Stream.At,
		StreamChunks: r.Stream.Chunks, Failures: []string{},
	}
	for _, c := range r.Chunks {
		if c.Scenario == r.Chunks[0].Scenario {
			s.Chunks++
		}
		s.EncodingError = max(s.EncodingError, c.EncodingError().Value)
		s.Seam = max(s.Seam, c.Seam().Value)
		s.Clipped += c.Clipped
	}
	for _, f := range r.Failures {
		s.Failures = append(s.Failures, strings.TrimPrefix(f.Chunk+": "+f.What, ": "))
	}
	return s
}
