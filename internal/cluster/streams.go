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

// UsualLimits are those of a cache that nobody has given any.
var UsualLimits = Limits{Size: 16 << 30, Age: 30 * 24 * time.Hour}

const leastCache = 1 << 20

// JetStream's error codes that the client has no names for.
const (
	codeNoStorage   jetstream.ErrorCode = 10047
	codeStoreFailed jetstream.ErrorCode = 10077
)

func hasCode(err error, code jetstream.ErrorCode) bool {
	fromServer, ok := errors.AsType[*jetstream.APIError](err)
	return ok && fromServer.ErrorCode == code
}

// queueConfig holds one ticket for a job, however many times and by whomever it is ordered.
var queueConfig = jetstream.StreamConfig{
	Name: queueStream, Description: "Kiln's jobs", Subjects: []string{ticketSubject + ">"}, Retention: jetstream.WorkQueuePolicy,
	MaxMsgsPerSubject: 1, Discard: jetstream.DiscardNew, DiscardNewPerSubject: true, MaxBytes: 16 << 20, MaxAge: 24 * time.Hour,
}

// bucketConfigs are object stores that drop their oldest when they are full, where the client's own
// would refuse the newest.
func bucketConfigs(limits Limits) (inputs, results jetstream.StreamConfig) {
	bucket := func(name, description string, size int64) jetstream.StreamConfig {
		return jetstream.StreamConfig{
			Name: "OBJ_" + name, Description: description, Subjects: []string{"$O." + name + ".C.>", "$O." + name + ".M.>"},
			MaxBytes: size, MaxAge: limits.Age, Discard: jetstream.DiscardOld, AllowRollup: true, AllowDirect: true,
		}
	}
	return bucket(inputsBucket, "Kiln's meshes, images and jobs", limits.Size/4), bucket(resultsBucket, "Kiln's results", limits.Size-limits.Size/4)
}

// furnish opens the queue and the shelves, and makes those that the server lacks.
func (s *session) furnish() (err error) {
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
	limits := UsualLimits
	if most := account.Limits.MaxStore; most > 0 {
		limits.Size = min(limits.Size, most/2)
	}
	inputs, results := bucketConfigs(limits)
	if s.inputs, err = s.shelf(ctx, inputsBucket, inputs); err != nil {
		return err
	}
	s.results, err = s.shelf(ctx, resultsBucket, results)
	return err
}

// stream leaves one that exists as it is, with whatever limits its keeper has given it.
func (s *session) stream(ctx context.Context, config jetstream.StreamConfig) (jetstream.Stream, error) {
	stream, err := s.js.Stream(ctx, config.Name)
	if !errors.Is(err, jetstream.ErrStreamNotFound) {
		return stream, err
	}
	// A server does not tell how much disk it has, and refuses a limit that is more.
	for stream, err = s.js.CreateStream(ctx, config); hasCode(err, codeNoStorage) && config.MaxBytes > leastCache; {
		config.MaxBytes /= 4
		stream, err = s.js.CreateStream(ctx, config)
	}
	if errors.Is(err, jetstream.ErrStreamNameAlreadyInUse) {
		return s.js.Stream(ctx, config.Name)
	}
	return stream, err
}

func (s *session) shelf(ctx context.Context, bucket string, config jetstream.StreamConfig) (*shelf, error) {
	stream, err := s.stream(ctx, config)
	if err != nil {
		return nil, err
	}
	objects, err := s.js.ObjectStore(ctx, bucket)
	const largestPiece = 256 << 10
	return &shelf{objects: objects, stream: stream, bucket: bucket, piece: uint32(min(largestPiece, s.conn.MaxPayload()/2))}, err
}

// enqueue puts a ticket in the queue, and reports false if its job has one there already.
func (s *session) enqueue(ctx context.Context, subject string, t ticket) (added bool, err error) {
	_, err = s.js.Publish(ctx, subject, encode(t))
	if hasCode(err, codeStoreFailed) {
		if _, lookErr := s.queue.GetLastMsgForSubject(ctx, subject); lookErr == nil {
			return false, nil
		}
	}
	return err == nil, err
}
