package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"kiln/bake/plan"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/project/assets"
	"kiln/scene"
)

// A request fails after this many tries, whatever went wrong with them.
const maxTries = 8

// tracker follows one request until it has a result or must fail.
type tracker struct {
	coordinator *Coordinator
	request     *request
	job         *plan.Job
	assets      *assets.Store

	avoid    []string     // the workers that have failed at it
	missing  []scene.Hash // what workers have asked for again
	recheck  bool         // whether its inputs may have gone from the server
	expected bool         // whether a worker has said that the result is there
	tries    int
	cause    error // of the last try that failed
	failure  error // the last worker's

	lastWorker time.Time // when there last was a worker
	lastActive time.Time // when the job was last taken, or had no idle worker to take it
}

// Trace implements [build.Cluster].
func (c *Coordinator) Trace(ctx context.Context, job *plan.Job, store *assets.Store) (build.Delivery, error) {
	now := time.Now()
	t := &tracker{
		coordinator: c, request: c.acquire(job.Key), job: job, assets: store,
		lastWorker: now, lastActive: now,
	}
	defer c.release(t.request)
	for {
		s, changed, fault := c.current()
		arrival := c.roster.arrival()
		workers := c.roster.availability(t.request.key, t.avoid)
		if s == nil {
			workers = availability{}
		} else if result := t.step(ctx, s, workers); result != nil {
			return *result, nil
		}
		if err := cmp.Or(ctx.Err(), t.fatal(workers, fault)); err != nil {
			return build.Delivery{}, err
		}
		if workers.able > 0 {
			arrival = nil
		}
		select {
		case <-ctx.Done():
			return build.Delivery{}, ctx.Err()
		case <-changed:
		case <-arrival:
		case <-time.After(c.poll):
		case o := <-t.request.outcomes:
			if err := t.onOutcome(o); err != nil {
				return build.Delivery{}, err
			}
		}
	}
}

// failed counts a try that has failed.
func (t *tracker) failed(cause error) {
	t.tries++
	t.cause = cause
}

// step returns the result if it is there, and else makes sure that the job is on its way.
func (t *tracker) step(ctx context.Context, s *session, workers availability) *build.Delivery {
	c := t.coordinator
	if workers.taken || !workers.idle {
		t.lastActive = time.Now()
	}
	if workers.taken && t.request.queued.Load() && !t.expected && !t.recheck {
		return nil
	}
	result, err := c.download(ctx, t.job)
	if err == nil {
		return &result
	}
	if t.expected || !errors.Is(err, errAbsent) {
		t.failed(fmt.Errorf("its result could not be fetched: %w", err))
		c.clearSuccess(t.request)
	}
	t.expected = false
	if workers.untried == 0 {
		return nil
	}
	// A new ticket forgets its crashes, so a poison job must have had the time to show itself.
	if time.Since(t.lastActive) > 2*maxCrashes*c.lease {
		t.failed(errors.New("workers are idle, and none takes it"))
		c.unqueue(s, t.request.key)
		t.request.queued.Store(false)
		t.lastActive = time.Now()
	}
	if err := s.do(ctx, t.send); err != nil {
		t.failed(fmt.Errorf("it could not be sent: %w", err))
	}
	return nil
}

// send queues the job, with all that it needs, unless it has a ticket already.
func (t *tracker) send(ctx context.Context, s *session) error {
	c, job := t.coordinator, t.job
	subject := c.subject(ticketSubject, t.request.key)
	if t.request.queued.Load() && !t.recheck {
		// It is gone for a moment as it is handed back, and just before its outcome.
		for range 2 {
			if _, err := s.queue.GetLastMsgForSubject(ctx, subject); err == nil || len(t.request.outcomes) > 0 {
				return nil
			}
			pause(ctx, c.heartbeat/10)
		}
		t.failed(errors.New("it keeps vanishing from the server's queue"))
	}
	payload, err := t.upload(ctx, s)
	if err != nil {
		return err
	}
	t.request.queued.Store(true)
	t.recheck = false
	queued := ticket{Chunk: firstLine(job.ID), Payload: payload, Denoiser: job.Settings.Trace.Denoise, Avoid: t.avoid}
	// It waits for the server even if it is cancelled, or a withdrawal could look for the ticket before it is stored.
	storing, cancel := context.WithTimeout(s.ctx, c.ackTimeout)
	defer cancel()
	return s.enqueue(storing, subject, queued)
}

