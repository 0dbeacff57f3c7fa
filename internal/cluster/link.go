package cluster

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"kiln/internal/project"
)

const (
	pingEvery = 5 * time.Second
	maxPings  = 3 // unanswered, after which the connection is lost
	// A request outwaits the pings, so that a server that freezes delays a job and does not fail it.
	answerWithin = (maxPings + 3) * pingEvery
)

// link keeps a session with a server for as long as there is one, and makes a new one when it is lost.
type link struct {
	params
	server string // without credentials
	dial   func(...nats.Option) (*nats.Conn, error)
	ctx    context.Context
	stop   context.CancelFunc

	mu      sync.Mutex
	session *session
	fault   error         // why there is no session; nil until the first try has ended
	changed chan struct{} // closed when either changes
}

// session is one connection. Nothing is taken to outlast it, since the server may have lost its disk.
type session struct {
	ctx             context.Context // ends with the connection
	conn            *nats.Conn
	js              jetstream.JetStream
	queue           jetstream.Stream
	inputs, results *bucket
	consumer        jetstream.Consumer // a worker's
	uploaded        sync.Map           // the inputs that a coordinator has seen on the server
}

// refusal is a fault that waiting will not mend.
type refusal struct{ error }

func newLink(access Access, t params) (*link, error) {
	dial, err := access.dialer()
	if err != nil {
		return nil, project.BadInput(err)
	}
	l := &link{params: t, server: access.String(), dial: dial, changed: make(chan struct{})}
	l.ctx, l.stop = context.WithCancel(context.Background())
	return l, nil
}

// reconnect makes sessions until the link is closed. It gives each to subscribe before anyone else.
func (l *link) reconnect(subscribe func(*session) error) {
	for l.ctx.Err() == nil {
		s, err := l.connect(subscribe)
		if err == nil {
			l.set(s, nil)
			<-s.ctx.Done()
			s.conn.Close()
			err = fmt.Errorf("the connection to the server at %s was lost", l.server)
		}
		l.set(nil, err)
		pause(l.ctx, l.poll)
	}
}

func (l *link) connect(subscribe func(*session) error) (*session, error) {
	ctx, end := context.WithCancel(l.ctx)
	conn, err := l.dial(nats.Name("kiln"), nats.NoReconnect(), nats.Timeout(pingEvery),
		nats.PingInterval(pingEvery), nats.MaxPingsOutstanding(maxPings),
		nats.ClosedHandler(func(*nats.Conn) { end() }),
		// The default one writes to standard error, over the workstation.
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}))
	if err != nil {
		end()
		return nil, l.explain(err)
	}
	s := &session{ctx: ctx, conn: conn}
	err = s.openStreams()
	if err == nil {
		err = subscribe(s)
	}
	if err != nil {
		// A request that is not permitted merely goes unanswered.
		if last := conn.LastError(); errors.Is(last, nats.ErrPermissionViolation) {
			err = last
		}
		conn.Close()
		return nil, l.explain(err)
	}
	return s, nil
}

func (l *link) explain(err error) error {
	says := func(text string) bool { return strings.Contains(strings.ToLower(err.Error()), text) }
	unusable := fmt.Errorf("the server at %s cannot be used: %w", l.server, err)
	switch {
	case isAny(err, nats.ErrAuthorization, nats.ErrAuthExpired) || says("authorization violation"):
		return refusal{fmt.Errorf("the server at %s refuses these credentials, or wants some: "+
			"give NATS_TOKEN, NATS_USER and NATS_PASSWORD, or --creds", l.server)}
	case errors.As(err, new(*tls.CertificateVerificationError)):
		return refusal{fmt.Errorf("the certificate of the server at %s is not trusted (%w): "+
			"give its authority with --tlsca", l.server, err)}
	case isAny(err, nats.ErrNoResponders, jetstream.ErrJetStreamNotEnabled, jetstream.ErrJetStreamNotEnabledForAccount):
		return refusal{fmt.Errorf("the server at %s has no JetStream: start it with -js", l.server)}
	case isAny(err, nats.ErrPermissionViolation, nats.ErrSecureConnWanted) || says("remote error: tls"):
		return refusal{unusable}
	case errors.Is(err, nats.ErrNoServers):
		return fmt.Errorf("there is no server at %s", l.server)
	}
	return unusable
}

func isAny(err error, targets ...error) bool {
	return slices.ContainsFunc(targets, func(target error) bool { return errors.Is(err, target) })
}

func (l *link) set(s *session, fault error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.session, l.fault = s, fault
	close(l.changed)
	l.changed = make(chan struct{})
}

// current returns the session or else why there is none, and a channel that is closed when that changes.
func (l *link) current() (*session, <-chan struct{}, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.session, l.changed, l.fault
}

// withSession does something with a session, waiting for one, and again with the next if it is cut off.
func (l *link) withSession(ctx context.Context, work func(context.Context, *session) error) error {
	for ctx.Err() == nil {
		s, changed, _ := l.current()
		if s != nil {
			if err := s.do(ctx, work); err == nil || !s.conn.IsClosed() {
				return err
			}
		}
		select {
		case <-ctx.Done():
		case <-changed:
		}
	}
	return context.Cause(ctx)
}

// close sends what is waiting to be sent, and ends the link.
func (l *link) close() {
	if s, _, _ := l.current(); s != nil {
		_ = s.conn.FlushTimeout(time.Second) // none of it is needed
		defer s.conn.Close()
	}
	l.stop()
}

// do runs work with a context that also ends with the session.
func (s *session) do(ctx context.Context, work func(context.Context, *session) error) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(s.ctx, cancel)()
	err := work(ctx, s)
	// Someone has deleted a stream, which the next session makes again.
	if isAny(err, nats.ErrNoResponders, jetstream.ErrNoStreamResponse, jetstream.ErrStreamNotFound,
		jetstream.ErrBucketNotFound, jetstream.ErrConsumerDeleted, jetstream.ErrConsumerNotFound) {
		s.conn.Close()
	}
	return err
}

func pause(ctx context.Context, d time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
}
