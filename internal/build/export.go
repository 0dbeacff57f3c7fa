package build

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"kiln/config"
	"kiln/internal/export"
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

func (w *Workspace) exportRequest(world *world, profile config.Export) export.Request {
	r := export.Request{
		Profile: profile, Config: world.config, Project: w.dir, Baked: w.out, Alone: w.single, Planned: world.chunkIDs(),
		Threads: w.options.Threads, Memory: w.budget.jobs,
	}
	if w.exports[r.Folder()] == nil {
		w.exports[r.Folder()] = export.NewLedger(r.Folder())
	}
	r.Ledger = w.exports[r.Folder()]
	return r
}

// reviewExports returns the gates that the profiles fail as they stand.
func (w *Workspace) reviewExports(world *world) (failures []export.Failure) {
	for _, profile := range world.config.Exports {
		failures = append(failures, export.Review(w.exportRequest(world, profile))...)
	}
	return failures
}

// export brings each profile up to date, and returns the gates that they fail. One that cannot be written does not
// hold up the others.
func (r *round) export(ctx context.Context) (failures []export.Failure, failed error) {
	if len(r.output.Folder().Entries()) == 0 {
		return r.reviewExports(r.world), nil
	}
	for _, profile := range r.world.config.Exports {
		request := r.exportRequest(r.world, profile)
		report, err := export.Run(ctx, request)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case errors.Is(err, export.ErrPartial):
			r.emit(Warning{fmt.Sprintf("the export %s is left as it is, since %v", profile.Name, err)})
			failures = append(failures, export.Review(request)...)
		case err == nil:
			r.warn(report.Kept)
			event := Exported(report.Summary())
			event.Seconds = r.seconds()
			r.emit(event)
			failures = append(failures, report.Failures...)
		case failed == nil:
			failed = fmt.Errorf("the bake is current, but not its export %s: %w", profile.Name, err)
			if errors.As(err, new(*export.ProfileError)) {
				failed = &InputError{failed}
			}
		}
	}
	return failures, failed
}

// isExport reports whether a folder is an export's, finished or not.
func isExport(dir string) bool { return stateOf(filepath.Join(dir, export.Marker)) != fileState{} }
