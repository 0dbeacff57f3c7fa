// Package export turns an output folder into what an engine loads, and measures it as the engine will
// decode it. docs/guide/export.md describes the result.
//
// This package keeps the folder whole and current, and judges the gates. Package encode makes each chunk's files,
// and each engine is a package that is listed in targets.go.
package export

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"runtime"
	"slices"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/base/ledger"
	"kiln/internal/build"
	"kiln/internal/export/encode"
	"kiln/internal/project"
	"kiln/scene/quality"
)

// Request asks for one profile's export. A Threads of 0 is every core, and a Memory of 0 is a gibibyte for the chunks
// in flight. An export never loses one of the Planned chunks to a bake that lacks it.
type Request struct {
	build.ExportSource
	Profile config.Export
	// Progress, if set, is told of each chunk that is finished. Any goroutine may call it.
	Progress func(done, all int)

	ledger *ledger.Folder // of its folder, which spares a later request from reading every file again
}

// Folder returns where the export goes.
func (r *Request) Folder() string {
	if to := filepath.FromSlash(r.Profile.To); filepath.IsAbs(to) {
		return to
	}
	return filepath.Join(r.Project, r.Profile.To)
}

// refuse reports a fault in what was asked for, rather than in carrying it out.
func refuse(format string, args ...any) error {
	return project.BadInputf(format, args...)
}

// job is one export in hand.
type job struct {
	*Request
	scenarios []scenario
	profile   *encode.Profile // of the first of those
	to        *folder
	chunks    []*chunk
	world     *receipt // of the files of the whole world, if there are any and they are current
	cores     *semaphore.Weighted
}

func newJob(ctx context.Context, r *Request) (*job, error) {
	source, err := baked.Open(r.Baked)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, refuse("there is no bake in %s; run kiln bake first", r.Baked)
	} else if err != nil {
		return nil, refuse("%w", err)
	}
	if r.Threads <= 0 {
		r.Threads = runtime.GOMAXPROCS(0)
	}
	j := &job{Request: r, to: r.open(), cores: semaphore.NewWeighted(int64(r.Threads))}
	if j.scenarios, err = scenariosOf(r, source); err != nil {
		return nil, err
	}
	j.profile = j.scenarios[0].Profile
	for _, entry := range source.Entries() {
		c, err := j.newChunk(entry)
		if err != nil {
			return nil, err
		}
		j.chunks = append(j.chunks, c)
	}
	return j, j.prepass(ctx)
}

// Run brings an export up to date. It encodes only the chunks that have changed, and a run that is stopped keeps those
// that it finished. However it ends, the manifest leads to all of the old export or all of the new.
func Run(ctx context.Context, r Request) (*Report, error) {
	j, err := newJob(ctx, &r)
	if err != nil {
		return nil, err
	}
	ids := encode.Each(j.chunks, func(c *chunk) string { return c.ID })
	check := func() error {
		if err := j.to.check(&r, ids, func() []ledger.Source { return baked.Sources(r.Baked) }); err != nil {
			return err
		}
		if err := j.to.refuseForeign(j.manifestNames()); err != nil {
			return err
		}
		return j.checkStale(ctx)
	}
	if err := cmp.Or(j.checkProfile(), check()); err != nil {
		return nil, err
	}
	release, waited, err := j.to.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	if waited { // another export has run
		if err := check(); err != nil {
			return nil, err
		}
	}
	written, err := j.writeChunks(ctx)
	if err == nil {
		err = j.each(ctx, j.measureBorders)
	}
	if err == nil {
		err = j.commit(ctx)
	}
	if err != nil {
		return nil, err
	}
	report := j.report()
	report.Written = written
	report.Kept, err = j.to.prune(j.chunks, j.manifestNames(), rootFiles(r.Profile.Target), j.world)
	return report, err
}

// checkStale refuses if a chunk that has to be exported cannot be read, or cannot be written.
func (j *job) checkStale(ctx context.Context) error {
	var stale []string
	for _, c := range j.chunks {
		if j.to.current(ownDir(c.ID), c.key) == nil {
			stale = append(stale, c.ID)
		}
	}
	if err := j.to.checkWritable(stale); err != nil {
		return err
	}
	return j.each(ctx, func(_ context.Context, c *chunk) error {
		if _, isStale := slices.BinarySearch(stale, c.ID); !isStale {
			return nil
		}
		for s := range j.scenarios {
			if _, err := j.readFiles(c, s); err != nil {
				return damaged(c.ID, err)
			}
		}
		return nil
	})
}

// review returns the gates that an export fails as it stands, and writes nothing.
func review(r Request) []quality.Failure {
	j, err := newJob(context.Background(), &r)
	if err != nil { // with no bake to be current with, it is stale
		return []quality.Failure{staleFailure(r.Profile.Name, 0)}
	}
	stale := 0
	for _, c := range j.chunks {
		c.receipt = j.to.current(c.dir, c.key)
		if c.receipt == nil {
			stale++
		}
	}
	if stale == 0 && j.rootIsCurrent() {
		return j.report().Failures
	}
	return []quality.Failure{staleFailure(r.Profile.Name, stale)}
}

// checkProfile refuses what cannot be done before anything is written.
func (j *job) checkProfile() error {
	if _, isASTC := encode.ASTC(&j.Profile); isASTC {
		if _, err := encode.FindASTCEncoder(); err != nil {
			return refuse("%w", err)
		}
	}
	if err := j.profile.Layout.Check(j.profile.Bake); err != nil {
		return refuse("%w", err)
	}
	return nil
}

func (j *job) each(ctx context.Context, do func(context.Context, *chunk) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(j.Threads)
	for _, c := range j.chunks {
		group.Go(func() error {
			if err := inner.Err(); err != nil {
				return err
			}
			return do(inner, c)
		})
	}
	return group.Wait()
}

// writeChunks returns how many chunks were stale.
func (j *job) writeChunks(ctx context.Context) (int, error) {
	// Floats, their mips and their decoded copies take about this many times what a GPU holds of the bake.
	workingCopies := int64(8)
	if j.profile.Restitches { // it holds the light in other forms too
		workingCopies = 20
	}
	budget := cmp.Or(j.Memory, 1<<30)
	memory := semaphore.NewWeighted(budget)
	var done, written atomic.Int64
	err := j.each(ctx, func(ctx context.Context, c *chunk) error {
		j.to.find(c)
		if c.receipt == nil {
			need := min(max(workingCopies*c.stamps[0].Measures.Memory.GPU, 0), budget)
			if err := memory.Acquire(ctx, need); err != nil {
				return err
			}
			defer memory.Release(need)
			if err := j.writeChunk(ctx, c); err != nil {
				return err
			}
			written.Add(1)
		}
		if j.Progress != nil {
			j.Progress(int(done.Add(1)), len(j.chunks))
		}
		return nil
	})
	return int(written.Load()), err
}
