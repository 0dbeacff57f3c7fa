package build

import (
	"context"
	"path/filepath"

	"kiln/config"
	"kiln/internal/base/ledger"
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

func (Exported) event() string { return "exported" }

// isExport reports whether a folder is an export's, finished or not.
func isExport(dir string) bool {
	return stateOf(filepath.Join(dir, ledger.ExportMarker)) != fileState{}
}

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

func (w *Workspace) exportSource(world *world) ExportSource {
	return ExportSource{world.config, w.dir, w.out, w.single, world.chunkIDs(), w.options.Threads, w.budget.jobs}
}

func (w *Workspace) reviewExports(world *world) []quality.Failure {
	if w.options.Exporter == nil {
		return nil
	}
	return w.options.Exporter.Review(w.exportSource(world))
}

func (r *round) export(ctx context.Context) ([]quality.Failure, error) {
	if r.options.Exporter == nil || len(r.output.Folder().Entries()) == 0 {
		return r.reviewExports(r.world), nil
	}
	return r.options.Exporter.Update(ctx, r.exportSource(r.world), func(e Event) {
		if exported, ok := e.(Exported); ok {
			exported.Seconds = r.seconds()
			e = exported
		}
		r.emit(e)
	})
}
