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

// bucket is an object store whose objects are compressed, with a checksum that ties each to its name.
type bucket struct {
	objects jetstream.ObjectStore
	stream  jetstream.Stream
	name    string
	piece   uint32 // bytes in a message
}

var errAbsent = errors.New("it is not on the server")

func (b *bucket) has(ctx context.Context, name string) (bool, error) {
	_, err := b.objects.GetInfo(ctx, name)
	if errors.Is(err, jetstream.ErrObjectNotFound) {
		return false, nil
	}
	return err == nil, err
}

// offer stores what read gives, unless the object is there or read gives nil. It returns the bytes sent.
func (b *bucket) offer(ctx context.Context, name string, read func() ([]byte, error)) (int64, error) {
	if there, err := b.has(ctx, name); there || err != nil {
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
	if limit := b.stream.CachedInfo().Config.MaxBytes; limit > 0 && int64(len(object)) > limit {
		return 0, fmt.Errorf("%s is more than the server's %s holds, which is %s",
			plain.Bytes(int64(len(object))), b.name, plain.Bytes(limit))
	}
	const slowest = 64 << 10 // bytes a second
	ctx, cancel := context.WithTimeout(ctx, time.Duration(30+len(object)/slowest)*time.Second)
	defer cancel()
	meta := jetstream.ObjectMeta{Name: name, Opts: &jetstream.ObjectMetaOptions{ChunkSize: b.piece}}
	if _, err := b.objects.Put(ctx, meta, bytes.NewReader(object)); err != nil {
		return 0, err
	}
	return int64(len(object)), nil
}

// get returns an object of up to limit bytes, and the bytes received. An object that is damaged, or that check
// refuses, is deleted so that it is stored again.
func (b *bucket) get(
	ctx context.Context, name string, limit int64, check func([]byte) error,
) (data []byte, received int64, err error) {
	var last string
	for range 3 {
		info, infoErr := b.objects.GetInfo(ctx, name)
		if errors.Is(infoErr, jetstream.ErrObjectNotFound) {
			return nil, received, errAbsent
		} else if infoErr != nil {
			return nil, received, infoErr
		}
		// Otherwise another machine has stored it again, and that took away the pieces being read.
		if info.NUID == last {
			break
		}
		last = info.NUID
		data, err = b.read(ctx, info, limit)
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
	b.drop(ctx, name)
	return nil, received, fmt.Errorf("on the server, %w", err)
}

// read asks for an object's pieces one by one. The client's own reader waits for ever for a piece that
// the size limit has dropped, and cannot be cancelled while it does.
func (b *bucket) read(ctx context.Context, info *jetstream.ObjectInfo, limit int64) (object []byte, err error) {
	if info.Size > uint64(limit) {
		return nil, cache.TooLarge(int64(min(info.Size, 1<<62)), limit)
	}
	pieces := jetstream.WithGetMsgSubject("$O." + b.name + ".C." + info.NUID)
	next := uint64(1)
	for object = make([]byte, 0, info.Size); len(object) < int(info.Size); {
		piece, err := b.stream.GetMsg(ctx, next, pieces)
		if errors.Is(err, jetstream.ErrMsgNotFound) || err == nil && len(piece.Data) == 0 {
			return object, cache.ErrDamaged
		} else if err != nil {
			return object, err
		}
		object = append(object, piece.Data...)
		next = piece.Sequence + 1
	}
	return object, nil
}

// drop deletes an object if it can. One that stays is found out again by its next reader.
func (b *bucket) drop(ctx context.Context, name string) { _ = b.objects.Delete(ctx, name) }
