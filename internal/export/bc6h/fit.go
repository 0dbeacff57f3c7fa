package bc6h

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl64"
)

// line is a region's two endpoints, as codes.
type line [2][3]float32

// moments are the weighted sums from which a set of texels' mean and spread follow: of 1, of each
// channel, and of the products rr, gg, bb, rg, rb and gb.
type moments [10]float64

func (t *tile) moments(i int) moments {
	w := float64(t.pull[i][0] + t.pull[i][1] + t.pull[i][2])
	r, g, b := float64(t.code[i][0]), float64(t.code[i][1]), float64(t.code[i][2])
	return moments{w, w * r, w * g, w * b, w * r * r, w * g * g, w * b * b, w * r * g, w * r * b, w * g * b}
}

func (m *moments) add(other *moments) {
	for k := range m {
		m[k] += other[k]
	}
}

// axis returns the mean, the direction of most spread, and the spread along that and across it.
func (m *moments) axis() (mean, axis mgl64.Vec3, along, across float64) {
	if m[0] <= 0 {
		return mean, axis, 0, 0
	}
	mean = mgl64.Vec3{m[1] / m[0], m[2] / m[0], m[3] / m[0]}
	rr, gg, bb := m[4]-m[1]*mean[0], m[5]-m[2]*mean[1], m[6]-m[3]*mean[2]
	rg, rb, gb := m[7]-m[1]*mean[1], m[8]-m[1]*mean[2], m[9]-m[2]*mean[2]
	// Power iteration, from the channel that varies most.
	covariance := mgl64.Mat3{rr, rg, rb, rg, gg, gb, rb, gb, bb}
	axis = covariance.Col(slices.Index([]float64{rr, gg, bb}, max(rr, gg, bb)))
	axis = covariance.Mul3x1(covariance.Mul3x1(axis))
	length := axis.Len()
	if length < 1e-9 {
		return mean, mgl64.Vec3{}, 0, 0
	}
	axis = mgl64.Vec3{axis[0] / length, axis[1] / length, axis[2] / length}
	along = covariance.Mul3x1(axis).Dot(axis)
	return mean, axis, along, rr + gg + bb - along
}

// rankPartitions sorts the partitions by an estimate of their error: what lies off each region's line, and
// what is lost by having only eight steps along it.
func (t *tile) rankPartitions() []int {
	var each [16]moments
	for i := range each {
		each[i] = t.moments(i)
	}
	var estimates [len(partitions)]float64
	order := make([]int, len(partitions))
	for index, s := range partitions {
		var regions [2]moments
		for i := range each {
			regions[s.region(i)].add(&each[i])
		}
		for region := range regions {
			_, _, along, across := regions[region].axis()
			estimates[index] += across + along/49
		}
		order[index] = index
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(estimates[a], estimates[b]) })
	return order
}

// fit spans a region's texels along their axis, starting from the end that is nearer its anchor.
func (t *tile) fit(s partition, region int) (l line) {
	var sum moments
	for i := range t.code {
		if s.region(i) == region {
			sum.add(new(t.moments(i)))
		}
	}
	if sum[0] == 0 { // nothing here counts, so lie near the other region, where offsets are short
		return t.fit(s, 1-region)
	}
	mean, axis, _, _ := sum.axis()
	var from, to, anchor float64
	for i, c := range t.code {
		if s.region(i) == region && t.cost[i] > 0 {
			at := mgl64.Vec3{float64(c[0]), float64(c[1]), float64(c[2])}.Sub(mean).Dot(axis)
			from, to = min(from, at), max(to, at)
			if s.anchors(i) {
				anchor = at
			}
		}
	}
	if anchor-from > to-anchor {
		from, to = to, from
	}
	for c := range 3 {
		l[0][c], l[1][c] = float32(mean[c]+from*axis[c]), float32(mean[c]+to*axis[c])
	}
	return l
}

// refit moves a region's line to where it best suits the indices that its texels have.
func (t *tile) refit(b *block, region int, l *line) {
	s := b.split()
	for c := range 3 {
		var weight, u, uu, v, uv float64
		for i, index := range b.indices {
			if s.region(i) == region {
				w, code := float64(t.pull[i][c]), float64(t.code[i][c])
				blend := float64(blends[b.mode.regions][index]) / 64
				weight, u, uu, v, uv = weight+w, u+w*blend, uu+w*blend*blend, v+w*code, uv+w*blend*code
			}
		}
		if spread := weight*uu - u*u; spread > 1e-4*weight*weight {
			slope := (weight*uv - u*v) / spread
			start := (v - slope*u) / weight
			l[0][c], l[1][c] = float32(start), float32(start+slope)
		}
	}
}
