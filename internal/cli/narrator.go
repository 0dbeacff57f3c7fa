package cli

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"kiln/internal/base/plain"
	"kiln/internal/build"
)

const (
	// progressEvery is the seconds between lines of progress in a pipe.
	progressEvery = 10
	// mostNamed is how many files, edits or chunks a line names before it counts the rest.
	mostNamed = 8
)

// narrator tells a bake's events as they come: a bar on a terminal, lines in a pipe, or JSON.
type narrator struct {
	*console
	out      string // the output folder, as the user would write it
	watching bool

	// The rest is of the round in hand.
	chunks   []build.ChunkPlan
	index    map[string]int
	peak     int64   // the process's memory
	lastLine float64 // when progress was last told in a pipe
}

func newNarrator(c *console, o build.Options, watching bool) *narrator {
	_, out := folders(o)
	return &narrator{console: c, out: out, watching: watching}
}

func (n *narrator) tell(event build.Event) {
	switch e := event.(type) {
	case build.Warning:
		n.warn(e.Message)
	case build.Failed:
		n.fail(e.Message)
	case build.Changed, build.Planned:
		n.failure = "" // the same fault after a new save is news
		n.pass(event)
	default:
		n.pass(event)
	}
}

func (n *narrator) pass(event build.Event) {
	if n.json {
		n.send(event)
		return
	}
	switch e := event.(type) {
	case build.Changed:
		n.say("")
		n.say("%s saved %s", e.At.Format("15:04:05"), some(e.Files))
	case build.Planned:
		n.planned(e)
	case build.Progress:
		n.progress(e)
	case build.Drafted:
		n.step(e.Seconds, "drafted", e.Chunk, "")
	case build.Baked:
		if e.Machine != "" {
			e.Chunk += " on " + e.Machine
		}
		n.step(e.Seconds, "baked", e.Chunk, e.Reason)
	case build.Cached:
		n.step(e.Seconds, "cached", e.Chunk, e.Reason)
	case build.Published:
		if i, ok := n.index[e.Chunk]; ok {
			n.chunks[i].State = build.Current
		}
	case build.Measured:
		if i, ok := n.index[e.Chunk]; ok {
			n.chunks[i].Measures = e.Measures
		}
	case build.Exported:
		if e.Written > 0 || !n.watching {
			n.sayExported(e)
		}
	case build.Idle:
		n.summary(e)
	case build.Stopped:
		n.say("Stopped after %s, with %s traced: %s", plain.Seconds(e.Seconds), plain.Count(e.Traced, "chunk"), e.Reason)
	}
}

func (n *narrator) planned(p build.Planned) {
	n.chunks = append([]build.ChunkPlan(nil), p.Chunks...)
	n.index, n.peak, n.lastLine = map[string]int{}, 0, 0
	for i, chunk := range p.Chunks {
		n.index[chunk.ID] = i
	}
	if len(p.Chunks) == 0 {
		return
	}
	n.say("%s", world(p))
	for i, edit := range p.Edits {
		if i == mostNamed {
			n.say("  and %s more", plain.Number(len(p.Edits)-i))
			break
		}
		n.say("  %s", edit)
	}
}

// step tells of one chunk. On a terminal the bar stands for these lines.
func (n *narrator) step(seconds float64, verb, chunk, reason string) {
	if n.columns() > 0 {
		return
	}
	if reason != "" {
		chunk += ": " + reason
	}
	n.say("%7.1f s  %-7s %s", seconds, verb, chunk)
}

func (n *narrator) progress(p build.Progress) {
	n.peak = max(n.peak, p.Memory.Process)
	if columns := n.columns(); columns > 0 {
		n.showStatus(bar(p, columns-1))
	} else if p.Seconds >= n.lastLine+progressEvery {
		n.lastLine = p.Seconds
		n.say("%7.1f s  %.0f%% done, %s", p.Seconds, 100*p.Done, timeLeft(p))
	}
}

func timeLeft(p build.Progress) string {
	if p.Left <= 0 {
		return "estimating"
	}
	return plain.Seconds(p.Left) + " left"
}

// bar draws progress in at most width columns, and drops the least needed figures to fit.
func bar(p build.Progress, width int) string {
	done := min(max(p.Done, 0), 1)
	cells := min(width/3, 32)
	filled := int(done * float64(cells))
	line := strings.Repeat("█", filled) + strings.Repeat("░", cells-filled)
	for _, figure := range []string{
		fmt.Sprintf("%3d%%", int(100*done)), timeLeft(p),
		plain.Count(p.Queued+len(p.Active), "chunk") + " to go", fmt.Sprintf("%.1f Mrays/s", p.RaysPerSecond/1e6), plain.Bytes(p.Memory.Process),
	} {
		if utf8.RuneCountInString(line)+2+len(figure) > width {
			break
		}
		line += "  " + figure
	}
	return line
}

// some lists the first few names, and counts the rest.
func some(names []string) string {
	if len(names) <= mostNamed {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %s more", strings.Join(names[:mostNamed], ", "), plain.Number(len(names)-mostNamed))
}

// world sums up a plan in one line.
func world(p build.Planned) string {
	prefabs := 0
	for _, chunk := range p.Chunks {
		prefabs += min(len(chunk.Prefab), 1)
	}
	line := fmt.Sprintf("%s, %s, %s and %s in %s", plain.Count(p.Files, "file"), plain.Count(p.Objects, "object"),
		plain.Count(p.Triangles, "triangle"), plain.Count(p.Lights, "light"), plain.Count(len(p.Chunks)-prefabs, "chunk"))
	if prefabs > 0 {
		line += fmt.Sprintf(" and %s, placed %s", plain.Count(prefabs, "prefab"), plain.Count(len(p.Placements), "time"))
	}
	var states []string
	for _, s := range []struct {
		state build.ChunkState
		words string
	}{{build.Stale, "stale"}, {build.Restitch, "to restitch"}, {build.Locked, "locked"}, {build.Current, "current"}} {
		if count := len(inState(p.Chunks, s.state)); count > 0 {
			states = append(states, plain.Number(count)+" "+s.words)
		}
	}
	return line + ": " + strings.Join(states, ", ")
}

func inState(chunks []build.ChunkPlan, state build.ChunkState) (ids []string) {
	for _, chunk := range chunks {
		if chunk.State == state {
			ids = append(ids, chunk.ID)
		}
	}
	return ids
}
