package cluster

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/klauspost/compress/s2"
	"github.com/nats-io/nats.go/jetstream"

	"kiln/internal/base/cache"
	"kiln/internal/base/plain"
)

// shelf is an object store whose objects are compressed, and sealed with their names.
type shelf struct {
	objects jetstream.ObjectStore
	stream  jetstream.Stream
	bucket  string
	piece   uint32 // bytes in a message
}

var errAbsent = errors.New("it is not on the server")

func (s *shelf) has(ctx context.Context, name string) (bool, error) {
	_, err := s.objects.GetInfo(ctx, name)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return false, nil
	}
	return err == nil, err
}

// offer stores what read gives, unless the object is there or read gives nil. It returns the bytes sent.
func (s *shelf) offer(ctx context.Context, name string, read func() ([]byte, error)) (int64, error) {
	if there, err := s.has(ctx, name); there || err != nil {
		return 0, err
	}
	data, err := read()
	if data == nil || err != nil {
		return 0, err
	}
	if s2.MaxEncodedLen(len(data)) < 0 {
		return 0, fmt.Errorf("%s is too much to send in one piece", plain.Bytes(int64(len(data))))
	}
	object := cache.Pack([]byte(name), data)
	if most := s.stream.CachedInfo().Config.MaxBytes; most > 0 && int64(len(object)) > most {
		return 0, fmt.Errorf("%s is more than the server's %s holds, which is %s", plain.Bytes(int64(len(object))), s.bucket, plain.Bytes(most))
	}
	const slowest = 64 << 10 // bytes a second
	ctx, cancel := context.WithTimeout(ctx, time.Duration(30+len(object)/slowest)*time.Second)
	defer cancel()
	meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: s.piece}}
	if _, err := s.objects.Put(ctx, meta, bytes.NewReader(object)); err != nil {
		return 0, err
	}
	return int64(len(object)), nil
}

// get returns an object of up to limit bytes, and the bytes received. An object that is damaged, or that check
// refuses, is deleted so that it is stored again.
func (s *shelf) get(
	ctx context.Context, name string, limit int64, check func([]byte) error,
) (data []byte, received int64, err error) {
	var last string
	for range 3 {
		info, lookErr := s.objects.GetInfo(ctx, name)
		if errors.Is(lookErr, jetstream.ErrObjectNotFound) {
			return nil, received, errAbsent
		} else if lookErr != nil {
			return nil, received, lookErr
		}
		// Otherwise another machine has stored it again, and that took away the pieces being read.
		if info.NUID == last {
			break
		}
		last = info.NUID
		data, err = s.read(ctx, info, limit)
		received += int64(len(data))
		if err == nil {
			data, err = cache.Unpack([]byte(name), data, limit)
		}
		if err == nil && check != nil {
			if err = check(data); err != nil {
				err = fmt.Errorf("%w: %w", cache.ErrDamaged, err)
			}
		}
		if !errors.Is(err, cache.ErrDamaged) {
			return data, received, err
		}
	}
	s.drop(ctx, name)
	return nil, received, fmt.Errorf("on the server, %w", err)
}

// read asks for an object's pieces one by one. The client's own reader waits for ever for a piece that
// the size limit has dropped, and cannot be cancelled while it does.
func (s *shelf) read(ctx context.Context, info *jetstream.ObjectInfo, most int64) (object []byte, err error) {
	if info.Size > uint64(most) {
		return nil, cache.TooLarge(int64(min(info.Size, 1<<62)), most)
	}
	pieces, next := jetstream.WithGetMsgSubject("$O."+s.bucket+".C."+info.NUID), uint64(1)
	for object = make([]byte, 0, info.Size); len(object) < int(info.Size); {
		piece, err := s.stream.GetMsg(ctx, next, pieces)
		if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && len(piece.Data) == 0 {
			return object, cache.ErrDamaged
		} else if err != nil {
			return object, err
		}
		object, next = append(object, piece.Data...), piece.Sequence+1
	}
	return object, nil
}

// drop deletes an object if it can. One that stays is found out again by its next reader.
func (s *shelf) drop(ctx context.Context, name string) { _ = s.objects.Delete(ctx, name) }
