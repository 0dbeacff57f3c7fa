package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"kiln/bake"
	"kiln/scene"
)

// The stages of a job on a worker, before and after those of its meter.
const (
	fetching = "fetch"
	sending  = "send"
)

var errWithdrawn = errors.New("the job was withdrawn")

// job is a ticket that a worker holds.
type job struct {
	ticket
	key     scene.Hash
	crashes int // of the workers that had it before
	taken   time.Time
	ctx     context.Context
	cancel  context.CancelCauseFunc
	meter   bake.Meter
	traced  atomic.Bool

	// The worker's mutex guards these, which change if the ticket comes again. The server is answered
	// by subject, since the connection that brought the ticket may be gone.
	reply    string
	sequence uint64
}

func readTicket(m jetstream.Msg) (*job, error) {
	t, err := decode[ticket](m.Data())
	key, badKey := keyOf(m.Subject())
	meta, noMeta := m.Metadata()
	if err := cmp.Or(err, badKey, noMeta); err != nil {
		return nil, err
	}
	t.Chunk = firstLine(t.Chunk)
	crashes := int(min(uint64(t.Crashes)+meta.NumDelivered-1, maxCrashes))
	return &job{
		ticket: t, key: key, crashes: crashes, taken: time.Now(), reply: m.Reply(), sequence: meta.Sequence.Stream,
	}, nil
}

func (j *job) progress() (stage string, done float64) {
	if j.traced.Load() {
		return sending, 1
	}
	stage, done, _ = j.meter.Read()
	return cmp.Or(stage, fetching), done
}

func (j *job) note(kind NoteKind, message string, bytes int64) Note {
	return Note{Kind: kind, Chunk: j.Chunk, Message: message, Seconds: time.Since(j.taken).Seconds(), Bytes: bytes}
}

// take starts a job, unless it is one that the worker has already.
func (w *worker) take(ctx context.Context, j *job) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, other := range w.held {
		if other.key == j.key && other.ctx.Err() == nil {
			other.reply, other.sequence = j.reply, j.sequence
			return
		}
	}
	j.ctx, j.cancel = context.WithCancelCause(ctx)
	w.held = append(w.held, j)
	w.jobs.Go(func() {
		w.announce()
		w.process(ctx, j)
		w.mu.Lock()
		defer w.mu.Unlock()
		_, _, rays := j.meter.Read()
		w.rays += rays
		w.held = slices.DeleteFunc(w.held, func(other *job) bool { return other == j })
		w.announce()
	})
}

// process takes a job to its outcome, unless it is withdrawn or is for another worker.
func (w *worker) process(ctx context.Context, j *job) {
	defer j.cancel(nil)
	if slices.Contains(j.Avoid, w.id) {
		pause(j.ctx, w.heartbeat/4) // the others are busy, or one of them would have it
		w.handBack(j)
		return
	}
	sent, err := w.attempt(j)
	switch {
	case errors.Is(context.Cause(j.ctx), errWithdrawn):
		w.tell(j.note(Withdrawn, "", 0))
		return
	case err != nil && ctx.Err() != nil:
		w.handBack(j)
		w.tell(j.note(HandedBack, "", 0))
		return
	}
	o := outcome{Worker: w.id, Machine: w.options.Name}
	_, _, o.Rays = j.meter.Read()
	w.mu.Lock()
	if err != nil {
		w.failures++
		o.Error = cmp.Or(firstLine(err.Error()), "it failed")
		o.Poison = errors.Is(err, errPoison)
		if lost, ok := errors.AsType[*missingError](err); ok {
			o.Missing = lost.key
		}
	} else if j.traced.Load() {
		w.traced++
	}
	w.mu.Unlock()
	// The ticket goes first, so that the coordinator can answer a failure with a new one.
	w.ack(j, func(_ context.Context, s *session) error {
		return s.conn.Publish(w.subject(outcomeSubject, j.key), encode(o))
	})
	if err != nil {
		w.tell(j.note(Refused, err.Error(), 0))
	} else if j.traced.Load() {
		w.tell(j.note(Traced, "", sent))
	}
}

// handBack gives a job a new ticket, since returning the old one would count as a crash.
func (w *worker) handBack(j *job) {
	if errors.Is(context.Cause(j.ctx), errWithdrawn) {
		return
	}
	j.Crashes = uint8(j.crashes)
	w.ack(j, func(ctx context.Context, s *session) error {
		return s.enqueue(ctx, w.subject(ticketSubject, j.key), j.ticket)
	})
}

// ack takes a job's ticket out of the queue, and then does more. If there is no server for that,
// the ticket comes round again or the coordinator makes another.
func (w *worker) ack(j *job, then func(context.Context, *session) error) {
	ctx, cancel := context.WithTimeout(context.Background(), w.ackTimeout)
	defer cancel()
	w.mu.Lock()
	j.cancel(nil) // a ticket that comes from now on is a new job
	reply := j.reply
	w.mu.Unlock()
	if s, _, _ := w.current(); s != nil {
		_, _ = s.conn.RequestWithContext(ctx, reply, []byte("+ACK"))
		_ = then(ctx, s)
	}
}

var errPoison = fmt.Errorf("%d workers died or stalled while they had it, so no more are given it", maxCrashes)

// attempt puts a job's result on the server, and returns the bytes that that took.
func (w *worker) attempt(j *job) (sent int64, err error) {
	defer catchPanic(&err)
	name := w.name(w.flavors.result(j.key, j.Denoiser).Key())
	var done bool
	if err := w.withSession(j.ctx, func(ctx context.Context, s *session) (err error) {
		done, err = s.results.has(ctx, name)
		return err
	}); done || err != nil {
		return 0, err
	}
	if j.crashes >= maxCrashes {
		return 0, errPoison
	}
	planned, err := w.open(j)
	if err != nil {
		return 0, err
	}
	result, err := w.trace(j.ctx, planned, &j.meter)
	if err != nil {
		return 0, err
	}
	j.traced.Store(true)
	err = w.withSession(j.ctx, func(ctx context.Context, s *session) (err error) {
		sent, err = s.results.offer(ctx, name, func() ([]byte, error) { return result, nil })
		return err
	})
	w.sent.Add(sent)
	return sent, err
}
