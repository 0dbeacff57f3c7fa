package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime/debug"

	"github.com/go-gl/mathgl/mgl64"
	"golang.org/x/sync/errgroup"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/internal/base/cache"
	"kiln/internal/base/plain"
	"kiln/internal/build/machine"
	"kiln/internal/project/assets"
	"kiln/scene"
)

// This file is how a worker gets a job's inputs. It has no project, and trusts nothing that it fetches.

// The shares of a worker's memory that one input may take before it is decoded.
const (
	payloadShare = 32
	assetShare   = 4
)

// missingError is an input that the coordinator must send again.
type missingError struct {
	key   scene.Hash
	cause error
}

func (e *missingError) Error() string { return fmt.Sprintf("input %s: %v", e.key, e.cause) }

// fetch returns an input, and the bytes that were received.
func (w *worker) fetch(
	ctx context.Context, key scene.Hash, share int64, check func([]byte) error,
) (data []byte, total int64, err error) {
	err = w.withSession(ctx, func(ctx context.Context, s *session) (err error) {
		var received int64
		data, received, err = s.inputs.get(ctx, w.name(key), w.machine.Budget.Total/share, check)
		total += received
		return err
	})
	w.received.Add(total)
	switch {
	case errors.Is(err, errAbsent) || errors.Is(err, cache.ErrDamaged):
		err = &missingError{key, err}
	case err != nil:
		err = fmt.Errorf("input %s: %w", key, cmp.Or(context.Cause(ctx), err))
	}
	return data, total, err
}

// open fetches a job and its sky, and checks them.
func (w *worker) open(j *job) (*plan.Job, error) {
	data, received, err := w.fetch(j.ctx, j.Payload, payloadShare, func(data []byte) error {
		if scene.HashOf(data) != j.Payload {
			return assets.ErrWrongHash
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	w.tell(j.note(Took, "", received))
	return w.decodePayload(data, j.key, j.Denoiser)
}

func (w *worker) decodePayload(data []byte, key scene.Hash, denoiser string) (*plan.Job, error) {
	p, err := payloads.Unmarshal(data)
	switch {
	case err != nil:
		return nil, err
	case p.Job == nil:
		return nil, errors.New("it holds no job")
	case p.Job.Key != key || p.Job.Settings.Trace.Denoise != denoiser:
		return nil, errors.New("it is not the job on its ticket")
	case len(p.Skies) > scene.MaxScenarios || len(p.Skies) > 0 && p.Skies[0] != p.Sky:
		return nil, errors.New("its skies do not match its scenarios")
	}
	if p.Job.Sky, err = w.sky(p.Sky); err != nil {
		return nil, err
	}
	for _, key := range p.Skies {
		sky, err := w.sky(key)
		if err != nil {
			return nil, err
		}
		p.Job.Skies = append(p.Job.Skies, sky)
	}
	if err := p.Job.Verify(); err != nil {
		return nil, fmt.Errorf("the job is not valid: %w", err)
	}
	return p.Job, nil
}

func (w *worker) sky(key scene.Hash) (*plan.Sky, error) {
	return w.skies.Get(key, func() (sky *plan.Sky, err error) {
		_, err = w.fetchAsset(key, func(data []byte) (err error) {
			sky, err = decodeSky(key, data)
			return err
		})
		return sky, err
	})
}

// traceJob returns the encoded result of a job that has been verified.
func (w *worker) traceJob(ctx context.Context, job *plan.Job, meter *bake.Meter) ([]byte, error) {
	budget := w.machine.Budget
	fits := func(memory int64) error {
		memory += plan.SkyBytes(job.EachSky()...)
		if memory < 0 || memory > budget.LargestJob {
			return fmt.Errorf("it needs about %s, more than a budget of %s leaves for one chunk: "+
				"raise the worker's --memory", plain.Bytes(memory), plain.Bytes(budget.Total))
		}
		return nil
	}
	// Once before anything is fetched, and again when the sizes of its textures are known.
	if err := cmp.Or(machine.CheckDenoiser(job.Settings.Trace.Denoise), fits(job.Memory())); err != nil {
		return nil, err
	}
	textures, err := fetchAssets(ctx, w.machine.Assets, job)
	if err != nil {
		return nil, err
	}
	if err := errors.Join(checkMembers(w.machine.Assets, job), fits(job.Memory()+textures)); err != nil {
		return nil, err
	}
	memory := min(job.Memory()+textures, budget.Jobs)
	if err := w.memory.Acquire(ctx, memory); err != nil {
		return nil, err
	}
	defer w.memory.Release(memory)
	_, result, err := w.machine.Trace(ctx, job, meter)
	return result, err
}

// fetchAssets fetches all that it can of what a job names, so that one try finds all that is missing. It
// returns the memory that the job's textures take.
func fetchAssets(ctx context.Context, store *assets.Store, job *plan.Job) (textures int64, err error) {
	const atOnce = 4
	var group errgroup.Group
	group.SetLimit(atOnce)
	meshes, images := assets.OfJob(job)
	for i, key := range append(meshes, images...) {
		group.Go(func() (err error) {
			defer catchPanic(&err)
			switch {
			case ctx.Err() != nil:
				err = ctx.Err()
			case i < len(meshes):
				_, err = store.Mesh(key)
			default:
				_, err = store.Image(key)
			}
			return err
		})
	}
	err = group.Wait()
	textures, _ = store.Decoding(images)
	return textures, err
}

// catchPanic is deferred to turn a panic into an error, so that a bad job does not end the worker.
func catchPanic(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("panic: %v\n\n%s", cause, debug.Stack())
	}
}

// checkMembers holds a job's objects to their meshes, since its memory was estimated from what they claim.
func checkMembers(store *assets.Store, job *plan.Job) error {
	for _, m := range job.Members {
		mesh, err := store.Mesh(m.Mesh)
		if err != nil {
			return err
		}
		if len(mesh.Triangles) != m.Triangles || len(mesh.PartEnds) != len(m.Materials) {
			return errors.New("an object does not match its mesh")
		}
		if m.Sampled() {
			const margin = 16 // a layout's scale is rounded, and knows nothing of shear
			scale := mgl64.Scale3D(m.Layout.Scale[0], m.Layout.Scale[1], m.Layout.Scale[2])
			side := float64(m.Layout.MaxSize)
			if !(min(mesh.Area(&scale), side*side) <= margin*m.Texels()) {
				return errors.New("an object has far more texels than it claims")
			}
		}
	}
	return nil
}
