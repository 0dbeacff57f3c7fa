// Package report judges a bake: it holds each chunk's measurements to the gates in kiln.toml, says
// what to do about a flaw, and writes the report that a lighting lead signs off.
//
// Its text quotes names as the scenes have them. Pass it through plain.Text for a terminal.
package report

import (
	"math"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/scene/quality"
)

// Measure is one figure of a chunk that a gate can limit.
type Measure struct {
	Key   string // in [gates]
	Title string
	Floor bool // whether more is better, so that its limit is a minimum

	inBytes bool
	seams   []quality.SeamKind // the kinds that it sums up, for which waivers count
	// ofMap is set for the seams of a map, which a chunk need not have.
	ofMap func(*quality.Seams) *quality.MapSeams
	value func(*quality.Measures) float64
	limit func(*config.Gates) float64
}

// The measures. A seam's is its shipped 99th percentile, but for WorstSeam.
var (
	BorderSeam = &Measure{
		Key: "border_seam", Title: "Border seams", seams: []quality.SeamKind{quality.ChunkBorder},
		value: func(m *quality.Measures) float64 { return m.Seams.Border.Shipped.P99 },
		limit: func(g *config.Gates) float64 { return g.BorderSeam },
	}
	JointSeam = &Measure{
		Key: "joint_seam", Title: "Joint seams", seams: []quality.SeamKind{quality.ObjectJoint},
		value: func(m *quality.Measures) float64 { return m.Seams.Joint.Shipped.P99 },
		limit: func(g *config.Gates) float64 { return g.JointSeam },
	}
	ChartSeam = &Measure{
		Key: "chart_seam", Title: "Chart seams", seams: []quality.SeamKind{quality.ChartEdge},
		value: func(m *quality.Measures) float64 { return m.Seams.Chart.Shipped.P99 },
		limit: func(g *config.Gates) float64 { return g.ChartSeam },
	}
	WorstSeam = &Measure{
		Key: "worst_seam", Title: "Worst seam", seams: []quality.SeamKind{quality.ChunkBorder, quality.ObjectJoint},
		value: func(m *quality.Measures) float64 {
			return max(m.Seams.Border.Shipped.Worst, m.Seams.Joint.Shipped.Worst)
		},
		limit: func(g *config.Gates) float64 { return g.WorstSeam },
	}
	DirectionSeam = mapSeam("direction_seam", "Direction seams",
		func(s *quality.Seams) *quality.MapSeams { return &s.Direction },
		func(g *config.Gates) float64 { return g.DirectionSeam })
	ShadowmaskSeam = mapSeam("shadowmask_seam", "Shadowmask seams",
		func(s *quality.Seams) *quality.MapSeams { return &s.Shadowmask },
		func(g *config.Gates) float64 { return g.ShadowmaskSeam })
	Noise = &Measure{
		Key: "noise", Title: "Noise",
		value: func(m *quality.Measures) float64 { return m.Noise },
		limit: func(g *config.Gates) float64 { return g.Noise },
	}
	Coverage = &Measure{
		Key: "min_coverage", Title: "Coverage", Floor: true,
		value: func(m *quality.Measures) float64 { return m.Texels.Coverage() },
		limit: func(g *config.Gates) float64 { return g.MinCoverage },
	}
	Density = &Measure{
		Key: "min_density", Title: "Density", Floor: true,
		value: func(m *quality.Measures) float64 { return m.Texels.Density },
		limit: func(g *config.Gates) float64 { return g.MinDensity },
	}
	Buried = &Measure{
		Key: "buried", Title: "Buried texels",
		value: func(m *quality.Measures) float64 { return share(m.Texels.Buried, m.Texels.Mapped) },
		limit: func(g *config.Gates) float64 { return g.Buried },
	}
	GPUMemory = &Measure{
		Key: "gpu_memory", Title: "GPU memory", inBytes: true,
		value: func(m *quality.Measures) float64 { return float64(m.Memory.GPU) },
		limit: func(g *config.Gates) float64 { return float64(g.GPUMemory) },
	}
	BakeMemory = &Measure{
		Key: "bake_memory", Title: "Bake memory", inBytes: true,
		value: func(m *quality.Measures) float64 { return float64(m.Memory.Bake) },
		limit: func(g *config.Gates) float64 { return float64(g.BakeMemory) },
	}

	// Measures lists them all, in the order that they are shown.
	Measures = []*Measure{
		BorderSeam, JointSeam, ChartSeam, WorstSeam, DirectionSeam, ShadowmaskSeam, Noise, Coverage, Density, Buried, GPUMemory, BakeMemory,
	}
)

func mapSeam(key, title string, ofMap func(*quality.Seams) *quality.MapSeams, limit func(*config.Gates) float64) *Measure {
	return &Measure{
		Key: key, Title: title, ofMap: ofMap, limit: limit,
		value: func(m *quality.Measures) float64 { return ofMap(&m.Seams).Border.P99 },
	}
}

func share(part, whole int) float64 { return float64(part) / float64(max(whole, 1)) }

// Of returns the figure for one chunk.
func (x *Measure) Of(m *quality.Measures) float64 { return x.value(m) }

// Limit returns the gate's limit, which is 0 if the gate is off.
func (x *Measure) Limit(c *config.Config) float64 { return x.limit(&c.Gates) }

// Format writes a figure or a limit with its unit.
func (x *Measure) Format(v float64) string {
	if x.inBytes {
		return plain.Bytes(int64(math.Round(v)))
	}
	return plain.Percent(v)
}

// applies is false for the coverage and density of a chunk that has no lightmap, and for the seams of
// a map that it lacks.
func (x *Measure) applies(m *quality.Measures) bool {
	return m != nil && (!x.Floor || m.Texels.Total() > 0) && !x.Absent(m)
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

// Over reports whether the chunk fails this gate. m may be nil.
func (x *Measure) Over(c *config.Config, m *quality.Measures) bool { return x.Judge(c, m) == Fail }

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
	total := 0
	for _, kind := range x.seams {
		waived, open := seamsOver(c, m, kind, x.Limit(c))
		if len(open) > 0 || waived >= quality.MostListed {
			return false
		}
		total += waived
	}
	return total > 0
}

// seamsOver counts the waived seams of a kind that are over a limit, and returns the others.
func seamsOver(c *config.Config, m *quality.Measures, kind quality.SeamKind, limit float64) (waived int, open []*quality.Seam) {
	for i := range m.Seams.Worst {
		seam := &m.Seams.Worst[i]
		if seam.Kind != kind || seam.Shipped <= limit {
			continue
		}
		if _, ok := waiverFor(c, seam); ok {
			waived++
		} else {
			open = append(open, seam)
		}
	}
	return waived, open
}

func waiverFor(c *config.Config, seam *quality.Seam) (reason string, ok bool) {
	if len(c.Waivers) == 0 {
		return "", false
	}
	return c.Waived(seam.Sides[0].Object, seam.Sides[1].Object)
}
