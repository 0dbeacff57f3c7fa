package cluster

import (
	"context"
	"slices"
	"sync"
	"weak"

	"golang.org/x/sync/errgroup"

	"kiln/internal/build"
	"kiln/scene"
)

// upload is an input that jobs share, so that only one of them sends it.
type upload struct {
	sync.Mutex
	done bool
}

// supply puts a job and all that it names on the server, and returns its payload's hash. Asked are the
// inputs that workers have missed. With doubt, it looks again for those that it has seen there.
func (c *Coordinator) supply(ctx context.Context, s *session, o build.Order, asked []scene.Hash, doubt bool) (scene.Hash, error) {
	if err := c.packing.Acquire(ctx, 1); err != nil {
		return scene.Hash{}, err
	}
	defer c.packing.Release(1)
	sky := &o.Job.Sky.Sky
	skyKey, err := c.skyKey(sky)
	if err != nil {
		return scene.Hash{}, err
	}
	data, err := payloads.Marshal(&payload{o.Job, skyKey})
	if err != nil {
		return scene.Hash{}, err
	}
	payloadKey := scene.HashOf(data)

	const atOnce = 4
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	send := func(key scene.Hash, u *upload, read func() ([]byte, error)) {
		u.Lock()
		if u.done && !doubt {
			u.Unlock()
			return
		}
		group.Go(func() error {
			defer u.Unlock()
			_, err := s.inputs.offer(ctx, c.name(key), read)
			u.done = err == nil
			return err
		})
	}
	send(payloadKey, new(upload), func() ([]byte, error) { return data, nil })
	send(skyKey, c.uploadOf(skyKey), func() ([]byte, error) { return skies.Marshal(sky) })
	for _, key := range o.Assets {
		send(key, c.uploadOf(key), func() ([]byte, error) { return o.Read(key) })
	}
	for _, key := range asked {
		if key != payloadKey && key != skyKey && !slices.Contains(o.Assets, key) {
			send(key, new(upload), func() ([]byte, error) {
				data, _ := o.Read(key) // it may be another coordinator's payload, for the same job
				return data, nil
			})
		}
	}
	return payloadKey, group.Wait()
}

func (c *Coordinator) uploadOf(key scene.Hash) *upload {
	c.books.Lock()
	defer c.books.Unlock()
	if c.stock[key] == nil {
		c.stock[key] = new(upload)
	}
	return c.stock[key]
}

// skyKey encodes a sky once, since its image may be large.
func (c *Coordinator) skyKey(sky *scene.Sky) (scene.Hash, error) {
	c.books.Lock()
	defer c.books.Unlock()
	if key, known := c.skies[weak.Make(sky)]; known {
		return key, nil
	}
	data, err := skies.Marshal(sky)
	if err == nil {
		c.skies[weak.Make(sky)] = scene.HashOf(data)
	}
	return c.skies[weak.Make(sky)], err
}
