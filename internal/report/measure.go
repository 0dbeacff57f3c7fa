// Package report judges a bake: it holds each chunk's measurements to the gates in kiln.toml, says
// what to do about a flaw, and writes the report that a lighting lead signs off.
//
// Its text quotes names as the scenes have them. Pass it through plain.Text for a terminal.
package report

import (
	"math"
	"slices"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/scene/quality"
)

// Measure is one figure of a chunk that a gate can limit.
type Measure struct {
	Key   string // in [gates]
	Title string
	Floor bool                            // whether more is better, so that its limit is a minimum
	Of    func(*quality.Measures) float64 // returns the figure for one chunk

	inBytes bool
	seams   []quality.SeamKind // the kinds that it sums up, for which waivers count
	// ofMap is set for the seams of a map, which a chunk need not have.
	ofMap func(*quality.Seams) *quality.MapSeams
	limit func(*config.Gates) float64

	// blame scores an object. A failure is placed at the one with the highest score.
	blame         func(quality.Usage) float64
	cause, remedy string
}

// The measures. A seam's is its shipped 99th percentile, but for WorstSeam.
var (
	BorderSeam = &Measure{
		Key: "border_seam", Title: "Border seams", seams: []quality.SeamKind{quality.ChunkBorder},
		Of:    func(m *quality.Measures) float64 { return m.Seams.Border.Shipped.P99 },
		limit: func(g *config.Gates) float64 { return g.BorderSeam },
	}
	JointSeam = &Measure{
		Key: "joint_seam", Title: "Joint seams", seams: []quality.SeamKind{quality.ObjectJoint},
		Of:    func(m *quality.Measures) float64 { return m.Seams.Joint.Shipped.P99 },
		limit: func(g *config.Gates) float64 { return g.JointSeam },
	}
	ChartSeam = &Measure{
		Key: "chart_seam", Title: "Chart seams", seams: []quality.SeamKind{quality.ChartEdge},
		Of:    func(m *quality.Measures) float64 { return m.Seams.Chart.Shipped.P99 },
		limit: func(g *config.Gates) float64 { return g.ChartSeam },
	}
	WorstSeam = &Measure{
		Key: "worst_seam", Title: "Worst border/joint",
		seams: []quality.SeamKind{quality.ChunkBorder, quality.ObjectJoint},
		Of: func(m *quality.Measures) float64 {
			return max(m.Seams.Border.Shipped.Worst, m.Seams.Joint.Shipped.Worst)
		},
		limit: func(g *config.Gates) float64 { return g.WorstSeam },
	}
	DirectionSeam = &Measure{
		Key: "direction_seam", Title: "Direction seams",
		ofMap: func(s *quality.Seams) *quality.MapSeams { return &s.Direction },
		Of:    func(m *quality.Measures) float64 { return m.Seams.Direction.Border.P99 },
		limit: func(g *config.Gates) float64 { return g.DirectionSeam },
		cause: "Along its border, this chunk and its neighbours differ on where the light comes from. " +
			"Normal maps will show a line.",
		remedy: "Raise trace.samples or lightmap.texels_per_meter, or soften sharp shadows with a radius or an angle.",
	}
	ShadowmaskSeam = &Measure{
		Key: "shadowmask_seam", Title: "Shadowmask seams",
		ofMap: func(s *quality.Seams) *quality.MapSeams { return &s.Shadowmask },
		Of:    func(m *quality.Measures) float64 { return m.Seams.Shadowmask.Border.P99 },
		limit: func(g *config.Gates) float64 { return g.ShadowmaskSeam },
		cause: "The shadow of a mixed light crosses its border, and the two sides' texels cut it at different places.",
		remedy: `Soften the light with a radius or an angle, set maps.shadowmask = "distance", ` +
			"or raise lightmap.texels_per_meter.",
	}
	WrongLight = &Measure{
		Key: "wrong_light", Title: "Wrong light",
		Of:    func(m *quality.Measures) float64 { return m.Spots.Share() },
		limit: func(g *config.Gates) float64 { return g.WrongLight },
	}
	Noise = &Measure{
		Key: "noise", Title: "Noise",
		Of:    func(m *quality.Measures) float64 { return m.Noise },
		limit: func(g *config.Gates) float64 { return g.Noise },
	}
	Coverage = &Measure{
		Key: "min_coverage", Title: "Coverage", Floor: true,
		Of:    func(m *quality.Measures) float64 { return m.Texels.Coverage() },
		limit: func(g *config.Gates) float64 { return g.MinCoverage },
		blame: func(u quality.Usage) float64 { return float64(u.Texels - u.Mapped) },
		remedy: `Lower lightmap.padding or lightmap.mip_level, set uv2 = "generate" on a loose layout, ` +
			`or give small props receive = "probes".`,
	}
	Density = &Measure{
		Key: "min_density", Title: "Density", Floor: true,
		Of:    func(m *quality.Measures) float64 { return m.Texels.Density },
		limit: func(g *config.Gates) float64 { return g.MinDensity },
		blame: func(u quality.Usage) float64 { return -u.Density },
		remedy: "Raise lightmap.page_size, split the mesh or drop its keep_whole, " +
			"or ask for less with its lightmap_scale.",
	}
	Buried = &Measure{
		Key: "buried", Title: "Buried texels",
		Of:     func(m *quality.Measures) float64 { return share(m.Texels.Buried, m.Texels.Mapped) },
		limit:  func(g *config.Gates) float64 { return g.Buried },
		blame:  func(u quality.Usage) float64 { return float64(u.Buried) },
		remedy: `Delete faces that lie inside other geometry, or set receive = "nothing" on hidden objects.`,
	}
	GPUMemory = &Measure{
		Key: "gpu_memory", Title: "GPU memory", inBytes: true, blame: texels, remedy: useFewerTexels,
		Of:    func(m *quality.Measures) float64 { return float64(m.Memory.GPU) },
		limit: func(g *config.Gates) float64 { return float64(g.GPUMemory) },
	}
	BakeMemory = &Measure{
		Key: "bake_memory", Title: "Bake memory", inBytes: true, blame: texels, remedy: useFewerTexels,
		Of:    func(m *quality.Measures) float64 { return float64(m.Memory.Bake) },
		limit: func(g *config.Gates) float64 { return float64(g.BakeMemory) },
	}

	// Measures lists them all, in the order that they are shown.
	Measures = []*Measure{
		BorderSeam, JointSeam, ChartSeam, WorstSeam, DirectionSeam, ShadowmaskSeam,
		Noise, Coverage, Density, Buried, GPUMemory, BakeMemory, WrongLight,
	}
)

