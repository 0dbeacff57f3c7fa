package export

import (
	"cmp"
	"context"
	"errors"
	"math"
	"os"
	"sync"

	"kiln/bake/seam"
	"kiln/formats/baked"
	"kiln/internal/base/lru"
	"kiln/internal/export/encode"
	"kiln/scene"
)

// summary is what the export of other chunks takes from one chunk's pages.
type summary struct {
	peak float32
	// borders has the hash of the part of its border that is near each chunk that it touches.
	borders map[string]scene.Hash
}

// summaries spares a watch from reading every page of the world after each edit.
var summaries = lru.New[scene.Hash](16<<20, func(s summary) int64 { return int64(128 * (1 + len(s.borders))) }, nil)

// touching returns the chunks that may share a seam with one.
func (j *job) touching(c *chunk) (others []*chunk) {
	const gap = 0.5 // metres, which is more than any that is stitched
	for _, other := range j.chunks {
		if other != c && !baked.IsPrefab(c.ID) && !baked.IsPrefab(other.ID) && other.Bounds.Distance(c.Bounds) <= gap {
			others = append(others, other)
		}
	}
	return others
}

// prepass settles what depends on more than one chunk, and adds it to their keys: a range that is fitted to the whole
// of a scenario, or the borders that a layout is stitched to.
func (j *job) prepass(ctx context.Context) error {
	p := j.profile
	fits := p.IsRanged() && p.Range == 0
	if !fits && !p.Restitches {
		return nil
	}
	var mu sync.Mutex
	peaks := make([]float32, len(j.scenarios))
	err := j.each(ctx, func(_ context.Context, c *chunk) error {
		var others []*chunk
		if p.Restitches {
			others = j.touching(c)
		}
		for scenario := range j.scenarios { // a target that restitches has only one
			s, err := j.summarize(c, scenario, others)
			if err != nil {
				return damaged(c.ID, err)
			}
			mu.Lock()
			peaks[scenario] = max(peaks[scenario], s.peak)
			for _, other := range others {
				if border, near := s.borders[other.ID]; near {
					other.borders[c.ID] = border
				}
			}
			mu.Unlock()
		}
		return nil
	})
	for i, s := range j.scenarios {
		if fits { // a power of two, so that few edits change the range, and with it every chunk
			s.Range = math.Exp2(math.Ceil(math.Log2(float64(cmp.Or(peaks[i], 1)))))
		}
		for _, c := range j.chunks {
			c.key = hashOf(c.key, s.Range, c.borders)
		}
	}
	return err
}

func (j *job) summarize(c *chunk, scenario int, others []*chunk) (summary, error) {
	entries := encode.Each(others, func(other *chunk) baked.Entry { return other.Entry })
	return summaries.Get(hashOf(c.stamps[scenario].Files, entries), func() (summary, error) {
		s := summary{borders: map[string]scene.Hash{}}
		pages, parts, err := j.scenarios[scenario].bordersNear(c, others...)
		for _, page := range pages {
			s.peak = max(s.peak, encode.Peak(page))
		}
		for i, part := range parts {
			if len(part.Edges) > 0 {
				s.borders[others[i].ID] = scene.HashOf(part.Encode())
			}
		}
		_, changed := j.readFiles(c, scenario) // which makes sure that the pages were those of the key
		return s, cmp.Or(err, changed)
	})
}

// bordersNear reads a chunk's pages, and the part of its border that is near each of some others.
func (s scenario) bordersNear(c *chunk, others ...*chunk) ([]*scene.Page, []*seam.EdgeSet, error) {
	pages, err := s.Bake.Pages(c.ID)
	if err != nil {
		return nil, nil, err
	}
	border, err := s.Bake.Border(c.ID)
	if err != nil {
		return nil, nil, err
	}
	parts, err := seam.BordersNear(border, pages, encode.Each(others, func(o *chunk) scene.Box { return o.Bounds })...)
	return pages, parts, err
}

// neighbours reads the borders that the prepass found near a chunk.
func (j *job) neighbours(c *chunk, s int) (borders []*seam.EdgeSet, err error) {
	for _, other := range j.chunks {
		if want, near := c.borders[other.ID]; near {
			_, parts, err := j.scenarios[s].bordersNear(other, c)
			if err == nil && scene.HashOf(parts[0].Encode()) != want {
				err = errors.New("its light has changed")
			}
			if err != nil {
				return nil, damaged(other.ID, err)
			}
			borders = append(borders, parts[0])
		}
	}
	return borders, nil
}

// measureBorders measures a chunk's seams with those that it touches, unless none of them has changed.
func (j *job) measureBorders(_ context.Context, c *chunk) error {
	group := append([]*chunk{c}, j.touching(c)...)
	key := hashOf(encode.Each(group, func(member *chunk) scene.Hash { return member.key }))
	if c.receipt.Neighbours == key {
		return nil
	}
	for i, measures := range c.receipt.measures() {
		s := j.scenarios[i]
		for form, light := range measures.Lights {
			var borders [][]byte
			name := s.name(encode.BorderName(form))
			for _, member := range group {
				if _, has := member.receipt.Files[name]; has || member == c {
					data, err := os.ReadFile(j.to.Path(member.dir + "/" + name))
					if err != nil {
						return err
					}
					borders = append(borders, data)
				}
			}
			var err error
			decode := s.Layout.Decoder(form)
			if light.Border, err = seam.MeasureDecodedBorder(borders[0], borders[1:], decode); err != nil {
				return err
			}
			measures.Lights[form] = light
		}
	}
	c.receipt.Neighbours = key
	return j.to.Write(c.receipt.file(c.dir))
}
