package cluster

import (
	"context"
	"errors"
	"time"

	"github.com/nats-io/nats.go/jetstream"
)

// What Kiln keeps on a server.
const (
	queueStream   = "KILN_JOBS"
	resultsBucket = "kiln-results"
	inputsBucket  = "kiln-inputs"
)

// Limits bound the team's cache. The oldest results go first.
type Limits struct {
	Size int64
	Age  time.Duration
}

// DefaultLimits are those of a cache that nobody has given any.
var DefaultLimits = Limits{Size: 16 << 30, Age: 30 * 24 * time.Hour}

const minCache = 1 << 20

// JetStream's error codes that the client has no names for.
const (
	codeNoStorage   jetstream.ErrorCode = 10047
	codeStoreFailed jetstream.ErrorCode = 10077
)

func hasCode(err error, code jetstream.ErrorCode) bool {
	fromServer, ok := errors.AsType[*jetstream.APIError](err)
	return ok && fromServer.ErrorCode == code
}

// queueConfig holds one ticket for a job, however many times and by whomever it is requested.
var queueConfig = jetstream.StreamConfig{
	Name: queueStream, Description: "Kiln's jobs", Subjects: []string{ticketSubject + ">"},
	Retention: jetstream.WorkQueuePolicy, MaxBytes: 16 << 20, MaxAge: 24 * time.Hour,
	MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, DiscardNewPerSubject: true,
}

// bucketConfigs are object stores that drop their oldest when they are full, where the client's own
// would refuse the newest.
func bucketConfigs(limits Limits) (inputs, results jetstream.StreamConfig) {
	config := func(name, description string, size int64) jetstream.StreamConfig {
		return jetstream.StreamConfig{
			Name: "OBJ_" + name, Description: description,
			Subjects: []string{"$O." + name + ".C.>", "$O." + name + ".M.>"},
			MaxBytes: size, MaxAge: limits.Age, Discard: jetstream.DiscardOld, AllowRollup: true, AllowDirect: true,
		}
	}
	return config(inputsBucket, "Kiln's meshes, images and jobs", limits.Size/4),
		config(resultsBucket, "Kiln's results", limits.Size-limits.Size/4)
}

// openStreams opens the queue and the buckets, and makes those that the server lacks.
func (s *session) openStreams() (err error) {
	ctx, cancel := context.WithTimeout(s.ctx, 2*pingEvery)
	defer cancel()
	if s.js, err = jetstream.New(s.conn, jetstream.WithDefaultTimeout(answerWithin)); err != nil {
		return err
	}
	if s.queue, err = s.stream(ctx, queueConfig); err != nil {
		return err
	}
	account, err := s.js.AccountInfo(ctx)
	if err != nil {
		return err
	}
	limits := DefaultLimits
	if limit := account.Limits.MaxStore; limit > 0 {
		limits.Size = min(limits.Size, limit/2)
	}
	inputs, results := bucketConfigs(limits)
	if s.inputs, err = s.bucket(ctx, inputsBucket, inputs); err != nil {
		return err
	}
	s.results, err = s.bucket(ctx, resultsBucket, results)
	return err
}

// stream leaves one that exists as it is, with whatever limits its administrator has given it.
func (s *session) stream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := s.js.Stream(ctx, config.Name)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	}
	// A server does not tell how much disk it has, and refuses a limit that is more.
	stream, err = s.js.CreateStream(ctx, config)
	for hasCode(err, codeNoStorage) && config.MaxBytes > minCache {
		config.MaxBytes /= 4
		stream, err = s.js.CreateStream(ctx, config)
	}
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return s.js.Stream(ctx, config.Name)
	}
	return stream, err
}

func (s *session) bucket(ctx context.Context, name string, config jetstream.StreamConfig) (*bucket, error) {
	stream, err := s.stream(ctx, config)
	if err != nil {
		return nil, err
	}
	objects, err := s.js.ObjectStore(ctx, name)
	const maxPiece = 256 << 10
	return &bucket{objects, stream, name, uint32(min(maxPiece, s.conn.MaxPayload()/2))}, err
}

// enqueue puts a ticket in the queue, unless its job has one there already.
func (s *session) enqueue(ctx context.Context, subject string, t ticket) error {
	_, err := s.js.Publish(ctx, subject, encode(t))
	if hasCode(err, codeStoreFailed) {
		if _, infoErr := s.queue.GetLastMsgForSubject(ctx, subject); infoErr == nil {
			return nil
		}
	}
	return err
}
