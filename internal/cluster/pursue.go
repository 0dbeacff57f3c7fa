package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/scene"
)

// An order fails after this many setbacks, of whatever kinds.
const mostSetbacks = 8

// pursuit sees one order through, until it has a result or must fail.
type pursuit struct {
	*Coordinator
	*order
	build.Order

	avoid    []string     // the workers that have failed at it
	missing  []scene.Hash // what workers have asked for again
	doubt    bool         // whether its inputs may have gone from the server
	expected bool         // whether a worker has said that the result is there
	setbacks int
	cause    error // of the last setback
	failure  error // the last worker's

	// When there last was a worker, and when the job was last seen not to be passed over.
	staffed, heeded time.Time
}

// Trace implements [build.Cluster].
func (c *Coordinator) Trace(ctx context.Context, request build.Order) (build.Delivery, error) {
	p := &pursuit{Coordinator: c, order: c.place(request.Job.Key), Order: request, staffed: time.Now(), heeded: time.Now()}
	defer c.release(p.order)
	for {
		s, changed, fault := c.current()
		arrival := c.roster.arrival()
		hopes := c.roster.prospects(p.key, p.avoid)
		if s == nil {
			hopes = prospects{}
		} else if result := p.step(ctx, s, hopes); result != nil {
			return *result, nil
		}
		if err := cmp.Or(ctx.Err(), p.hopeless(hopes, fault)); err != nil {
			return build.Delivery{}, err
		}
		if hopes.able > 0 {
			arrival = nil
		}
		select {
		case <-ctx.Done():
			return build.Delivery{}, ctx.Err()
		case <-changed:
		case <-arrival:
		case <-time.After(c.look):
		case v := <-p.verdicts:
			if err := p.heed(v); err != nil {
				return build.Delivery{}, err
			}
		}
	}
}

func (p *pursuit) setback(cause error) { p.setbacks, p.cause = p.setbacks+1, cause }

// step returns the result if it is there, and else makes sure that the job is on its way.
func (p *pursuit) step(ctx context.Context, s *session, hopes prospects) *build.Delivery {
	if hopes.taken || !hopes.idle {
		p.heeded = time.Now()
	}
	if hopes.taken && p.queued.Load() && !p.expected && !p.doubt {
		return nil
	}
	result, err := p.download(ctx, p.Job)
	if err == nil {
		return &result
	}
	if p.expected || !errors.Is(err, errAbsent) {
		p.setback(fmt.Errorf("its result could not be fetched: %w", err))
		p.disbelieve(p.order)
	}
	p.expected = false
	if hopes.untried == 0 {
		return nil
	}
	// A new ticket forgets its deaths, so a deadly job must have had the time to show itself.
	if time.Since(p.heeded) > 2*mostDeaths*p.lease {
		p.setback(errors.New("workers are idle, and none takes it"))
		p.unqueue(s, p.key)
		p.queued.Store(false)
		p.heeded = time.Now()
	}
	if err := s.do(ctx, p.send); err != nil {
		p.setback(fmt.Errorf("it could not be sent: %w", err))
	}
	return nil
}

// send queues the job, with all that it needs, unless it has a ticket already.
func (p *pursuit) send(ctx context.Context, s *session) error {
	subject := p.subject(ticketSubject, p.key)
	if p.queued.Load() && !p.doubt {
		// It is gone for a moment as it is handed back, and just before its verdict.
		for range 2 {
			if _, err := s.queue.GetLastMsgForSubject(ctx, subject); err == nil || len(p.verdicts) > 0 {
				return nil
			}
			pause(ctx, p.beat/10)
		}
		p.setback(errors.New("it keeps vanishing from the server's queue"))
	}
	payload, err := p.supply(ctx, s, p.Order, p.missing, p.doubt)
	if err != nil {
		return err
	}
	p.queued.Store(true)
	p.doubt = false
	t := ticket{Chunk: brief(p.Job.ID), Payload: payload, Denoiser: p.Job.Settings.Trace.Denoise, Avoid: p.avoid}
	_, err = s.enqueue(ctx, subject, t)
	return err
}

// heed takes in a verdict, and returns an error if that ends the order.
func (p *pursuit) heed(v verdict) error {
	err := fmt.Errorf("worker %s: %s", v.Machine, v.Error)
	p.heeded = time.Now()
	switch {
	case v.Error == "":
		p.expected = true
		return nil
	case v.Deadly:
		return errors.New(v.Error)
	case !v.Missing.IsZero():
		p.missing = append(p.missing, v.Missing)
	case slices.Contains(p.avoid, v.Worker):
		return nil // it has come twice
	default:
		p.avoid, p.failure = append(p.avoid, brief(v.Worker)), err
	}
	p.doubt = true
	p.setback(err)
	return nil
}

// hopeless returns why the order must fail, if it must.
func (p *pursuit) hopeless(hopes prospects, fault error) error {
	if hopes.able > 0 {
		p.staffed = time.Now()
	}
	switch {
	case isRefusal(fault):
		return fault
	case p.setbacks >= mostSetbacks:
		return fmt.Errorf("given up after %d tries: %w", p.setbacks, p.cause)
	case hopes.able > 0 && hopes.untried == 0:
		return p.failure
	case time.Since(p.staffed) < p.patience:
		return nil
	case fault != nil:
		return fmt.Errorf("no worker could be reached for %s: %w", plain.Seconds(p.patience.Seconds()), fault)
	}
	return fmt.Errorf("%w, and none has come in %s: start one with kiln worker", p.noWorker(), plain.Seconds(p.patience.Seconds()))
}
