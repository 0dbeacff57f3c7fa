package filter

import (
	"math"

	"kiln/bake/internal/surface"
	"kiln/bake/internal/texel"
	"kiln/internal/base/boxtree"
	"kiln/internal/base/pool"
)

const (
	maxLinks = 5
	tile     = 2048
	// Texels of different charts are linked if their normals are closer than this cosine.
	sameWay = 0.95
	// They count for this much, as they are often separate details in different light.
	acrossWeight = 0.25
)

// node is a texel's share of its own value and of its neighbours' in one step of blurring.
type node struct {
	own     float32
	links   [maxLinks]int32
	weights [maxLinks]float32
	alongX  [maxLinks]uint8 // how much of each link runs along the layout's x rather than its y, of wholly
}

const wholly = math.MaxUint8

// graph links each texel to its neighbours on the surface.
type graph struct {
	*texel.Set
	samples []float32 // how much each texel counts; zero if it is buried
	nodes   []node
}

// Links say which of a job's texels light may move between. They do not depend on the light.
type Links struct{ nodes []node }

// Link finds the links, given the effort that was spent on each texel.
func Link(t *pool.Task, world *surface.World, texels *texel.Set, samples []float32) Links {
	g := &graph{Set: texels, samples: samples, nodes: make([]node, len(texels.Texels))}
	counts, casters := make([]uint8, len(g.Texels)), world.Casters(t)
	t.For(len(g.Texels), tile, func(t *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			counts[i] = g.linkInChart(&casters[t.Worker()], int32(i))
		}
	})
	outer := pool.Collect(t, len(g.Texels), 4*tile, func(_ *pool.Task, from, to int) (outer []int32) {
		for i := from; i < to; i++ {
			if counts[i] < 4 && g.samples[i] > 0 {
				outer = append(outer, int32(i))
			}
		}
		return outer
	})
	boxes := make([]boxtree.Box, len(outer))
	t.For(len(outer), 4*tile, func(_ *pool.Task, from, to int) {
		for k := from; k < to; k++ {
			at := &g.Texels[outer[k]]
			boxes[k] = boxtree.Around(at.Origin, at.Origin, 0.6*at.Size)
		}
	})
	tree := boxtree.NewPoints(boxes)
	t.For(len(outer), tile/4, func(t *pool.Task, from, to int) {
		var nearest []boxtree.Neighbour
		var i int32
		mayLink := func(index int32) bool { return g.mayLink(i, outer[index]) }
		for k := from; k < to; k++ {
			// One link stands in for each missing neighbour, and one more evens out grids that do not line up.
			i = outer[k]
			tries := maxLinks - int(counts[i]) + 1
			nearest = tree.Nearest(k, tries, mayLink, nearest)
			for n := range nearest {
				nearest[n].Index = outer[nearest[n].Index]
			}
			g.linkAcross(&casters[t.Worker()], i, int(counts[i]), nearest)
		}
	})
	t.For(len(g.nodes), 4*tile, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			g.nodes[i].normalise(g.samples[i])
		}
	})
	return Links{g.nodes}
}

// Fit reports whether these are links between some number of texels, which those from a damaged cache need not be.
func (l Links) Fit(texels int) bool {
	for i := range l.nodes {
		for _, j := range &l.nodes[i].links {
			if uint(j) >= uint(texels) {
				return false
			}
		}
	}
	return len(l.nodes) == texels
}

// Confine takes the weight from links that lead deep into the guard band, from where next to no light would reach the
// first own texels. It returns which texels those still take light from. The links stay, for shadow distances.
func (l Links) Confine(own int) (read []bool) {
	const depth = 4
	read = make([]bool, len(l.nodes))
	var outermost []int32
	for i := range int32(own) {
		read[i], outermost = true, append(outermost, i)
	}
	for range depth {
		var next []int32
		for _, i := range outermost {
			for _, j := range &l.nodes[i].links {
				if !read[j] {
					read[j], next = true, append(next, j)
				}
			}
		}
		outermost = next
	}
	for _, i := range outermost {
		n := &l.nodes[i]
		for k, j := range &n.links {
			if !read[j] {
				n.weights[k] = 0
			}
		}
		n.normalise(n.own)
	}
	return read
}

