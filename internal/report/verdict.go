package report

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/scene/quality"
)

// Verdict is the judgement on a whole world.
type Verdict struct {
	Failures []quality.Failure // of the bake
	Exports  []quality.Failure
	// Seams are all that the chunks list, worst first. A border is given once, not once a side.
	Seams []ListedSeam
	// Unused are the waivers that match no listed seam.
	Unused []config.Waiver
}

// ListedSeam is a seam with the chunk that lists it.
type ListedSeam struct {
	*quality.Seam
	Chunk    string
	Measures *quality.Measures
	Waiver   string // the reason, if it is waived
}

// Judge returns Fail for a seam that is over the limit of a gate that its chunk fails.
func (s ListedSeam) Judge(c *config.Config) Status {
	if s.Waiver != "" {
		return Waived
	}
	for _, x := range Measures {
		if slices.Contains(x.seams, s.Kind) && s.Shipped > x.Limit(c) && x.Judge(c, s.Measures) == Fail {
			return Fail
		}
	}
	return Pass
}

// manifestName stands for a chunk's ID where only the manifest is stale.
const manifestName = "manifest.json"

// Review says whether a bake may ship. Every command, and the workstation, takes its verdict from here.
func Review(s build.BakeStatus) *Verdict {
	c := cmp.Or(s.Config, config.Default())
	v := &Verdict{Seams: ListSeams(c, s.Chunks), Exports: s.Exports}
	if s.Fault != "" {
		v.Failures = append(v.Failures, quality.Failure{
			Gate: "unreadable", What: "The scenes cannot be read, so the bake may be stale", Cause: s.Fault,
			Remedy: "Mend that, and run kiln bake.",
		})
	}
	if len(c.Scene.Solo) > 0 {
		v.Failures = append(v.Failures, quality.Failure{
			Chunk: config.FileName, Gate: "solo", What: "A light is soloed, so all the others are off",
			Remedy: "Take scene.solo out of kiln.toml.",
		})
	}
	for _, chunk := range s.Chunks {
		v.Failures = append(v.Failures, ReviewChunk(c, chunk)...)
	}
	if s.Manifest != "" {
		v.Failures = append(v.Failures, stale(manifestName, s.Manifest))
	}
	everySeam := v.Seams
	if len(c.Scenarios) > 1 && len(c.Waivers) > 0 {
		everySeam = ListSeams(c, inEveryScenario(s.Chunks))
	}
	for _, w := range c.Waivers {
		alone := &config.Config{Waivers: []config.Waiver{w}}
		named := func(s ListedSeam) bool { return alone.WaiverFor(s.Sides[0].Object, s.Sides[1].Object) != nil }
		if !slices.ContainsFunc(everySeam, named) {
			v.Unused = append(v.Unused, w)
		}
	}
	return v
}

// ReviewChunk returns one chunk's part of the verdict. One that is not current fails for that, and its old figures
// are judged too.
func ReviewChunk(c *config.Config, chunk build.ChunkPlan) (failures []quality.Failure) {
	if chunk.State != build.Current || chunk.Measures == nil {
		failures = append(failures, notCurrent(chunk))
	}
	if chunk.Measures != nil {
		failures = append(failures, checkScenarios(c, chunk)...)
	}
	return failures
}

// checkScenarios holds a chunk to the gates in each scenario. A failure that they all have, as one of density is, comes
// once and names none.
func checkScenarios(c *config.Config, chunk build.ChunkPlan) (failures []quality.Failure) {
	names := c.ScenarioNames()
	if len(names) < 2 {
		return check(c, chunk.ID, chunk.Measures)
	}
	each, counts := make([][]quality.Failure, len(names)), map[[2]string]int{}
	keyOf := func(f quality.Failure) [2]string { return [2]string{f.What, f.Where()} }
	for i, name := range names {
		each[i] = check(c, chunk.ID, chunk.In(name).Measures)
		for _, f := range each[i] {
			counts[keyOf(f)]++
		}
	}
	for i, name := range names {
		for _, f := range each[i] {
			if counts[keyOf(f)] < len(names) {
				f.Scenario, f.What = name, "Scenario "+name+": "+f.What
			}
			if i == 0 || f.Scenario != "" {
				failures = append(failures, f)
			}
		}
	}
	return failures
}

// Passed reports whether the bake and its exports may ship.
func (v *Verdict) Passed() bool { return len(v.Failures)+len(v.Exports) == 0 }

// All returns the failures of the bake, and then those of its exports in the same form.
func (v *Verdict) All() []quality.Failure {
	all := slices.Clone(v.Failures)
	for _, f := range v.Exports {
		f.Gate = "export." + f.Gate
		f.What = "Export " + f.Profile + ": " + f.What
		all = append(all, f)
	}
	return all
}

// Waived returns the seams that have a waiver, worst first.
func (v *Verdict) Waived() []ListedSeam {
	return slices.DeleteFunc(slices.Clone(v.Seams), func(s ListedSeam) bool { return s.Waiver == "" })
}

func stale(chunk, why string) quality.Failure {
	return quality.Failure{Chunk: chunk, Gate: "stale", What: "The bake is stale", Cause: why, Remedy: "Run kiln bake."}
}

func notCurrent(chunk build.ChunkPlan) quality.Failure {
	f := stale(chunk.ID, chunk.Reason)
	switch {
	case chunk.State == build.Locked:
		f.Gate, f.What = "locked", "The bake is stale, and locked"
		f.Remedy = "Take it out of chunks.locked and run kiln bake, or undo the change."
	case chunk.Measures == nil:
		f.Gate, f.What = "missing", "The bake is missing"
	}
	return f
}

