package report

import (
	"cmp"
	"fmt"
	"slices"

	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/scene/quality"
)

func (a *page) chunkCell(id string) cell { return cell{Text: id, Link: a.anchors[id], Class: "id"} }

// failingFirst returns the chunks with the most failures first.
func (a *page) failingFirst(chunks []build.ChunkPlan) []build.ChunkPlan {
	chunks = slices.Clone(chunks)
	slices.SortStableFunc(chunks, func(x, y build.ChunkPlan) int { return a.failures[y.ID] - a.failures[x.ID] })
	return chunks
}

// shownMeasures leaves out the seams of maps that no chunk has.
func shownMeasures(chunks []build.ChunkPlan) []*Measure {
	return slices.DeleteFunc(slices.Clone(Measures), func(x *Measure) bool {
		has := func(c build.ChunkPlan) bool { return !x.Absent(c.Measures) }
		return x.Absent(nil) && !slices.ContainsFunc(chunks, has)
	})
}

func (a *page) chunkTable() table {
	heads, shown := []string{"Chunk", "Verdict"}, shownMeasures(a.now.chunks)
	for _, x := range shown {
		heads = append(heads, x.Title)
	}
	chunks := a.failingFirst(a.now.chunks)
	t := tabulate(chunks, maxChunks, "chunks.csv", heads, func(chunk build.ChunkPlan) []cell {
		cells := []cell{a.chunkCell(chunk.ID), a.chunkBadge(chunk)}
		for _, x := range shown {
			cells = append(cells, a.judged(x, chunk.Measures))
		}
		return cells
	})
	for i := range t.Rows {
		t.Rows[i].Anchor = fmt.Sprint("chunk-", i)
		a.anchors[chunks[i].ID] = t.Rows[i].Anchor
	}
	return t
}

func (a *page) chunkBadge(chunk build.ChunkPlan) cell {
	if a.failures[chunk.ID] == 0 {
		return badge(Pass)
	}
	c := badge(Fail)
	if chunk.State != build.Current || chunk.Measures == nil {
		c.Text = notCurrent(chunk).Gate
	}
	return c
}

// extremes returns the chunks with the best and the worst figure, or nils if none has one.
func (x *Measure) extremes(chunks []build.ChunkPlan) (best, worst *build.ChunkPlan) {
	for i := range chunks {
		chunk := &chunks[i]
		if !x.applies(chunk.Measures) {
			continue
		}
		if worst == nil || x.worse(x.Of(chunk.Measures), x.Of(worst.Measures)) {
			worst = chunk
		}
		if best == nil || x.worse(x.Of(best.Measures), x.Of(chunk.Measures)) {
			best = chunk
		}
	}
	return best, worst
}

// Gates returns the gates that are on, those that fail first, or else the ones that are off.
func (a *page) Gates(on bool) table {
	heads := []string{"Gate", "Result", "Limit", "Worst figure", "In chunk", "Chunks failing"}
	t := tabulate(Measures, len(Measures), "", heads, a.gateRow)
	add := func(title, key string, on bool, counts func(*quality.Failure) bool) {
		chunks := map[string]bool{}
		for _, f := range a.Verdict.All() {
			if counts(&f) {
				chunks[f.Chunk] = true
			}
		}
		status := Ungated
		if len(chunks) > 0 {
			status = Fail
		} else if on {
			status = Pass
		}
		t.Rows = append(t.Rows, row{Cells: gateCells(title, key, status, len(chunks))})
	}
	type failure = *quality.Failure
	add("Problems", "problems", len(a.config.Gates.Problems) > 0, func(f failure) bool { return f.Gate == "problems" })
	add("The bake is current", "", true, failure.Outdated)
	add("Exports", "[[export]]", len(a.config.Exports) > 0, func(f failure) bool { return f.Profile != "" })
	order := []Status{Fail, Waived, Pass, Ungated}
	rank := func(r row) int { return slices.Index(order, Status(r.Cells[1].Text)) }
	t.Rows = slices.DeleteFunc(t.Rows, func(r row) bool { return (order[rank(r)] != Ungated) != on })
	slices.SortStableFunc(t.Rows, func(x, y row) int { return rank(x) - rank(y) })
	return t
}

func gateCells(title, key string, status Status, failing int) []cell {
	return []cell{{Text: title, Note: key, Class: "gate"}, badge(status), blank, blank, {}, number(failing)}
}

func (a *page) gateRow(x *Measure) []cell {
	counts, failing, chunks := map[Status]int{}, map[string]bool{}, inEveryScenario(a.now.all)
	for _, chunk := range chunks {
		status := x.Judge(a.config, chunk.Measures)
		counts[status]++
		if status == Fail {
			failing[chunk.ID] = true
		}
	}
	status := Ungated
	for _, s := range []Status{Pass, Waived, Fail} {
		if counts[s] > 0 {
			status = s
		}
	}
	cells := gateCells(x.Title, x.Key, status, len(failing))
	if limit := x.Limit(a.config); limit > 0 && x.Floor {
		cells[2] = figure("≥ "+x.Format(limit), limit)
	} else if limit > 0 {
		cells[2] = figure("≤ "+x.Format(limit), limit)
	}
	if _, worst := x.extremes(chunks); worst != nil {
		cells[3], cells[4] = a.judged(x, worst.Measures), a.chunkCell(worst.ID)
	}
	return cells
}

