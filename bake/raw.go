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
	unreaching []int // the job's lights that reach no surface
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
	if read.lightmaps == nil || read.probes == nil || read.spots == nil || slices.ContainsFunc(read.Pages, damaged) {
		return errors.New("the result is incomplete")
	}
	*r = *read
	return nil
}
