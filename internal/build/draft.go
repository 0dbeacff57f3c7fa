package build

import (
	"context"
	"slices"

	"kiln/scene"
	"kiln/scene/quality"
)

// Preset is how far a watch takes its chunks.
type Preset string

// The presets. The first two send stale chunks as drafts, and leave baked/ alone.
const (
	Draft      Preset = "draft"
	Preview    Preset = "preview"
	Production Preset = "production" // as kiln.toml says, after a draft
	noDrafts   Preset = ""
)

// draftShare is the share of the samples that each preset drafts with.
var draftShare = map[Preset]float64{Production: 1.0 / 32, Draft: 1.0 / 16, Preview: 1.0 / 4}

// SetPreset chooses how far a watch takes its chunks, and starts a new round.
func (c *controls) SetPreset(preset Preset) {
	if draftShare[preset] > 0 {
		c.change(func() {
			c.preset = preset
			c.pending.restart = true
		})
	}
}

// Drafted carries a quick, rough result, which is not written to baked/.
type Drafted struct {
	Chunk   string  `json:"chunk"`
	Seconds float64 `json:"seconds"`

	Data     *scene.Chunk      `json:"-"`
	Measures *quality.Measures `json:"-"` // without border seams
	// Texture decodes an image that Data's materials name. It may be called from any goroutine.
	Texture func(scene.Hash) (*scene.Bitmap, error) `json:"-"`
}

func (Drafted) Kind() string { return "drafted" }

// onlyDrafts reports whether the round is to leave baked/ stale.
func (r *round) onlyDrafts() bool {
	return (r.preset == Draft || r.preset == Preview) && slices.ContainsFunc(r.chunks, (*chunk).due)
}

// withDrafts puts a draft before each task that traces a stale chunk.
func (r *round) withDrafts(tasks []*task) []*task {
	var drafts []*task
	only := r.onlyDrafts()
	for _, t := range tasks {
		if r.preset != noDrafts && t.traces && t.chunk.state == Stale && t.chunk.wanted && (t.work > 0 || only) {
			drafts = append(drafts, r.draftTask(t))
			t.after(drafts[len(drafts)-1])
		}
	}
	if only {
		tasks = nil
	}
	tasks = slices.Concat(drafts, tasks)
	// The draft nearest to the edit is what the user waits for, so it has every thread to itself.
	if len(drafts) > 0 {
		for _, t := range tasks[1:] {
			t.after(drafts[0])
		}
	}
	return tasks
}

func (r *round) draftTask(trace *task) *task {
	c, m := trace.chunk, r.machine
	job := c.Draft(draftShare[r.preset])
	run := func(ctx context.Context, t *task) error {
		if trace.ended.Load() {
			return nil // the cluster was quicker, and a draft would hide its result
		}
		raw, err := m.Baker.Trace(ctx, job, &t.meter)
		if err != nil {
			return err
		}
		done, err := m.Baker.Finish(ctx, job, raw, nil)
		if err == nil && !trace.ended.Load() {
			r.emit(Drafted{c.ID, r.seconds(), done.Chunk, &done.Measures, m.Assets.Texture})
		}
		return err
	}
	return &task{run: run, memory: c.memory.tracing(), chunk: c, draft: true, work: work(job)}
}
