package cluster

import (
	"cmp"
	"context"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"kiln/internal/build"
	"kiln/internal/build/machine"
	"kiln/scene"
)

// request is a job that is wanted, or was until a moment ago.
type request struct {
	key         scene.Hash
	outcomes    chan outcome
	queued      atomic.Bool // whether it may have a ticket
	withdrawing sync.Mutex  // held while it is withdrawn

	// The coordinator's mutex guards these.
	wanted  int // by so many calls of Trace
	expiry  *time.Timer
	success outcome
}

// acquire returns the request for a job, which may be one that an earlier round has just let go of.
func (c *Coordinator) acquire(key scene.Hash) *request {
	c.mu.Lock()
	r := c.requests[key]
	if r == nil {
		const unheard = 8
		r = &request{key: key, outcomes: make(chan outcome, unheard)}
		c.requests[key] = r
	}
	r.wanted++
	if r.expiry != nil {
		r.expiry.Stop()
	}
	c.mu.Unlock()
	// A withdrawal that has begun must end before the job is queued again.
	r.withdrawing.Lock()
	defer r.withdrawing.Unlock()
	return r
}

// release lets go of a request, which is withdrawn unless it is soon acquired again.
func (c *Coordinator) release(r *request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r.wanted--
	if r.wanted == 0 {
		r.expiry = time.AfterFunc(c.linger, func() { c.withdraw(r) })
	}
}

func (c *Coordinator) withdraw(r *request) {
	r.withdrawing.Lock()
	defer r.withdrawing.Unlock()
	c.mu.Lock()
	wanted, done := r.wanted > 0, r.success.Worker != ""
	c.mu.Unlock()
	if wanted {
		return
	}
	if s, _, _ := c.current(); r.queued.Swap(false) && !done && s != nil {
		c.unqueue(s, r.key)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if r.wanted == 0 && c.requests[r.key] == r {
		delete(c.requests, r.key)
	}
}

// unqueue takes a job's ticket out of the queue, and stops the worker that has it. If that fails, the
// job is traced for the team's cache.
func (c *Coordinator) unqueue(s *session, key scene.Hash) {
	ctx, cancel := context.WithTimeout(s.ctx, c.ackTimeout)
	defer cancel()
	m, err := s.queue.GetLastMsgForSubject(ctx, c.subject(ticketSubject, key))
	if err == nil && s.queue.DeleteMsg(ctx, m.Sequence) == nil {
		_ = s.conn.Publish(c.subject(withdrawalSubject, key), strconv.AppendUint(nil, m.Sequence, 10))
	}
}

func (c *Coordinator) onOutcome(m *nats.Msg) {
	key, badKey := keyOf(m.Subject)
	o, err := decode[outcome](m.Data)
	c.mu.Lock()
	defer c.mu.Unlock()
	r := c.requests[key]
	if r == nil || badKey != nil || err != nil {
		return
	}
	o.Machine, o.Error = firstLine(o.Machine), firstLine(o.Error)
	if o.Error == "" && r.success.Worker == "" {
		r.success = o
	}
	select {
	case r.outcomes <- o:
	default: // its next look finds out as much
	}
}

// deliver says who traced a result, if that was done at this coordinator's request.
func (c *Coordinator) deliver(id machine.ResultID, result []byte) build.Delivery {
	c.mu.Lock()
	defer c.mu.Unlock()
	delivery := build.Delivery{ID: id, Result: result}
	if r := c.requests[id.Job]; r != nil && r.queued.Load() {
		delivery.Machine, delivery.Rays = cmp.Or(r.success.Machine, "a worker"), r.success.Rays
		// A ticket that is still there is cleared by the worker that takes it and finds the result.
		r.queued.Store(false)
		r.success = outcome{}
	}
	return delivery
}

// clearSuccess forgets that a worker has traced a job, whose result has not come.
func (c *Coordinator) clearSuccess(r *request) {
	c.mu.Lock()
	defer c.mu.Unlock()
	r.success = outcome{}
}
