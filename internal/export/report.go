package export

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/plain"
	"kiln/quality"
	"kiln/scene"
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
	Failures []Failure
	// Clipping tells of the brightest light that is past the encoding's range, unless a gate judges that.
	Clipping string
}

// ChunkReport is the figures of a chunk or a prefab.
type ChunkReport struct {
	Chunk string `json:"chunk"`
	Measures
}

// Failure is one gate that fails.
type Failure struct {
	Profile string        `json:"profile"`
	Gate    string        `json:"gate"` // the setting, or "stale"
	Chunk   string        `json:"chunk,omitempty"`
	Value   float64       `json:"value"`
	Limit   float64       `json:"limit"`
	What    string        `json:"what"`
	Place   quality.Place `json:"place,omitzero"`
	Remedy  string        `json:"remedy"`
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
			if worst.Baked = max(worst.Baked, seam.Baked); seam.Value > worst.Value {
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
		r.Chunks, r.Memory = append(r.Chunks, ChunkReport{c.ID, m}), r.Memory+m.Memory.Total()
		if !baked.IsPrefab(c.ID) {
			copies[c.ID] = []scene.Box{c.Bounds}
		}
		for _, bounds := range copies[c.ID] {
			sites = append(sites, &site{c.ID, bounds, m.Memory.Total()})
		}
	}
	r.Stream = worstStream(sites, j.Profile.StreamRadius)
	r.judge(&j.Profile)
	r.noteClipping(&j.Profile)
	return r
}

func (r *Report) noteClipping(p *config.Export) {
	peak := p.Range
	for _, c := range r.Chunks {
		if p.Clipped == 0 && c.Clipped > 0 && c.Peak > peak {
			peak = c.Peak
			r.Clipping = fmt.Sprintf("light is clipped, most on %q at %s in %s. %s",
				c.Brightest.Object.Name, plain.Position(c.Brightest.Position), c.Chunk, widerRange(p, peak))
		}
	}
}

func (r *Report) judge(p *config.Export) {
	hold := func(f Failure, what string, show func(float64) string) {
		if f.Limit > 0 && f.Value > f.Limit {
			f.Profile, f.What = p.Name, fmt.Sprintf("%s %s, over export.%s of %s", what, show(f.Value), f.Gate, show(f.Limit))
			r.Failures = append(r.Failures, f)
		}
	}
	bytes := func(n float64) string { return plain.Bytes(int64(n)) }
	smaller, finer := remedies(p)
	hold(Failure{Gate: "total_memory", Value: float64(r.Memory), Limit: float64(p.TotalMemory), Remedy: smaller}, "GPU memory is", bytes)
	hold(Failure{Gate: "stream_memory", Value: float64(r.Stream.Memory), Limit: float64(p.StreamMemory), Remedy: smaller + " Or stream a shorter way."},
		fmt.Sprintf("a viewer at X %.0f, Z %.0f loads", r.Stream.At[0], r.Stream.At[1]), bytes)
	for _, c := range r.Chunks {
		seam, encoding := c.Seam(), c.EncodingError()
		closer, truer := finer, finer
		if p.Encoding == "bc6h" || isASTC(p) {
			const apart = " With lightmap.mip_level = 2, charts share no block of 4×4."
			closer, truer = closer+apart, truer+apart
		}
		if seam.Baked > p.Seam {
			closer = "The bake has it too, at " + plain.Percent(seam.Baked) + "; kiln check says why."
		}
		if c.ClippedShare() > 0.01 { // enough to be the 99th percentile
			truer = widerRange(p, c.Peak)
		}
		hold(Failure{Gate: "chunk_memory", Chunk: c.Chunk, Value: float64(c.Memory.Total()), Limit: float64(p.ChunkMemory), Remedy: smaller},
			"GPU memory is", bytes)
		hold(Failure{Gate: "seam", Chunk: c.Chunk, Value: seam.Value, Limit: p.Seam, Place: seam.Place, Remedy: closer}, "decoded seams are", plain.Percent)
		hold(Failure{Gate: "encoding_error", Chunk: c.Chunk, Value: encoding.Value, Limit: p.EncodingError, Place: encoding.Place, Remedy: truer},
			"encoding error is", plain.Percent)
		hold(Failure{Gate: "clipped", Chunk: c.Chunk, Value: c.ClippedShare(), Limit: p.Clipped, Place: c.Brightest, Remedy: widerRange(p, c.Peak)},
			"clipped texels are", plain.Percent)
	}
}

// remedies says how to make a profile's textures smaller, and how to make them truer.
func remedies(p *config.Export) (smaller, finer string) {
	const fewer = "lightmap.texels_per_meter, or bake fewer maps."
	switch {
	case isASTC(p) && p.Block != "4x4":
		return "Use a larger block, lower " + fewer, "Use a smaller block."
	case isASTC(p):
		return "Use a larger block, lower " + fewer, "Use an encoding with no compression, or raise lightmap.texels_per_meter."
	case p.Encoding == "bc6h":
		return "Lower " + fewer, `Use encoding "exr", or raise lightmap.texels_per_meter.`
	case p.Target == "unreal":
		return `Use encoding "astc", drop a set or the bottom half, or lower lightmap.texels_per_meter.`, "Use the HQ set alone, with a bottom half."
	default:
		return `Use encoding "bc6h" or "astc", lower ` + fewer, `Use encoding "exr".`
	}
}

func widerRange(p *config.Export, peak float64) string {
	advice := fmt.Sprintf(`The light reaches %.3g, and the range is %.3g. Dim it, or use encoding "exr", "bc6h" or "astc".`, peak, p.Range)
	if p.Target != "unity" {
		advice += " Or raise export.range."
	}
	return advice
}

func staleFailure(profile string, chunks int) Failure {
	f := Failure{Profile: profile, Gate: "stale", Value: float64(chunks), What: "it is stale or missing", Remedy: "Run kiln bake."}
	if chunks > 0 {
		f.What += " in " + plain.Count(chunks, "chunk")
	}
	return f
}

// Summary has the fields of workspace.Exported, which describes them.
type Summary struct {
	Profile, Folder      string
	Seconds              float64
	Chunks, Written      int
	Memory, StreamMemory int64
	StreamRadius         float64
	StreamAt             [2]float64
	StreamChunks         []string
	EncodingError, Seam  float64
	Clipped              int
	Failures             []string
}

// Summary sums up all the chunks.
func (r *Report) Summary() Summary {
	s := Summary{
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
