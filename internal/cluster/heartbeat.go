package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"kiln/internal/base/plain"
	"kiln/internal/build"
)

var errStalled = errors.New("the worker has stalled")

// announce asks for a status to be sent now.
func (w *worker) announce() {
	select {
	case w.news <- struct{}{}:
	default:
	}
}

func (w *worker) publish(r workerStatus) {
	if s, _, _ := w.current(); s != nil {
		_ = s.conn.Publish(statusSubject, encode(r)) // another soon follows
	}
}

// sendHeartbeats sends the worker's status and renews its leases, until ctx ends or the worker stalls.
func (w *worker) sendHeartbeats(ctx context.Context) error {
	ticker := time.NewTicker(w.heartbeat)
	defer ticker.Stop()
	var pace float64
	var lastRays, lastSteps uint64
	lastBeat, moved := time.Now(), time.Now()
	for {
		select {
		case <-ctx.Done():
			return nil
		case <-w.news:
		case now := <-ticker.C:
			rays, steps, busy := w.renew()
			// A machine that has slept has not stalled.
			if steps != lastSteps || !busy || now.Sub(lastBeat) > w.lease {
				moved = now
			} else if now.Sub(moved) > w.stallTimeout {
				return fmt.Errorf("%w: its job has made no progress in %s",
					errStalled, plain.Seconds(w.stallTimeout.Seconds()))
			}
			pace = float64(rays-lastRays) / max(now.Sub(lastBeat).Seconds(), 1e-3)
			lastRays, lastSteps, lastBeat = rays, steps, now
		}
		w.publish(w.status(pace))
	}
}

// renew tells the server that the worker's jobs are still in hand. It returns the rays cast so far, a
// count that grows with any progress, and whether there should be some.
func (w *worker) renew() (rays, steps uint64, busy bool) {
	steps = uint64(w.received.Load() + w.sent.Load())
	for _, thread := range w.machine.Baker.Workers() {
		steps += thread.Tasks
	}
	s, _, _ := w.current()
	w.mu.Lock()
	defer w.mu.Unlock()
	rays = w.rays
	for _, j := range w.held {
		_, _, cast := j.meter.Read()
		rays += cast
		if s != nil {
			busy = true
			_ = s.conn.Publish(j.reply, []byte("+WPI")) // at worst the job is traced twice
		}
	}
	return rays, steps, busy
}

func (w *worker) status(raysPerSecond float64) workerStatus {
	w.mu.Lock()
	defer w.mu.Unlock()
	r := workerStatus{Format: w.format, Flavors: w.flavors, Machine: build.Machine{
		ID: w.id, Name: w.options.Name, Version: w.options.Version, Threads: w.machine.Budget.Threads,
		Jobs:          []build.MachineJob{},
		RaysPerSecond: raysPerSecond, Traced: w.traced, Failures: w.failures,
		Received: w.received.Load(), Sent: w.sent.Load(),
	}}
	for _, j := range w.held {
		stage, done := j.progress()
		chunk := fmt.Sprintf("%.40s", j.Chunk)
		r.Jobs = append(r.Jobs, build.MachineJob{Chunk: chunk, Key: j.key, Stage: stage, Done: done})
	}
	return r
}
