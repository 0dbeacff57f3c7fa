package cluster

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"golang.org/x/sync/semaphore"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/internal/base/cache"
	"kiln/internal/base/lru"
	"kiln/internal/build"
	"kiln/internal/build/machine"
	"kiln/internal/project"
	"kiln/internal/project/assets"
	"kiln/scene"
)

// WorkerOptions say where a worker gets its jobs, and how much of the machine it may use.
type WorkerOptions struct {
	Access        Access
	Name, Version string // as coordinators show them
	Threads       int    // 0 is every core
	Memory        int64  // 0 is half of the machine's
	CacheDir      string
	CacheSize     int64
	// Tell is called by one goroutine at a time.
	Tell func(Note)
}

// Note is one thing that happened to a worker.
type Note struct {
	Kind    NoteKind   `json:"-"`
	Chunk   string     `json:"chunk,omitempty"`
	Message string     `json:"message,omitempty"`
	Seconds float64    `json:"seconds,omitempty"` // since the job was taken
	Input   scene.Hash `json:"input,omitzero"`
	Bytes   int64      `json:"bytes,omitempty"` // on the wire
}

// NoteKind is a note's name among events.
type NoteKind string

// The kinds of note.
const (
	Connected  NoteKind = "connected"
	Warning    NoteKind = "warning"
	Took       NoteKind = "took"        // Bytes are its payload's
	Fetched    NoteKind = "fetched"     // a mesh, an image or a sky
	Traced     NoteKind = "traced"      // Bytes are its result's
	Refused    NoteKind = "refused"     // the job could not be traced
	Withdrawn  NoteKind = "withdrawn"   // by its coordinator
	HandedBack NoteKind = "handed_back" // as the worker stopped
)

type worker struct {
	*link
	options    WorkerOptions
	id         string
	flavors    flavors
	machine    *machine.Machine
	memory     *semaphore.Weighted // for the jobs being traced
	fetchAsset assets.Fetch
	trace      func(context.Context, *plan.Job, *bake.Meter) ([]byte, error)
	skies      *lru.Cache[scene.Hash, *plan.Sky]
	jobs       sync.WaitGroup
	news       chan struct{} // asks for a status now
	telling    sync.Mutex

	received, sent atomic.Int64

	mu               sync.Mutex
	held             []*job
	rays             uint64 // of the jobs that have ended
	traced, failures int
}

// Work traces jobs until ctx ends, and then hands back those that it has. It outlasts the server.
func Work(ctx context.Context, o WorkerOptions) error {
	w, err := newWorker(ctx, o, defaultParams)
	if err != nil {
		return err
	}
	return w.run(ctx)
}

func newWorker(ctx context.Context, o WorkerOptions, t params) (*worker, error) {
	l, badAccess := newLink(o.Access, t)
	budget, badBudget := machine.NewBudget(o.Threads, o.Memory)
	if err := cmp.Or(badAccess, badBudget); err != nil {
		return nil, err
	}
	disk := cache.New(o.CacheDir)
	disk.SetLimit(o.CacheSize)
	if err := disk.Put(cache.Key{}, []byte("a trial")); err != nil {
		return nil, project.BadInputf("the worker cannot write to its cache (%w): "+
			"give another folder with --cache", err)
	}
	disk.Trim()
	const maxSkies = 2
	w := &worker{
		link: l, options: o, id: rand.Text(), news: make(chan struct{}, 1), memory: semaphore.NewWeighted(budget.Jobs),
		skies: lru.New[scene.Hash](maxSkies, func(*plan.Sky) int64 { return 1 }, nil), flavors: ownFlavors(),
	}
	w.trace = w.traceJob
	// Jobs share assets, so fetching one does not end with the job that asked first.
	w.fetchAsset = func(key scene.Hash, check func([]byte) error) ([]byte, error) {
		data, received, err := w.fetch(ctx, key, assetShare, check)
		if received > 0 {
			w.tell(Note{Kind: Fetched, Input: key, Bytes: received})
		}
		return data, err
	}
	budget.Unwraps += budget.Results // a worker keeps no results
	w.machine = machine.Open(budget, disk, disk, w.fetchAsset)
	return w, nil
}

