package export

import (
	"context"
	"errors"
	"math"
	"slices"

	"golang.org/x/sync/errgroup"

	"kiln/bake/seam"
	"kiln/formats/baked"
	"kiln/internal/base/lru"
	"kiln/scene"
)

// findings are what the export of other chunks takes from one chunk's pages.
type findings struct {
	peak float32
	// borders names the part of its border that is near each chunk that it touches.
	borders map[string]scene.Hash
}

// surveyed spares a watch from reading every page of the world after each edit.
var surveyed = lru.New[scene.Hash](16<<20, func(f findings) int64 { return int64(128 * (1 + len(f.borders))) }, nil)

// touching returns the chunks that may share a seam with one.
func (j *job) touching(id string, bounds scene.Box) (others []*chunk) {
	const gap = 0.5 // metres, which is more than any that is stitched
	for _, other := range j.chunks {
		if other.ID != id && !baked.IsPrefab(id) && !baked.IsPrefab(other.ID) && other.Bounds.Distance(bounds) <= gap {
			others = append(others, other)
		}
	}
	return others
}

// survey settles what depends on more than one chunk, and adds it to their keys: a range that is fitted to the whole
// bake, or the borders that Unreal's layouts are stitched to.
func (j *job) survey(ctx context.Context) error {
	fits, stitches := isRanged(&j.Profile) && j.Profile.Range == 0, j.Profile.Target == "unreal"
	if !fits && !stitches {
		return nil
	}
	found, peak := make([]findings, len(j.chunks)), float32(0)
	var group errgroup.Group
	group.SetLimit(j.threads())
	for i, c := range j.chunks {
		group.Go(func() (err error) {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			var others []*chunk
			if stitches {
				others = j.touching(c.ID, c.Bounds)
			}
			if found[i], err = j.surveyChunk(c, others); err != nil {
				return damaged(c.ID, err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	j.borders = map[string]map[string]scene.Hash{}
	for i, c := range j.chunks {
		peak = max(peak, found[i].peak)
		for other, border := range found[i].borders {
			if j.borders[other] == nil {
				j.borders[other] = map[string]scene.Hash{}
			}
			j.borders[other][c.ID] = border
		}
	}
	if fits {
		j.Profile.Range = fittedRange(peak)
	}
	for _, c := range j.chunks {
		c.key = scene.HashOf(readable([]any{c.key, j.Profile.Range, j.borders[c.ID]}))
	}
	return nil
}

// fittedRange rounds up to a power of two, so that few edits change the range, and with it every chunk.
func fittedRange(peak float32) float64 {
	if !(peak > 0) {
		return 1
	}
	return math.Exp2(math.Ceil(math.Log2(float64(peak))))
}

func (j *job) surveyChunk(c *chunk, others []*chunk) (findings, error) {
	inputs, bounds := []any{c.stamp.Files}, []scene.Box{}
	for _, other := range others {
		inputs, bounds = append(inputs, other.ID, other.Bounds), append(bounds, other.Bounds)
	}
	return surveyed.Get(scene.HashOf(readable(inputs)), func() (findings, error) {
		found := findings{borders: map[string]scene.Hash{}}
		pages, err := j.source.Pages(c.ID)
		if err != nil {
			return found, err
		}
		files, err := j.readFiles(c) // which makes sure that the pages were those of the key
		if err != nil {
			return found, err
		}
		for _, page := range pages {
			found.peak = max(found.peak, peakOf(page))
		}
		parts, err := seam.BordersNear(files[bakedBorder], pages, bounds...)
		for i, part := range parts {
			if len(part.Rims) > 0 {
				found.borders[others[i].ID] = scene.HashOf(part.Encode())
			}
		}
		return found, err
	})
}

// peakOf returns the brightest channel that filtering can read of a page's light.
func peakOf(page *scene.Page) (peak float32) {
	for i, c := range page.Pix {
		if page.Coverage[i] != scene.Empty {
			peak = max(peak, c.Peak())
		}
	}
	return peak
}

// neighbours reads the borders that the survey found near a chunk.
func (j *job) neighbours(id string) (borders []*seam.Sheet, err error) {
	own := j.chunks[slices.IndexFunc(j.chunks, func(c *chunk) bool { return c.ID == id })]
	for _, other := range j.chunks {
		if want, near := j.borders[id][other.ID]; near {
			border, err := j.borderNear(other, own.Bounds)
			if err == nil && scene.HashOf(border.Encode()) != want {
				err = errors.New("its light has changed")
			}
			if err != nil {
				return nil, damaged(other.ID, err)
			}
			borders = append(borders, border)
		}
	}
	return borders, nil
}

func (j *job) borderNear(c *chunk, bounds scene.Box) (*seam.Sheet, error) {
	pages, err := j.source.Pages(c.ID)
	if err != nil {
		return nil, err
	}
	border, err := j.source.Border(c.ID)
	if err != nil {
		return nil, err
	}
	parts, err := seam.BordersNear(border, pages, bounds)
	if err != nil {
		return nil, err
	}
	return parts[0], nil
}
