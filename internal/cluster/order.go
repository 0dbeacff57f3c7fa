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

// order is a job that is wanted, or was until a moment ago.
type order struct {
	key         scene.Hash
	verdicts    chan verdict
	queued      atomic.Bool // whether it may have a ticket
	withdrawing sync.Mutex  // held while it is withdrawn

	// The coordinator's mutex guards these.
	wanted  int // by so many calls of Trace
	expiry  *time.Timer
	success verdict
}

// place returns the order for a job, which may be one that an earlier round has just let go of.
func (c *Coordinator) place(key scene.Hash) *order {
	c.mu.Lock()
	o := c.orders[key]
	if o == nil {
		const unheard = 8
		o = &order{key: key, verdicts: make(chan verdict, unheard)}
		c.orders[key] = o
	}
	o.wanted++
	if o.expiry != nil {
		o.expiry.Stop()
	}
	c.mu.Unlock()
	// A withdrawal that has begun must end before the job is queued again.
	o.withdrawing.Lock()
	defer o.withdrawing.Unlock()
	return o
}

// release lets go of an order, which is withdrawn unless it is soon placed again.
func (c *Coordinator) release(o *order) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o.wanted--
	if o.wanted == 0 {
		o.expiry = time.AfterFunc(c.linger, func() { c.withdraw(o) })
	}
}

func (c *Coordinator) withdraw(o *order) {
	o.withdrawing.Lock()
	defer o.withdrawing.Unlock()
	c.mu.Lock()
	wanted, done := o.wanted > 0, o.success.Worker != ""
	c.mu.Unlock()
	if wanted {
		return
	}
	if s, _, _ := c.current(); o.queued.Swap(false) && !done && s != nil {
		c.unqueue(s, o.key)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if o.wanted == 0 && c.orders[o.key] == o {
		delete(c.orders, o.key)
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

func (c *Coordinator) onVerdict(m *nats.Msg) {
	key, badKey := keyOf(m.Subject)
	v, err := decode[verdict](m.Data)
	c.mu.Lock()
	defer c.mu.Unlock()
	o := c.orders[key]
	if o == nil || badKey != nil || err != nil {
		return
	}
	v.Machine, v.Error = firstLine(v.Machine), firstLine(v.Error)
	if v.Error == "" && o.success.Worker == "" {
		o.success = v
	}
	select {
	case o.verdicts <- v:
	default: // its next look finds out as much
	}
}

// deliver says who traced a result, if that was done at this coordinator's request.
func (c *Coordinator) deliver(id machine.ResultID, result []byte) build.Delivery {
	c.mu.Lock()
	defer c.mu.Unlock()
	delivery := build.Delivery{ID: id, Result: result}
	if o := c.orders[id.Job]; o != nil && o.queued.Load() {
		delivery.Machine, delivery.Rays = cmp.Or(o.success.Machine, "a worker"), o.success.Rays
		// A ticket that is still there is cleared by the worker that takes it and finds the result.
		o.queued.Store(false)
		o.success = verdict{}
	}
	return delivery
}

// clearSuccess forgets that a worker has traced a job, whose result has not come.
func (c *Coordinator) clearSuccess(o *order) {
	c.mu.Lock()
	defer c.mu.Unlock()
	o.success = verdict{}
}