// onOutcome takes in an outcome, and returns an error if that ends the request.
func (t *tracker) onOutcome(o outcome) error {
	err := fmt.Errorf("worker %s: %s", o.Machine, o.Error)
	t.lastActive = time.Now()
	switch {
	case o.Error == "":
		t.expected = true
		return nil
	case o.Poison:
		return errors.New(o.Error)
	case !o.Missing.IsZero():
		t.missing = append(t.missing, o.Missing)
	case slices.Contains(t.avoid, o.Worker):
		return nil // it has come twice
	default:
		t.avoid = append(t.avoid, firstLine(o.Worker))
		t.failure = err
	}
	t.recheck = true
	t.failed(err)
	return nil
}

// fatal returns why the request must fail, if it must.
func (t *tracker) fatal(workers availability, fault error) error {
	c := t.coordinator
	if workers.able > 0 {
		t.lastWorker = time.Now()
	}
	switch {
	case isRefusal(fault):
		return fault
	case t.tries >= maxTries:
		return fmt.Errorf("given up after %d tries: %w", t.tries, t.cause)
	case workers.able > 0 && workers.untried == 0:
		return t.failure
	case time.Since(t.lastWorker) < c.workerTimeout:
		return nil
	case fault != nil:
		return fmt.Errorf("no worker could be reached for %s: %w", plain.Seconds(c.workerTimeout.Seconds()), fault)
	}
	return fmt.Errorf("%w, and none has come in %s: start one with kiln worker",
		c.noWorker(), plain.Seconds(c.workerTimeout.Seconds()))
}

// upload puts the job and all that it names on the server, and returns its payload's hash.
func (t *tracker) upload(ctx context.Context, s *session) (scene.Hash, error) {
	c, job := t.coordinator, t.job
	if err := c.packing.Acquire(ctx, 1); err != nil {
		return scene.Hash{}, err
	}
	defer c.packing.Release(1)
	sent := payload{Job: job, Sky: job.Sky.Key}
	for _, sky := range job.Skies {
		sent.Skies = append(sent.Skies, sky.Key)
	}
	data, err := payloads.Marshal(&sent)
	if err != nil {
		return scene.Hash{}, err
	}
	payloadKey := scene.HashOf(data)
	named := slices.Concat(assets.OfJob(job))
	read := func(key scene.Hash) ([]byte, error) {
		switch sky := slices.IndexFunc(job.EachSky(), func(s *plan.Sky) bool { return s.Key == key }); {
		case key == payloadKey:
			return data, nil
		case sky >= 0:
			return skies.Marshal(&job.EachSky()[sky].Sky)
		case slices.Contains(named, key):
			return t.assets.Encoded(key)
		}
		other, _ := t.assets.Encoded(key) // it may be another coordinator's payload, for the same job
		return other, nil
	}

	const atOnce = 4
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, key := range slices.Concat([]scene.Hash{payloadKey, sent.Sky}, sent.Skies, named, t.missing) {
		if _, seen := s.uploaded.Load(key); seen && !t.recheck {
			continue
		}
		group.Go(func() error {
			// Jobs share inputs, so one sends and the others then find it there.
			c.uploading[key[0]].Lock()
			defer c.uploading[key[0]].Unlock()
			_, err := s.inputs.offer(ctx, c.name(key), func() ([]byte, error) { return read(key) })
			if err == nil && key != payloadKey {
				s.uploaded.Store(key, true)
			}
			return err
		})
	}
	return payloadKey, group.Wait()
}