// along returns the graph with only what its links have of one axis, where x is 0.
func (g *graph) along(t *pool.Task, axis int) *graph {
	// A texel outweighs each of its two neighbours, or a step would turn the finest detail over.
	const ownWeight = 3
	nodes := make([]node, len(g.nodes))
	t.For(len(nodes), 4*tile, func(_ *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			n := &nodes[i]
			*n = g.nodes[i]
			for k, share := range n.alongX {
				n.weights[k] *= float32([2]uint8{share, wholly - share}[axis]) / wholly
			}
			n.normalise(ownWeight * n.own)
		}
	})
	return &graph{nodes: nodes}
}

func (g *graph) linkInChart(caster *surface.Caster, i int32) (count uint8) {
	n, at := &g.nodes[i], &g.Texels[i]
	for k := range n.links {
		n.links[k] = i
	}
	if g.samples[i] == 0 {
		return 0
	}
	target := &g.Targets[at.Target]
	caster.LOD = target.Instance.LOD
	r := target.Raster
	x, y := int(at.Index)%r.Width, int(at.Index)/r.Width
	for _, to := range [4][2]int{{x - 1, y}, {x + 1, y}, {x, y - 1}, {x, y + 1}} {
		index := to[1]*r.Width + to[0]
		if uint(to[0]) >= uint(r.Width) || uint(to[1]) >= uint(r.Height) || r.Owner[index] != r.Owner[at.Index] {
			continue
		}
		j := target.Texels[index]
		if j < 0 || g.samples[j] == 0 {
			continue
		}
		other := &g.Texels[j]
		alike := at.Normal.Dot(other.Normal)
		// Trim has already found no wall in or beside an open texel.
		clear := at.State == texel.Open && other.State == texel.Open
		if alike > 0.7 && (clear || texel.InSight(caster, &at.Point, &other.Point, target.Size)) {
			n.links[count], n.weights[count] = j, g.samples[j]*alike*alike*alike*alike
			if to[1] == y {
				n.alongX[count] = wholly
			}
			count++
		}
	}
	return count
}

// mayLink reports whether one texel lies in the plane of another, and in another chart.
func (g *graph) mayLink(i, j int32) bool {
	at, other := &g.Texels[i], &g.Texels[j]
	if !(at.Normal.Dot(other.Normal) > sameWay) {
		return false
	}
	target, theirs := &g.Targets[at.Target], &g.Targets[other.Target]
	height := other.Origin.Sub(at.Origin).Dot(at.GeometricNormal)
	return (theirs != target || theirs.Raster.Owner[other.Index] != target.Raster.Owner[at.Index]) &&
		max(height, -height) < 0.25*target.Size && target.Instance.LOD.Meets(theirs.Instance.LOD)
}

// linkAcross fills a node's spare links with the first candidates that it can see.
func (g *graph) linkAcross(caster *surface.Caster, i int32, count int, candidates []boxtree.Neighbour) {
	n, at := &g.nodes[i], &g.Texels[i]
	target := &g.Targets[at.Target]
	caster.LOD = target.Instance.LOD
	alone := count == 0
	for _, c := range candidates {
		if count < maxLinks && texel.InSight(caster, &at.Point, &g.Texels[c.Index].Point, target.Size) {
			n.links[count], n.weights[count] = c.Index, acrossWeight*g.samples[c.Index]
			n.alongX[count] = wholly / 2
			if !alone { // its first link is in its chart, and shows which way an axis runs
				a, b := g.Texels[n.links[0]].Origin.Sub(at.Origin), g.Texels[c.Index].Origin.Sub(at.Origin)
				parallel := min(a.Dot(b)*a.Dot(b)/(a.Dot(a)*b.Dot(b)+1e-30), 1)
				if n.alongX[0] == 0 {
					parallel = 1 - parallel
				}
				n.alongX[count] = uint8(wholly * parallel)
			}
			count++
		}
	}
}

func (n *node) normalise(own float32) {
	n.own = max(own, 1e-6)
	total := n.own
	for _, w := range n.weights {
		total += w
	}
	n.own /= total
	for k := range n.weights {
		n.weights[k] /= total
	}
}

// bytes returns the memory that filtering holds at its peak.
func (g *graph) bytes() int64 { return int64(len(g.nodes)) * (3*52 + 6*24) }