// ListSeams returns the seams that chunks list, worst first.
func ListSeams(c *config.Config, chunks []build.ChunkPlan) []ListedSeam {
	var seams []ListedSeam
	for _, chunk := range measured(chunks) {
		for i := range chunk.Measures.Seams.Worst {
			seam := &chunk.Measures.Seams.Worst[i]
			reason, _ := waiverFor(c, seam)
			seams = append(seams, ListedSeam{seam, chunk.ID, chunk.Measures, reason})
		}
	}
	slices.SortStableFunc(seams, func(a, b ListedSeam) int { return cmp.Compare(b.Shipped, a.Shipped) })

	type side struct {
		object quality.Object
		chunk  string
	}
	seen := map[[2]side]bool{}
	return slices.DeleteFunc(seams, func(s ListedSeam) bool {
		if s.Kind != quality.ChunkBorder {
			return false
		}
		own, other := side{s.Sides[0].Object, s.Chunk}, side{s.Sides[1].Object, s.Sides[1].Chunk}
		if seen[[2]side{other, own}] {
			return true
		}
		seen[[2]side{own, other}] = true
		return false
	})
}

// Failures are one failure, and all the chunks that have it.
type Failures struct {
	quality.Failure
	Chunks []string
	Seam   *ListedSeam // that it is placed at, if Queue returned it and there is one
}

// Queue returns what blocks shipping, worst first.
func (v *Verdict) Queue() []*Failures {
	groups := Group(v.All())
	for _, g := range groups {
		if len(g.Objects) != 2 {
			continue
		}
		// A border is listed from only one of its sides.
		at := slices.IndexFunc(v.Seams, func(s ListedSeam) bool {
			own, other := s.Sides[0].Object, s.Sides[1].Object
			mirrored := s.Sides[1].Chunk == g.Chunk && own == g.Objects[1] && other == g.Objects[0]
			return s.Position == *g.Position || mirrored
		})
		if at >= 0 {
			g.Seam = &v.Seams[at]
		}
	}
	slices.SortStableFunc(groups, func(x, y *Failures) int { return cmp.Compare(y.excess(), x.excess()) })
	return groups
}

// excess is how many times a figure is past its limit. A failure with no figure comes before all.
func (f *Failures) excess() float64 {
	if f.Limit == 0 {
		return math.Inf(1)
	}
	return max(f.Value/f.Limit, f.Limit/f.Value)
}

// Group gathers the failures that say the same and have no place, as a stale world's do.
func Group(failures []quality.Failure) []*Failures {
	var groups []*Failures
	same := map[[3]string]*Failures{}
	for _, f := range failures {
		key := [3]string{f.What, f.Cause, f.Remedy}
		if group := same[key]; group != nil && f.Position == nil {
			group.Chunks = append(group.Chunks, f.Chunk)
			continue
		}
		groups = append(groups, &Failures{Failure: f, Chunks: []string{f.Chunk}})
		if f.Position == nil {
			same[key] = groups[len(groups)-1]
		}
	}
	return groups
}

// Sum returns the figures of a whole world. Texels and the pages' sizes are totals, and density and
// noise are means over the mapped texels. The light's seams and the bake's memory are the worst chunk's.
func Sum(chunks []build.ChunkPlan) *quality.Measures {
	sum := new(quality.Measures)
	t, seams := &sum.Texels, &sum.Seams
	for _, chunk := range measured(chunks) {
		m := chunk.Measures
		t.Mapped += m.Texels.Mapped
		t.Padding += m.Texels.Padding
		t.Empty += m.Texels.Empty
		t.Buried += m.Texels.Buried
		t.Density += float64(m.Texels.Mapped) * m.Texels.Density
		sum.Noise += float64(m.Texels.Mapped) * m.Noise
		sum.Memory.Bake = max(sum.Memory.Bake, m.Memory.Bake)
		sum.Memory.Disk += m.Memory.Disk
		sum.Memory.GPU += m.Memory.GPU
		addSeams(&seams.Border, m.Seams.Border)
		addSeams(&seams.Joint, m.Seams.Joint)
		addSeams(&seams.Chart, m.Seams.Chart)
	}
	mapped := float64(max(sum.Texels.Mapped, 1))
	sum.Texels.Density /= mapped
	sum.Noise /= mapped
	return sum
}

func addSeams(sum *quality.SeamErrors, e quality.SeamErrors) {
	sum.Length += e.Length
	sum.Raw, sum.Shipped = worseOf(sum.Raw, e.Raw), worseOf(sum.Shipped, e.Shipped)
}

func worseOf(a, b quality.Spread) quality.Spread {
	return quality.Spread{Mean: max(a.Mean, b.Mean), P99: max(a.P99, b.P99), Worst: max(a.Worst, b.Worst)}
}

// Summary counts the failures of a verdict on so many chunks, in a sentence.
func (v *Verdict) Summary(chunks int) string {
	failing, ofChunks := map[string]bool{}, 0
	var parts []string
	for _, f := range v.Failures {
		switch f.Chunk {
		case "":
			parts = append(parts, "1 failure in reading the scenes")
		case manifestName, config.FileName:
			parts = append(parts, "1 failure in "+f.Chunk)
		default:
			failing[f.Chunk] = true
			ofChunks++
		}
	}
	if ofChunks > 0 {
		where := plain.Number(len(failing)) + " of " + plain.Count(chunks, "chunk")
		parts = append(parts, plain.Count(ofChunks, "failure")+" in "+where)
	}
	if len(v.Exports) > 0 {
		parts = append(parts, plain.Count(len(v.Exports), "failure")+" in the exports")
	}
	return strings.Join(parts, ", and ") + "."
}
