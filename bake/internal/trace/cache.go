package trace

import (
	"slices"

	"kiln/bake/internal/texel"
	"kiln/bake/light"
	"kiln/config"
	"kiln/internal/base/pool"
	"kiln/scene"
)

// cache is a radiance cache, as Lumen's surface cache is (Wright et al., SIGGRAPH 2022). It holds the light that each
// texel of a job reflects, so that a ray which lands on one can take
// that and stop. A path's later bounces are most of its cost and much of its noise.
//
// It is filled by passes, each of one bounce more than the last. A path reads the level that has as
// many bounces as it has left, so the cache adds none. With no limit, the first pass's paths run to their end, so
// every level has all the light and each pass only makes it less noisy.
type cache struct {
	targets []texel.Target
	texels  []texel.Texel
	faces   []face // indexed as the world's are

	// These are indexed as texels is, the lights by group first.
	albedo    []scene.RGB
	clearings []texel.Clearing // of those that are not open; nil once the light stage is over
	// even is whether the gathered light changes evenly across a texel, so that its mean is that at the middle.
	even      []bool
	direct    [][]scene.RGB // as much as bounces on
	gathered  [][]scene.RGB // by the latest pass
	brightest [][]brightest // by signal first
	levels    []level       // the latest first

	signals  []signal
	hotSpots []hotSpot                // that the latest pass found
	dark     [light.MaxLayers]float32 // the luminance under which an error hardly shows
}

// level is the radiance that leaves each texel after some number of bounces.
type level struct {
	bounces int
	cells   []cell
	groups  [][]scene.RGB // all but the first
}

type cell struct {
	normal   scene.Vec3 // zero if the texel is buried
	radiance scene.RGB  // of the first group
	open     bool       // if not, a wall runs through it, and its light is that of one side
}

// allocate makes room for the passes that fill the cache.
func (c *cache) allocate(groups int, signals []signal) {
	c.albedo, c.clearings = make([]scene.RGB, len(c.texels)), make([]texel.Clearing, len(c.texels))
	c.signals, c.even = signals, make([]bool, len(c.texels))
	for range signals {
		c.brightest = append(c.brightest, make([]brightest, len(c.texels)))
	}
	for range groups {
		c.direct = append(c.direct, make([]scene.RGB, len(c.texels)))
		c.gathered = append(c.gathered, make([]scene.RGB, len(c.texels)))
	}
}

// bytes returns the memory that the cache holds at its peak.
func (c *cache) bytes() int64 {
	return int64(64*len(c.faces) + (97+20*len(c.signals)+52*len(c.direct))*len(c.texels))
}

func (c *cache) light(group, index int) scene.RGB {
	return c.direct[group][index].Add(c.gathered[group][index])
}

// noteDistances takes how far some of a texel's rays went. What is close by can shade one part of it.
func (c *cache) noteDistances(index int, distances []float32) {
	for _, distance := range distances {
		if distance < c.texels[index].Size {
			c.even[index] = false
		}
	}
}

// brightness returns the luminance that the errors of a signal at a texel count as a share of, and the part of that
// which is not just the floor under which they hardly show.
func (c *cache) brightness(signal, index int) (level, lit float32) {
	for group := c.signals[signal].from; group < c.signals[signal].to; group++ {
		lit, level = lit+c.light(group, index).Luminance(), level+c.dark[group]
	}
	return level + lit, lit
}

const (
	cacheTile = 4096
	darkShare = 0.005 // of the job's mean; the eye adapts to a dim room beside daylight
)

// addLevel makes a level of the pass that has just ended.
func (c *cache) addLevel(t *pool.Task, pass cachePass) {
	spare := make([]scene.RGB, len(c.texels))
	for group := range c.gathered {
		if pass.blurred() {
			t.For(len(spare), cacheTile, func(_ *pool.Task, from, to int) {
				c.smooth(c.gathered[group], spare, from, to)
			})
			c.gathered[group], spare = spare, c.gathered[group]
		}
		c.dark[group] = darkShare*c.mean(group) + 1e-15
	}
	if pass.bounces > config.MaxBounceLimit {
		c.levels = nil
	}
	t.Do(func(*pool.Task) { c.findHotSpots() }, func(t *pool.Task) {
		c.levels = slices.Insert(c.levels, 0, c.newLevel(t, pass.bounces))
	})
}

func (c *cache) newLevel(t *pool.Task, bounces int) level {
	l := level{bounces: bounces, cells: make([]cell, len(c.texels))}
	for range c.direct[1:] {
		l.groups = append(l.groups, make([]scene.RGB, len(c.texels)))
	}
	t.For(len(c.texels), cacheTile, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			if at := &c.texels[i]; at.State != texel.Buried {
				l.cells[i] = cell{at.Normal, c.albedo[i].Mul(c.light(0, i)), at.State == texel.Open}
			}
			for g, radiance := range l.groups {
				radiance[i] = c.albedo[i].Mul(c.light(g+1, i))
			}
		}
	})
	return l
}

// smooth averages open texels with their open neighbours in the chart, from which no wall parts them.
func (c *cache) smooth(light, into []scene.RGB, from, to int) {
	for i := from; i < to; i++ {
		at := &c.texels[i]
		sum, count := light[i], float32(1)
		if at.State == texel.Open {
			target := &c.targets[at.Target]
			r := target.Raster
			for _, step := range [4]int{-1, 1, -r.Width, r.Width} {
				beside := int(at.Index) + step
				if uint(beside) >= uint(len(r.Owner)) || r.Owner[beside] != r.Owner[at.Index] ||
					target.Texels[beside] < 0 {
					continue
				}
				other := &c.texels[target.Texels[beside]]
				gap := other.Origin.Sub(at.Origin)
				if other.State == texel.Open && other.Normal.Dot(at.Normal) > 0.9 &&
					gap.Dot(gap) < 4*at.Size*at.Size {
					sum, count = sum.Add(light[target.Texels[beside]]), count+1
				}
			}
		}
		into[i] = sum.Scale(1 / count)
	}
}

// mean returns a group's mean luminance over all the surface.
func (c *cache) mean(group int) float32 {
	var light, area float64
	for i := range c.texels {
		if at := &c.texels[i]; at.State != texel.Buried {
			light, area = light+float64(at.Area*c.light(group, i).Luminance()), area+float64(at.Area)
		}
	}
	return float32(light / max(area, 1e-9))
}

// level returns the level with a number of bounces, or nil.
func (c *cache) level(bounces int) *level {
	for i := 0; c != nil && i < len(c.levels); i++ {
		if has := c.levels[i].bounces; has == bounces || has > config.MaxBounceLimit {
			return &c.levels[i]
		}
	}
	return nil
}
