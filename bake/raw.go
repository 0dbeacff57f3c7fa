package bake

import (
	"errors"
	"slices"

	"kiln/bake/internal/probe"
	"kiln/bake/spot"
	"kiln/internal/base/codec"
	"kiln/scene"
)

// Raw is a job's result: a chunk's light before it is stitched to its neighbours'. It holds no
// names, so it stays good when things are renamed.
type Raw struct {
	*lightmaps
	probes     *probe.Raw
	spots      *spot.Reference
	unreaching []int  // the job's lights that reach no surface
	others     []*Raw // of the scenarios after the first
}

// In returns the result in one of the job's scenarios.
func (r *Raw) In(scenario int) (*Raw, error) {
	if scenario > len(r.others) {
		return nil, errors.New("the result lacks a scenario")
	}
	return append([]*Raw{r}, r.others...)[scenario], nil
}

var rawCodec = codec.New[Raw]()

// Bytes returns about how much memory r holds.
func (r *Raw) Bytes() int64 { return rawCodec.Size(r) }

// MarshalBinary returns r as bytes, for the cache and the cluster.
func (r *Raw) MarshalBinary() ([]byte, error) { return rawCodec.Marshal(r) }

// UnmarshalBinary reads what MarshalBinary wrote.
func (r *Raw) UnmarshalBinary(data []byte) error {
	read, err := rawCodec.Unmarshal(data)
	if err != nil {
		return err
	}
	damaged := func(p *scene.Page) bool {
		return p == nil || len(p.Pix) != p.Width*p.Height || len(p.Coverage) != len(p.Pix)
	}
	incomplete := func(r *Raw) bool {
		return r == nil || r.lightmaps == nil || r.probes == nil || r.spots == nil ||
			slices.ContainsFunc(r.Pages, damaged)
	}
	if incomplete(read) || slices.ContainsFunc(read.others, incomplete) {
		return errors.New("the result is incomplete")
	}
	*r = *read
	return nil
}