func (w *worker) run(ctx context.Context) error {
	defer w.close()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var background sync.WaitGroup
	go w.reconnect(w.subscribe)
	background.Go(func() { stop(w.followLink(ctx)) })
	background.Go(func() { stop(w.sendHeartbeats(ctx)) })
	pull := func(sessionCtx context.Context, s *session) error { return w.pull(ctx, sessionCtx, s.consumer) }
	for ctx.Err() == nil {
		if !w.hasRoom() {
			pause(ctx, 10*time.Millisecond)
		} else if w.withSession(ctx, pull) != nil {
			pause(ctx, w.poll)
		}
	}
	background.Wait()
	cause := context.Cause(ctx)
	if errors.Is(cause, errStalled) {
		return cause // its threads will not stop, and its jobs go to others when their leases end
	}
	w.jobs.Wait()
	w.machine.Close()
	w.machine.Cache.Trim()
	w.publish(workerStatus{Machine: build.Machine{ID: w.id}, Leaving: true})
	if isRefusal(cause) {
		return cause
	}
	return nil
}

func (w *worker) tell(n Note) {
	w.telling.Lock()
	defer w.telling.Unlock()
	w.options.Tell(n)
}

// subscribe joins the workers of this format, who share one consumer of the queue.
func (w *worker) subscribe(s *session) error {
	name := "workers-" + w.format
	consumer, err := s.queue.Consumer(s.ctx, name)
	if errors.Is(err, jetstream.ErrConsumerNotFound) {
		consumer, err = s.queue.CreateOrUpdateConsumer(s.ctx, jetstream.ConsumerConfig{
			Durable: name, FilterSubject: ticketSubject + w.format + ".*", AckPolicy: jetstream.AckExplicitPolicy,
			AckWait: w.lease, MaxAckPending: 100_000, MaxWaiting: 10_000,
		})
	}
	if err != nil {
		return err
	}
	s.consumer = consumer
	_, calls := s.conn.Subscribe(rollCallSubject, func(*nats.Msg) { w.announce() })
	_, withdrawals := s.conn.Subscribe(withdrawalSubject+w.format+".*", w.onWithdrawal)
	return cmp.Or(calls, withdrawals, s.conn.FlushTimeout(w.lease))
}

// followLink tells when the server comes and goes. It fails if the first server to answer refuses the worker.
func (w *worker) followLink(ctx context.Context) error {
	admitted, told := false, ""
	for {
		s, changed, fault := w.current()
		switch {
		case s != nil:
			admitted, told = true, ""
			w.announce()
			w.tell(Note{Kind: Connected, Message: w.server})
		case isRefusal(fault) && !admitted:
			return fault
		case fault != nil && fault.Error() != told:
			told = fault.Error()
			w.tell(Note{Kind: Warning, Message: told + "; trying again"})
		}
		select {
		case <-ctx.Done():
			return nil
		case <-changed:
		}
	}
}

// hasRoom lets the next job be fetched as the last one nears its end: any later and the threads would
// idle, any sooner and another worker might. Many threads need several jobs to cover their serial stages.
func (w *worker) hasRoom() bool {
	const nearEnd = 0.75
	w.mu.Lock()
	defer w.mu.Unlock()
	wanted := 1 + w.machine.Budget.Threads/4
	early := 0
	for _, j := range w.held {
		if j.crashes > 0 {
			return false // if it is poison, it must not bring suspicion on others
		}
		if stage, done := j.progress(); stage != sending && done < nearEnd {
			early++
		}
	}
	return early < wanted && len(w.held) < wanted+2
}

// pull waits a while for a ticket. Its job outlasts the session, and runs until ctx ends.
func (w *worker) pull(ctx, session context.Context, consumer jetstream.Consumer) error {
	waiting, cancel := context.WithTimeout(session, min(w.lease/2, defaultParams.lease))
	defer cancel()
	m, err := consumer.Next(jetstream.FetchContext(waiting))
	if errors.Is(err, nats.ErrTimeout) || errors.Is(err, context.DeadlineExceeded) {
		_, err = consumer.Info(session) // older servers are silent about one that has been deleted
		return err
	} else if err != nil {
		return err
	}
	j, err := readTicket(m)
	if err != nil {
		w.tell(Note{Kind: Warning, Message: "a message in the queue is not a job, and was dropped: " + err.Error()})
		return m.Ack()
	}
	w.take(ctx, j)
	return nil
}

func (w *worker) onWithdrawal(m *nats.Msg) {
	key, _ := keyOf(m.Subject) // no job has the zero key
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, j := range w.held {
		if j.key == key && strconv.FormatUint(j.sequence, 10) == string(m.Data) {
			j.cancel(errWithdrawn)
		}
	}
}
