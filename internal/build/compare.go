package build

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/plan"
	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/project"
	"kiln/internal/project/history"
	"kiln/scene"
)

// chunk is one of a world's chunks, with how it stands to baked/ in one round.
type chunk struct {
	*project.Chunk
	neighbours []*chunk
	key        scene.Hash // of all that goes into its files
	state      ChunkState
	reason     string
	memory     footprint
	wanted     bool // by --only
	forced     bool // to be traced whatever the caches hold
	// Fixed is set for a locked chunk whose light is not its job's, so that its neighbours are stitched to its files.
	fixed bool
	fault error // why its retouched files cannot be used
}

// due reports whether the chunk's files are to be written in this round.
func (c *chunk) due() bool { return c.wanted && (c.state == Stale || c.state == Restitch) }

// needed returns the chunks whose light it takes to write the due ones: those, and their neighbours.
func needed(chunks []*chunk) []*chunk {
	return slices.DeleteFunc(slices.Clone(chunks), func(c *chunk) bool {
		return c.fixed || !c.due() && !slices.ContainsFunc(c.neighbours, (*chunk).due)
	})
}

// work is about how long a job takes to trace, in samples of one texel.
func work(job *plan.Job) float64 {
	points := job.Texels()
	for _, o := range job.Own() {
		if o.VertexLit() {
			points += 2 * o.Triangles
		}
	}
	return float64(points)*float64(job.Settings.Trace.Samples+10) + float64(job.Triangles())
}

// compare finds how each of the world's chunks stands to baked/, and why. Edits are those since it was current.
func (o *output) compare(world *project.World, edits []history.Edit, forced []string) ([]*chunk, error) {
	if err := o.writer.Read(world.IDs(), o.budget.Threads); err != nil {
		return nil, project.BadInput(err)
	}
	o.scenarios = world.Config.ScenarioNames()
	var chunks []*chunk
	byID := map[string]*chunk{}
	for _, c := range world.Chunks {
		byID[c.ID] = &chunk{Chunk: c}
		chunks = append(chunks, byID[c.ID])
	}
	for _, c := range chunks {
		for _, id := range c.Neighbours {
			c.neighbours = append(c.neighbours, byID[id])
		}
	}
	o.markLocked(chunks, world.Config)
	for _, c := range chunks {
		c.key = o.publishKey(c)
		c.forced = c.state == "" && slices.Contains(forced, c.ID)
		c.state, c.reason = o.stateOf(c, edits)
	}
	return chunks, project.BadInput(choose(chunks, o.only))
}

// publishKey covers a chunk's own job and what it is stitched to: its neighbours' jobs or, where one
// is fixed, the border that it shipped.
func (o *output) publishKey(c *chunk) scene.Hash {
	parts := fmt.Append(slices.Concat(c.Key[:], c.Export[:]), effortOf(c.Job))
	if len(o.scenarios) > 1 {
		parts = fmt.Appendf(parts, "%q", o.scenarios[1:]) // their files are named after them
	}
	for _, n := range c.neighbours {
		key := n.Key
		if n.fixed {
			key = o.writer.Condition(n.ID).BorderKey
		}
		parts = append(append(parts, key[:]...), n.ID...)
	}
	return scene.HashOf(parts)
}

func effortOf(job *plan.Job) baked.Settings {
	density, t := job.Settings.Lightmap.TexelsPerMeter, job.Settings.Trace
	return baked.Settings{TexelsPerMeter: density, Samples: t.Samples, Bounces: t.Bounces, Denoise: t.Denoise}
}

// locked reports whether a chunk is locked, and has all its files to keep.
func (o *output) locked(id string, settings *config.Config) bool {
	files := o.writer.Condition(id)
	return files.Complete() && settings.Locks(id, files.Stamp.Measures.Objects)
}

// markLocked gives the locked chunks their states, and marks those that are stale or retouched as fixed.
func (o *output) markLocked(chunks []*chunk, settings *config.Config) {
	locked := slices.DeleteFunc(slices.Clone(chunks), func(c *chunk) bool { return !o.locked(c.ID, settings) })
	for _, c := range locked {
		if !o.writer.Condition(c.ID).Intact() {
			_, _, c.fault = o.writer.Folder().Chunk(c.ID)
		}
	}
	// The second pass finds a chunk current that was stitched to a fixed neighbour, and locked afterwards.
	for range 2 {
		for _, c := range locked {
			if c.state == Current || c.fault == nil && o.writer.Condition(c.ID).Stamp.Key == o.publishKey(c) {
				c.state = Current
			} else {
				c.state = Locked
			}
		}
		for _, c := range locked {
			c.fixed = c.state == Locked || !o.writer.Condition(c.ID).Intact()
		}
	}
}

// unknownEdit is the reason where nothing records what was baked, as in a fresh clone.
const unknownEdit = "the scenes or settings changed, or Kiln was updated"

// stateOf returns a chunk's state, and why it is not current. A locked chunk has its state already.
func (o *output) stateOf(c *chunk, edits []history.Edit) (ChunkState, string) {
	files := o.writer.Condition(c.ID)
	switch {
	case c.state == Current:
		return Current, ""
	case c.fault != nil:
		return Locked, c.fault.Error()
	case c.state == Locked:
		return Locked, cmp.Or(c.Blame(edits), unknownEdit)
	case c.forced:
		return Stale, "a rebake was asked for"
	case len(files.Changed) > 0:
		return Stale, files.Changed[0] + " is not as Kiln wrote it"
	case len(files.Lost) > 0:
		return Stale, files.Lost[0] + " is missing, or from a bake that did not finish"
	case files.Stamp == nil:
		return Stale, "it is not baked yet"
	case files.Stamp.Job != c.Key:
		return Stale, cmp.Or(c.Blame(edits), unknownEdit)
	case files.Stamp.Key != c.key:
		return Restitch, cmp.Or(c.Blame(edits), "a neighbour, a name or an exported material has changed")
	}
	return Current, ""
}

// choose marks the chunks that --only names, or all of them. Each choice is a region, or IDs with commas between them.
func choose(chunks []*chunk, only []string) error {
	for _, c := range chunks {
		c.wanted = len(only) == 0
	}
	for _, choice := range only {
		names := strings.Split(choice, ",")
		region := scene.EmptyBox()
		if strings.Contains(choice, ":") {
			a, b := mgl64.Vec3{0, -math.MaxFloat32, 0}, mgl64.Vec3{0, math.MaxFloat32, 0}
			text := strings.Join(strings.Fields(choice), "") + "\n"
			if _, err := fmt.Sscanf(text, "%g,%g:%g,%g\n", &a[0], &a[2], &b[0], &b[2]); err != nil {
				return fmt.Errorf("--only %s is not a region: write two corners in metres, as X0,Z0:X1,Z1", choice)
			}
			names = []string{choice}
			region = region.With(a).With(b).Grow(-1e-3) // a chunk that only touches its edge is not in it
		}
		for _, name := range names {
			name = strings.TrimSpace(name)
			found := false
			for _, c := range chunks {
				if c.ID == name || slices.ContainsFunc(c.Places, region.Overlaps) {
					c.wanted, found = true, true
				}
			}
			if !found && len(chunks) > 0 {
				return fmt.Errorf("--only %s matches no chunk: `kiln plan` lists them", name)
			}
		}
	}
	return nil
}
