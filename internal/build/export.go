package build

import (
	"context"

	"kiln/config"
	"kiln/internal/base/ledger"
	"kiln/internal/project"
	"kiln/scene/quality"
)

// Exported says that an [[export]] is current. It comes before Idle, once for each profile.
type Exported struct {
	Profile string  `json:"profile"`
	Folder  string  `json:"folder"`
	Seconds float64 `json:"seconds"`
	Chunks  int     `json:"chunks"`  // with the prefabs
	Written int     `json:"written"` // those that were stale

	// Memory is what a GPU holds of it all, in bytes. StreamMemory is the most that lies within StreamRadius
	// of a viewer, who is then at the X and Z of StreamAt and has StreamChunks loaded.
	Memory       int64      `json:"memory"`
	StreamMemory int64      `json:"stream_memory"`
	StreamRadius float64    `json:"stream_radius"`
	StreamAt     [2]float64 `json:"stream_at"`
	StreamChunks []string   `json:"stream_chunks"`

	// These are taken after decoding. Each error is the worst chunk's 99th percentile.
	EncodingError float64 `json:"encoding_error"`
	Seam          float64 `json:"seam"`
	Clipped       int     `json:"clipped"` // texels

	Failures []string `json:"failures"` // the gates that it fails
}

func (Exported) Kind() string { return "exported" }

// Exporter keeps a project's [[export]] profiles current with its bake. One goroutine calls it at a time.
type Exporter interface {
	// Check refuses, before a bake that will have the given chunks and change some, what Update would refuse after it.
	Check(from ExportSource, chunks, changing []string, sources func() []ledger.Source) error
	// Update brings each profile up to date, emits Exported for it, and returns the gates that they fail.
	Update(ctx context.Context, from ExportSource, emit func(Event)) ([]quality.Failure, error)
	// Review returns the gates that the profiles fail as they stand.
	Review(from ExportSource) []quality.Failure
}

// ExportSource is the bake that an Exporter reads, and its share of the machine.
type ExportSource struct {
	Config         *config.Config
	Project, Baked string   // folders
	Alone          string   // the scene file that is baked by itself, if one is
	Planned        []string // the world's chunks
	Threads        int
	Memory         int64
}

func (o *output) exportSource(world *project.World) ExportSource {
	p := o.project
	return ExportSource{world.Config, p.Dir, p.Out, p.Alone, world.IDs(), o.budget.Threads, o.budget.Jobs}
}

func (o *output) reviewExports(world *project.World) []quality.Failure {
	if o.exporter == nil {
		return nil
	}
	return o.exporter.Review(o.exportSource(world))
}

func (o *output) export(ctx context.Context, world *project.World, emit func(Event)) ([]quality.Failure, error) {
	if o.exporter == nil || len(o.writer.Folder().Entries()) == 0 {
		return o.reviewExports(world), nil
	}
	return o.exporter.Update(ctx, o.exportSource(world), emit)
}
