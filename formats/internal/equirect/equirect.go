// Package equirect gathers an equirectangular sky from pixels that come in any order. It reduces a
// large one as they come, so that it is never held at its full size.
package equirect

import (
	"math"

	"kiln/scene"
)

// The largest sky that is kept. Its pixels are a third as wide as the sun, so shadows lose nothing.
// It must not follow the memory budget, which would change the bake.
const (
	maxWidth  = 2048
	maxHeight = 1024
)

// Sky is a picture in the making. Each of its pixels is the mean, by solid angle, of those it covers.
type Sky struct {
	*scene.Picture
	columns, rows []overlap // for each of the source's
}

// overlap is how much one of the source's rows or columns counts in a kept one, and in the next.
type overlap struct {
	first   int
	weights [2]float32
}

// New returns a black sky, for a source of the given size.
func New(width, height int) *Sky {
	p := scene.NewPicture(min(width, maxWidth), min(height, maxHeight))
	return &Sky{
		Picture: p,
		columns: overlaps(width, p.Width, func(u float64) float64 { return u }),
		rows:    overlaps(height, p.Height, func(v float64) float64 { return -math.Cos(math.Pi * v) }),
	}
}

// overlaps lays one division of an axis over a coarser one. Measure is the solid angle up to a share of the axis.
func overlaps(fine, coarse int, measure func(float64) float64) []overlap {
	// Both divisions have their edges at whole numbers of these steps.
	between := func(from, to int) float64 {
		steps := float64(fine * coarse)
		return measure(float64(to)/steps) - measure(float64(from)/steps)
	}
	all := make([]overlap, fine)
	for i := range all {
		all[i].first = i * coarse / fine
		for k := range all[i].weights {
			start := (all[i].first + k) * fine
			if from, to := max(i*coarse, start), min((i+1)*coarse, start+fine); from < to {
				all[i].weights[k] = float32(between(from, to) / between(start, start+fine))
			}
		}
	}
	return all
}

// Add takes in one of the source's pixels.
func (s *Sky) Add(x, y int, c scene.RGB) {
	column, row := &s.columns[x], &s.rows[y]
	for j := 0; j < 2 && row.weights[j] > 0; j++ {
		for i := 0; i < 2 && column.weights[i] > 0; i++ {
			// The products are rounded, so that every kind of CPU gives the sky the same hash.
			sum, weight := &s.Pix[(row.first+j)*s.Width+column.first+i], row.weights[j]*column.weights[i]
			sum.R += float32(c.R * weight)
			sum.G += float32(c.G * weight)
			sum.B += float32(c.B * weight)
		}
	}
}
