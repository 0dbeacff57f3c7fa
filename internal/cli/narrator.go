package cli

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/report"
)

const (
	// progressEvery is the seconds between lines of progress in a pipe.
	progressEvery = 10
	// maxNamed is how many files, edits or chunks a line names before it counts the rest.
	maxNamed = 8
)

// narrator tells a bake's events as they come: a bar on a terminal, lines in a pipe, or JSON.
type narrator struct {
	*console
	out      string // the output folder, as the user would write it
	watching bool

	// The rest is of the round in hand.
	peak        int64   // the process's memory
	lastLine    float64 // when progress was last told in a pipe
	awaitsLight bool    // whether a save has yet to show
}

func (a *app) narrator(watching bool) *narrator {
	_, out := a.folders()
	return &narrator{console: a.console, out: out, watching: watching}
}

func (n *narrator) tell(event build.Event) {
	switch e := event.(type) {
	case build.Warning:
		n.warn(e.Message)
		return
	case build.Failed:
		n.fail(e.Message)
		return
	case build.Changed, build.Planned:
		n.failure = "" // the same fault after a new save is news
	}
	if n.json {
		n.send(event.Kind(), event)
		return
	}
	switch e := event.(type) {
	case build.Changed:
		n.awaitsLight = true
		n.say("")
		n.say("%s saved %s", e.At.Format("15:04:05"), plain.List(e.Files, maxNamed))
	case build.Planned:
		n.planned(e)
	case build.Progress:
		n.progress(e)
	case build.Live:
		if n.awaitsLight {
			n.awaitsLight = false
			n.say("First light after %s", plain.Seconds(e.Seconds))
		}
	case build.Baked:
		if e.Machine != "" {
			e.Chunk += " on " + e.Machine
		}
		n.step(e.Seconds, "baked", e.Chunk, e.Reason)
	case build.Cached:
		n.step(e.Seconds, "cached", e.Chunk, e.Reason)
	case build.Exported:
		if e.Written > 0 || !n.watching {
			n.sayExported(e)
		}
	case build.Idle:
		n.summary(e)
	case build.Stopped:
		n.say("Stopped after %s, with %s traced: %s",
			plain.Seconds(e.Seconds), plain.Count(e.Traced, "chunk"), e.Reason)
	}
}

func (n *narrator) planned(p build.Planned) {
	n.peak, n.lastLine = 0, 0
	if len(p.Chunks) == 0 {
		return
	}
	n.say("%s", describeWorld(p))
	for i, edit := range p.Edits {
		if i == maxNamed {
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
		fmt.Sprintf("%3d%%", int(100*done)), timeLeft(p), plain.Count(p.Queued+len(p.Active), "chunk") + " to go",
		fmt.Sprintf("%.1f Mrays/s", p.RaysPerSecond/1e6), plain.Bytes(p.Memory.Process),
	} {
		if utf8.RuneCountInString(line)+2+len(figure) > width {
			break
		}
		line += "  " + figure
	}
	return line
}

// describeWorld sums up a plan in one line.
func describeWorld(p build.Planned) string {
	prefabs := 0
	for _, chunk := range p.Chunks {
		prefabs += min(len(chunk.Prefab), 1)
	}
	line := fmt.Sprintf("%s, %s, %s and %s in %s", plain.Count(p.Files, "file"), plain.Count(p.Objects, "object"),
		plain.Count(p.Triangles, "triangle"), plain.Count(p.Lights, "light"),
		plain.Count(len(p.Chunks)-prefabs, "chunk"))
	if prefabs > 0 {
		line += fmt.Sprintf(" and %s, placed %s",
			plain.Count(prefabs, "prefab"), plain.Count(len(p.Placements), "time"))
	}
	var states []string
	for _, state := range []build.ChunkState{build.Stale, build.Restitch, build.Locked, build.Current} {
		if count := len(inState(p.Chunks, state)); count > 0 {
			words := strings.Replace(string(state), "restitch", "to restitch", 1)
			states = append(states, plain.Number(count)+" "+words)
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

// summary closes a round with what was done and how good the result is.
func (n *narrator) summary(t build.Idle) {
	chunks := t.BakeStatus.Chunks
	if len(chunks) == 0 {
		n.say("There is nothing to bake yet. Save a scene, such as a .glb or .blend, in the project's folder.")
		return
	}
	locked := inState(chunks, build.Locked)
	left := append(inState(chunks, build.Stale), inState(chunks, build.Restitch)...)
	state := "is current"
	if len(locked)+len(left) > 0 {
		state = "is partly current"
	}
	if t.Traced+t.Cached+t.Published == 0 {
		n.say("Nothing to do: %s %s (%s).", n.out, state, plain.Seconds(t.Seconds))
	} else {
		n.say("Done in %s: %s %s.", plain.Seconds(t.Seconds), n.out, state)
		n.say("  Chunks    %s traced, %s from the cache, %s written",
			plain.Number(t.Traced), plain.Number(t.Cached), plain.Number(t.Published))
	}
	if t.Published > 0 || !n.watching {
		n.figures(t.BakeStatus)
	}
	if len(locked) > 0 {
		n.say("  Locked    and stale: %s", plain.List(locked, maxNamed))
	}
	if len(left) > 0 {
		n.say("  Stale     %s", plain.List(left, maxNamed))
	}
}

func (n *narrator) figures(s build.BakeStatus) {
	total := report.Sum(s.Chunks)
	if total.Texels.Total() == 0 {
		return
	}
	n.say("  Coverage  %s of %s, at %s of the density asked for", plain.Percent(total.Texels.Coverage()),
		plain.Count(total.Texels.Total(), "texel"), plain.Percent(total.Texels.Density))
	n.say("  Seams     %s at borders, %s at joints (worst chunk's 99th percentile)",
		plain.Percent(total.Seams.Border.Shipped.P99), plain.Percent(total.Seams.Joint.Shipped.P99))
	baking := plain.Bytes(total.Memory.Bake) + " for the largest job"
	if n.peak > 0 {
		baking = "about " + plain.Bytes(n.peak) + " to bake"
	}
	n.say("  Memory    %s on disk, %s on a GPU, %s",
		plain.Bytes(total.Memory.Disk), plain.Bytes(total.Memory.GPU), baking)

	failing := map[string]bool{}
	for _, f := range report.Review(s).Failures {
		if !f.Outdated() {
			failing[f.Chunk] = true
		}
	}
	if len(failing) > 0 {
		n.say("  Gates     failed in %s; kiln check says where, and what to try", plain.Count(len(failing), "chunk"))
	}
}
