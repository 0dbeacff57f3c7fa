package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"golang.org/x/sync/semaphore"

	"kiln/bake/plan"
	"kiln/internal/build"
	"kiln/internal/build/machine"
	"kiln/scene"
)

// maxResult is far above what one chunk's pages come to.
const maxResult = 2 << 30

// Coordinator is a build's side of a cluster.
type Coordinator struct {
	*link
	roster    *roster
	settled   chan struct{}       // closed once it is known whether there is a server, and who is there
	transfers *semaphore.Weighted // of results, which bounds the memory that they take
	packing   *semaphore.Weighted // of jobs, likewise
	uploading [256]sync.Mutex     // by an input's first byte

	mu       sync.Mutex
	requests map[scene.Hash]*request
}

// Join returns at once, and goes on connecting in the background. It fails only if access is malformed.
func Join(access Access) (*Coordinator, error) { return join(access, defaultParams) }

func join(access Access, t params) (*Coordinator, error) {
	l, err := newLink(access, t)
	if err != nil {
		return nil, err
	}
	const transfersAtOnce, packingAtOnce = 4, 2
	c := &Coordinator{
		link: l, roster: newRoster(t), settled: make(chan struct{}),
		transfers: semaphore.NewWeighted(transfersAtOnce), packing: semaphore.NewWeighted(packingAtOnce),
		requests: map[scene.Hash]*request{},
	}
	_, tried, _ := l.current()
	arrival := c.roster.arrival()
	go l.reconnect(c.subscribe)
	go func() {
		defer close(c.settled)
		<-tried
		if s, _, _ := l.current(); s != nil {
			select {
			case <-arrival:
			case <-time.After(t.rollCall):
			}
		}
	}()
	return c, nil
}

func (c *Coordinator) subscribe(s *session) error {
	_, statuses := s.conn.Subscribe(statusSubject, func(m *nats.Msg) { c.roster.onStatus(m.Data) })
	_, outcomes := s.conn.Subscribe(outcomeSubject+c.format+".*", c.onOutcome)
	return cmp.Or(statuses, outcomes, s.conn.Publish(rollCallSubject, nil), s.conn.FlushTimeout(c.lease))
}

// Close withdraws the jobs that are still out.
func (c *Coordinator) Close() {
	var group sync.WaitGroup
	c.mu.Lock()
	for _, r := range c.requests {
		group.Go(func() { c.withdraw(r) })
	}
	c.mu.Unlock()
	group.Wait()
	c.close()
}

// Machines implements [build.Cluster].
func (c *Coordinator) Machines() build.Machines {
	m := build.Machines{Server: c.server, Workers: []build.Machine{}}
	if _, _, fault := c.current(); fault != nil {
		m.Problem = fault.Error()
		return m
	}
	for _, w := range c.roster.present() {
		m.Workers = append(m.Workers, w.Machine)
	}
	select {
	case <-c.settled:
		if !slices.ContainsFunc(m.Workers, func(w build.Machine) bool { return w.Problem == "" }) {
			m.Problem = c.noWorker().Error()
		}
	default:
	}
	return m
}

func (c *Coordinator) noWorker() error {
	if len(c.roster.present()) > 0 {
		return fmt.Errorf("there is no worker of this version of Kiln at %s", c.server)
	}
	return fmt.Errorf("there is no worker at %s", c.server)
}

// Candidates implements [build.Cluster].
func (c *Coordinator) Candidates(ctx context.Context, job *plan.Job) []machine.ResultID {
	c.awaitSettled(ctx)
	return c.roster.candidates(job)
}

func (c *Coordinator) awaitSettled(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-c.settled:
	}
}

// transfer moves a result, if there is a server now.
func (c *Coordinator) transfer(ctx context.Context, work func(context.Context, *session) error) error {
	c.awaitSettled(ctx)
	if err := c.transfers.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.transfers.Release(1)
	s, _, fault := c.current()
	if s == nil {
		return fault
	}
	return s.do(ctx, work)
}

// download returns the first of a job's candidates that the server has, or else why not.
func (c *Coordinator) download(ctx context.Context, job *plan.Job) (build.Delivery, error) {
	failure := errAbsent
	for _, id := range c.Candidates(ctx, job) {
		var result []byte
		err := c.transfer(ctx, func(ctx context.Context, s *session) (err error) {
			result, _, err = s.results.get(ctx, c.name(id.Key()), maxResult, nil)
			return err
		})
		if err == nil {
			return c.deliver(id, result), nil
		} else if !errors.Is(err, errAbsent) {
			failure = err
		}
	}
	return build.Delivery{}, failure
}

// Fetch implements [build.Cluster].
func (c *Coordinator) Fetch(ctx context.Context, job *plan.Job) build.Delivery {
	delivery, _ := c.download(ctx, job) // whatever the fault, the job is then traced
	return delivery
}

// Share implements [build.Cluster].
func (c *Coordinator) Share(ctx context.Context, id machine.ResultID, read func() []byte) error {
	return c.transfer(ctx, func(ctx context.Context, s *session) error {
		_, err := s.results.offer(ctx, c.name(id.Key()), func() ([]byte, error) { return read(), nil })
		return err
	})
}

// Forget implements [build.Cluster].
func (c *Coordinator) Forget(ctx context.Context, id machine.ResultID) {
	_ = c.transfer(ctx, func(ctx context.Context, s *session) error { // with no server there is nothing to forget
		s.results.drop(ctx, c.name(id.Key()))
		return nil
	})
}

func isRefusal(err error) bool { return errors.As(err, new(refusal)) }
