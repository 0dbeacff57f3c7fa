// Package export turns an output folder into what an engine loads, and measures it as the engine will
// decode it. docs/guide/export.md describes the result.
package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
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
	"kiln/scene"
	"kiln/scene/quality"
)

// Request asks for one profile's export.
type Request struct {
	Profile config.Export
	Config  *config.Config
	Project string // the folder that Profile.To starts from
	Baked   string

	Threads int   // 0 is every core
	Memory  int64 // for the chunks in flight; 0 is a gibibyte
	// Alone is the scene file that was baked by itself, if one was.
	Alone string
	// Planned are the chunks of the world, if they are known. An export never loses one to a bake that lacks it.
	Planned []string
	// Ledger, if set, is that of the export's folder from an earlier request, which spares reading every file again.
	Ledger *ledger.Folder
	// Progress, if set, is told of each chunk that is finished. Any goroutine may call it.
	Progress func(done, all int)
}

// Folder returns where the export goes.
func (r *Request) Folder() string {
	if to := filepath.FromSlash(r.Profile.To); filepath.IsAbs(to) {
		return to
	}
	return filepath.Join(r.Project, r.Profile.To)
}

// ProfileError is a fault in what was asked for, rather than in carrying it out.
type ProfileError struct{ error }

func (e *ProfileError) Unwrap() error { return e.error }

func refuse(format string, args ...any) error { return &ProfileError{fmt.Errorf(format, args...)} }

// job is one export in hand.
type job struct {
	*Request
	source *baked.Folder
	to     *folder
	chunks []*chunk
	cores  *semaphore.Weighted
	// borders has, for each chunk, the hashes of the neighbours' borders that it is stitched to.
	borders map[string]map[string]scene.Hash
}

func newJob(ctx context.Context, r *Request) (*job, error) {
	source, err := baked.Open(r.Baked)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, refuse("there is no bake in %s; run kiln bake first", r.Baked)
	} else if err != nil {
		return nil, &ProfileError{err}
	}
	j := &job{Request: r, source: source, to: openFolder(r)}
	j.cores = semaphore.NewWeighted(int64(j.threads()))
	for _, entry := range source.Entries() {
		c, err := j.newChunk(entry)
		if err != nil {
			return nil, err
		}
		j.chunks = append(j.chunks, c)
	}
	return j, j.survey(ctx)
}

func (j *job) threads() int {
	if j.Threads > 0 {
		return j.Threads
	}
	return runtime.GOMAXPROCS(0)
}

// Run brings an export up to date. It encodes only the chunks that have changed, and a run that is stopped keeps those
// that it finished. However it ends, the manifest leads to all of the old export or all of the new.
func Run(ctx context.Context, r Request) (*Report, error) {
	j, err := newJob(ctx, &r)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, c := range j.chunks {
		ids = append(ids, c.ID)
	}
	check := func() error {
		if err := j.to.check(&r, ids, func() []ledger.Source { return baked.Sources(r.Baked) }); err != nil {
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
	report.Kept, err = j.to.prune(j.chunks, j.rootFiles())
	return report, err
}

// Check refuses, before a bake that will have the given chunks and change some, what Run would refuse after it.
func Check(r Request, chunks, changing []string, sources func() []ledger.Source) error {
	to := openFolder(&r)
	if err := to.check(&r, chunks, sources); err != nil {
		return err
	}
	return to.checkWritable(changing)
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
		if _, err := j.readFiles(c); err != nil {
			return damaged(c.ID, err)
		}
		return nil
	})
}

// Review returns the gates that an export fails as it stands, and writes nothing.
func Review(r Request) []quality.Failure {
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
	if isASTC(&j.Profile) {
		if _, err := FindASTCEncoder(); err != nil {
			return err
		}
	}
	return j.checkUnreal()
}

func (j *job) each(ctx context.Context, do func(context.Context, *chunk) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(j.threads())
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
	if j.Profile.Target == "unreal" { // which has two sets
		workingCopies = 20
	}
	budget := j.Memory
	if budget == 0 {
		budget = 1 << 30
	}
	memory := semaphore.NewWeighted(budget)
	var done, written atomic.Int64
	err := j.each(ctx, func(ctx context.Context, c *chunk) error {
		j.to.find(c)
		if c.receipt == nil {
			need := min(max(workingCopies*c.stamp.Measures.Memory.GPU, 0), budget)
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
