package cluster

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/scene"
)

// The shares of a worker's memory that one input may take before it is decoded.
const (
	parcelShare = 32
	assetShare  = 4
)

// open fetches a job and its sky, and checks them.
func (w *worker) open(j *job) (*plan.Job, error) {
	var p *parcel
	received, err := w.fetch(j.ctx, j.Parcel, w.guest.Memory()/parcelShare, named(j.Parcel, func(data []byte) (err error) {
		p, err = decodeParcel(data)
		return err
	}))
	if err != nil {
		return nil, err
	}
	w.tell(j.note(Took, "", received))
	var sky *bake.Sky
	// Another job may be waiting for the same sky, and must not share this one's withdrawal.
	for sky == nil && j.ctx.Err() == nil && (err == nil || errors.Is(err, errWithdrawn)) {
		sky, err = w.skies.Get(p.Sky, func() (sky *bake.Sky, err error) {
			err = w.fetchAsset(j.ctx, p.Sky, named(p.Sky, func(data []byte) (err error) {
				sky, err = decodeSky(data)
				return err
			}))
			return sky, err
		})
	}
	if sky == nil {
		return nil, cmp.Or(err, j.ctx.Err())
	}
	planned, err := p.open(j.key, sky)
	if err != nil {
		return nil, fmt.Errorf("the job is not valid: %w", err)
	}
	return planned, nil
}

// named lets through only the bytes that a hash names.
func named(key scene.Hash, accept func([]byte) error) func([]byte) error {
	return func(data []byte) error {
		if scene.HashOf(data) != key {
			return errors.New("its content does not match its hash")
		}
		return accept(data)
	}
}

// missingError is an input that the coordinator must send again.
type missingError struct {
	key   scene.Hash
	cause error
}

func (e *missingError) Error() string { return fmt.Sprintf("input %s: %v", e.key, e.cause) }

func (w *worker) fetch(ctx context.Context, key scene.Hash, most int64, accept func([]byte) error) (total int64, err error) {
	err = w.persist(ctx, func(ctx context.Context, s *session) error {
		received, err := s.inputs.get(ctx, w.name(key), most, accept)
		total += received
		return err
	})
	w.received.Add(total)
	switch {
	case errors.Is(err, errAbsent) || errors.Is(err, errDamaged):
		err = &missingError{key, err}
	case err != nil:
		err = fmt.Errorf("input %s: %w", key, cmp.Or(context.Cause(ctx), err))
	}
	return total, err
}

func (w *worker) fetchAsset(ctx context.Context, key scene.Hash, accept func([]byte) error) error {
	received, err := w.fetch(ctx, key, w.guest.Memory()/assetShare, accept)
	if received > 0 {
		w.tell(Note{Kind: Fetched, Input: key, Bytes: received})
	}
	return err
}
