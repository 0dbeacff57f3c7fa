package cli

import (
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/report"
)

// summary closes a round with what was done and how good the result is.
func (n *narrator) summary(t build.Idle) {
	if len(n.chunks) == 0 {
		n.say("There is nothing to bake yet. Save a .glb, .gltf or .obj file in the project's folder.")
		return
	}
	locked := inState(n.chunks, build.Locked)
	left := append(inState(n.chunks, build.Stale), inState(n.chunks, build.Restitch)...)
	state := "is current"
	if len(locked)+len(left) > 0 {
		state = "is partly current"
	}
	if t.Traced+t.Cached+t.Published == 0 {
		n.say("Nothing to do: %s %s (%s).", n.out, state, plain.Seconds(t.Seconds))
	} else {
		n.say("Done in %s: %s %s.", plain.Seconds(t.Seconds), n.out, state)
		n.say("  Chunks    %s traced, %s from the cache, %s written", plain.Number(t.Traced), plain.Number(t.Cached), plain.Number(t.Published))
	}
	if t.Published > 0 || !n.watching {
		n.figures(report.Review(t.Standing))
	}
	if len(locked) > 0 {
		n.say("  Locked    and stale: %s", some(locked))
	}
	if len(left) > 0 {
		n.say("  Stale     %s", some(left))
	}
}

func (n *narrator) figures(v *report.Verdict) {
	total := report.Sum(n.chunks)
	if total.Texels.Total() == 0 {
		return
	}
	n.say("  Coverage  %s of %s, at %s of the density asked for",
		plain.Percent(total.Texels.Coverage()), plain.Count(total.Texels.Total(), "texel"), plain.Percent(total.Texels.Density))
	n.say("  Seams     %s at borders, %s at joints (worst chunk's 99th percentile)",
		plain.Percent(total.Seams.Border.Shipped.P99), plain.Percent(total.Seams.Joint.Shipped.P99))
	baking := plain.Bytes(total.Memory.Bake) + " for the largest job"
	if n.peak > 0 {
		baking = "about " + plain.Bytes(n.peak) + " to bake"
	}
	n.say("  Memory    %s on disk, %s on a GPU, %s", plain.Bytes(total.Memory.Disk), plain.Bytes(total.Memory.GPU), baking)

	failing := map[string]bool{}
	for _, f := range v.Failures {
		if !f.Outdated() {
			failing[f.Chunk] = true
		}
	}
	if len(failing) > 0 {
		n.say("  Gates     failed in %s; kiln check says where, and what to try", plain.Count(len(failing), "chunk"))
	}
}