func texels(u quality.Usage) float64 { return float64(u.Texels) }

const useFewerTexels = "Lower lightmap_scale on this object, which uses the most texels, " +
	"or lower lightmap.texels_per_meter or chunks.size."

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// Limit returns the gate's limit, which is 0 if the gate is off.
func (x *Measure) Limit(c *config.Config) float64 { return x.limit(&c.Gates) }

// Format writes a figure or a limit with its unit.
func (x *Measure) Format(v float64) string {
	if x.inBytes {
		return plain.Bytes(int64(math.Round(v)))
	}
	return plain.Percent(v)
}

// applies is false for the coverage and density of a chunk that has no lightmap, for the seams of
// a map that it lacks, and for a spot check without points.
func (x *Measure) applies(m *quality.Measures) bool {
	return m != nil && (!x.Floor || m.Texels.Total() > 0) && !x.Absent(m) &&
		(x != WrongLight || m.Spots.Points > 0)
}

// Absent reports whether the measure is of a map in which the chunk has no seams to show. m may be nil.
func (x *Measure) Absent(m *quality.Measures) bool {
	return x.ofMap != nil && (m == nil || *x.ofMap(&m.Seams) == quality.MapSeams{})
}

// worse reports whether the figure a is worse than b.
func (x *Measure) worse(a, b float64) bool {
	if x.Floor {
		return a < b
	}
	return a > b
}

// Status is how a figure stands to its gate.
type Status string

// The ways that a figure can stand.
const (
	Ungated Status = "off" // the gate is off, or there is nothing to measure
	Pass    Status = "pass"
	Waived  Status = "waived" // past its limit, through waived seams alone
	Fail    Status = "fail"
)

// Judge holds one chunk to the gate. m may be nil.
func (x *Measure) Judge(c *config.Config, m *quality.Measures) Status {
	switch limit := x.Limit(c); {
	case limit == 0 || !x.applies(m):
		return Ungated
	case !x.worse(x.Of(m), limit):
		return Pass
	case x.excused(c, m):
		return Waived
	}
	return Fail
}

// excused reports whether waivers account for every seam over the limit. A full list that is all
// over the limit may have left some out, so it excuses nothing.
func (x *Measure) excused(c *config.Config, m *quality.Measures) bool {
	waived, open := x.seamsOver(c, m)
	for _, count := range waived {
		if count >= quality.MaxListed {
			return false
		}
	}
	return len(waived) > 0 && len(open) == 0
}

// seamsOver counts the waived seams that are over the limit, by kind, and returns the others.
func (x *Measure) seamsOver(c *config.Config, m *quality.Measures) (map[quality.SeamKind]int, []*quality.Seam) {
	waived := map[quality.SeamKind]int{}
	var open []*quality.Seam
	for i := range m.Seams.Worst {
		seam := &m.Seams.Worst[i]
		if !slices.Contains(x.seams, seam.Kind) || seam.Shipped <= x.Limit(c) {
			continue
		}
		if _, ok := waiverFor(c, seam); ok {
			waived[seam.Kind]++
		} else {
			open = append(open, seam)
		}
	}
	return waived, open
}

// waiverFor returns the reason of a waiver that covers the seam as it now is.
func waiverFor(c *config.Config, seam *quality.Seam) (reason string, ok bool) {
	if w := c.WaiverFor(seam.Sides[0].Object, seam.Sides[1].Object); w.Covers(seam.Shipped) {
		return w.Reason, true
	}
	return "", false
}

// CeilingFor returns the ceiling of a new waiver: a quarter above the seam's error, for the luck of the samples.
func CeilingFor(seam *quality.Seam) float64 { return math.Ceil(1250*seam.Shipped) / 1000 }