func (a *page) Failures() table {
	groups := a.Verdict.Queue()
	heads := []string{"Chunk", "What fails, and where", "What to try, and why"}
	return tabulate(groups, maxRows, "failures.csv", heads, func(g *Failures) []cell {
		chunks := a.chunkCell(g.Chunk)
		if len(g.Chunks) > 1 {
			chunks.Note = "and " + plain.Number(len(g.Chunks)-1) + " more"
		}
		return []cell{chunks, prose(g.What, g.Where()), prose(g.Remedy, g.Cause)}
	})
}

// InChunk is one entry of a chunk's measures.
type InChunk[T any] struct {
	Chunk string
	Item  *T
}

// Problems returns the problems of all the chunks.
func Problems(chunks []build.ChunkPlan) []InChunk[quality.Problem] {
	return gather(chunks, problemsOf)
}

// Objects returns the lightmapped objects of all the chunks, those with the most texels first.
func Objects(chunks []build.ChunkPlan) []InChunk[quality.Usage] {
	objects := gather(chunks, func(m *quality.Measures) []quality.Usage { return m.Objects })
	slices.SortStableFunc(objects, func(x, y InChunk[quality.Usage]) int { return y.Item.Texels - x.Item.Texels })
	return objects
}

func gather[T any](chunks []build.ChunkPlan, list func(*quality.Measures) []T) (all []InChunk[T]) {
	for _, chunk := range measured(chunks) {
		items := list(chunk.Measures)
		for i := range items {
			all = append(all, InChunk[T]{chunk.ID, &items[i]})
		}
	}
	return all
}

func (a *page) Problems() table {
	problems := Problems(a.now.chunks)
	// The gated kinds go first, then the rarest, so that a flood of one kind hides no other.
	rank := map[quality.ProblemKind]int{}
	for _, p := range problems {
		if !slices.Contains(a.config.Gates.Problems, p.Item.Kind) {
			rank[p.Item.Kind]++
		}
	}
	slices.SortStableFunc(problems, func(x, y InChunk[quality.Problem]) int {
		return cmp.Or(rank[x.Item.Kind]-rank[y.Item.Kind],
			cmp.Compare(x.Item.Object.File, y.Item.Object.File), cmp.Compare(x.Item.Object.Name, y.Item.Object.Name))
	})
	heads := []string{"Object", "Problem", "Chunk", "Position", "Detail"}
	return tabulate(problems, maxRows, "problems.csv", heads, func(p InChunk[quality.Problem]) []cell {
		kind := badge(Ungated)
		if rank[p.Item.Kind] == 0 {
			kind = badge(Fail)
		}
		kind.Text = string(p.Item.Kind)
		return []cell{named(p.Item.Object), kind, a.chunkCell(p.Chunk), position(p.Item.Position),
			prose(p.Item.Detail, "")}
	})
}

func (a *page) Objects() table {
	objects := Objects(a.now.chunks)
	total := Sum(a.now.chunks).Texels.Total()
	heads := []string{
		"Object", "Chunk", "Texels", "Of all pages", "Coverage", "Buried", "Charts", "Density", "Noise",
		"Splits", "Backs",
	}
	return tabulate(objects, maxObjects, "objects.csv", heads, func(o InChunk[quality.Usage]) []cell {
		u := o.Item
		return []cell{named(u.Object), a.chunkCell(o.Chunk), number(u.Texels), percent(share(u.Texels, total)),
			percent(share(u.Mapped, u.Texels)), percent(share(u.Buried, u.Mapped)), number(u.Charts),
			percent(u.Density), percent(u.Noise), number(u.Splits), number(u.Backs)}
	})
}

var seamHeads = []string{"Object", "Meets", "Kind", "Chunk", "Position", "Raw", "Shipped"}

func (a *page) seamCells(s ListedSeam) []cell {
	return []cell{named(s.Sides[0].Object), named(s.Sides[1].Object), words(string(s.Kind)), a.chunkCell(s.Chunk),
		position(s.Position), percent(s.Raw), percent(s.Shipped).marked(s.Judge(a.config))}
}

func (a *page) Seams() table {
	t := tabulate(a.pickSeams(maxRows), maxRows, "", seamHeads, a.seamCells)
	if listed := len(a.Verdict.Seams) - len(a.Verdict.Waived()); listed > len(t.Rows) {
		t.Left = fmt.Sprintf("These are %d of %s: those that fail a gate, then the worst of each kind. "+
			"All are in seams.csv.", len(t.Rows), plain.Number(listed))
	}
	return t
}

func (a *page) Waived() table {
	heads := append(slices.Clip(seamHeads), "Reason")
	return tabulate(a.Verdict.Waived(), maxRows, "seams.csv", heads, func(s ListedSeam) []cell {
		return append(a.seamCells(s), prose(s.Waiver, ""))
	})
}
