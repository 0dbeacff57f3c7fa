package bvh

import (
	"math"

	"kiln/scene"
)

var (
	infinity = float32(math.Inf(1))
	miss     = Hit{Distance: infinity, Triangle: -1}
)

// preparedRay is a ray made ready for box and triangle tests.
type preparedRay struct {
	near, far float32

	inverse     [3]float32 // of the direction
	entry, exit [3]float32 // plane·inverse - entry is the distance at which a slab is entered
	entrySide   [3]int     // 1 where the ray enters by the high plane

	origin         [3]float32
	x, y, z        int     // axes, of which z is the one that the ray mostly follows
	shearX, shearY float32 // what turns the ray onto z
}

func components(v scene.Vec3) [3]float32 { return [3]float32{v.X, v.Y, v.Z} }

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

func largest(v [3]float32) float32 { return max(abs(v[0]), abs(v[1]), abs(v[2])) }

// prepare sets p up for r, and reports whether r can hit anything.
func (p *preparedRay) prepare(r *Ray) bool {
	origin, direction := components(r.Origin), components(r.Direction)
	margin, longest := float32(largest(origin)*slack), largest(direction)
	p.origin, p.near, p.far = origin, max(r.Near, 0), r.Far
	for axis := 2; axis >= 0; axis-- {
		d := direction[axis]
		if abs(d) == longest {
			p.z = axis
		}
		side := int(math.Float32bits(d) >> 31)
		sign := float32(1 - 2*side)
		p.entrySide[axis] = side
		p.inverse[axis] = sign / max(abs(d), longest*minSlope)
		p.entry[axis] = (origin[axis] + sign*margin) * p.inverse[axis]
		p.exit[axis] = (origin[axis] - sign*margin) * p.inverse[axis]
	}
	p.x, p.y = (p.z+1)%3, (p.z+2)%3
	p.shearX, p.shearY = direction[p.x]*p.inverse[p.z], direction[p.y]*p.inverse[p.z]
	return longest > 0 && longest < infinity && margin < infinity && p.near < p.far
}

// stackEntry is a child whose box the ray enters.
type stackEntry struct {
	child    ref
	distance float32
}

// trace is the portable kernel. It returns the closest hit, or the first found if any will do.
func (t *Tree) trace(r *Ray, anyHit bool) Hit {
	var p preparedRay
	hit := miss
	if t.Empty() || !p.prepare(r) {
		return hit
	}
	var room [stackSize]stackEntry
	for stack := append(room[:0], stackEntry{child: nodeRef(0)}); len(stack) > 0; {
		top := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		switch {
		case top.distance > p.far:
		case !top.child.isLeaf():
			stack = p.pushChildren(stack, &t.nodes[top.child/nodeStride])
		case p.hitLeaf(&t.leaves[top.child/leafStride], &hit) && anyHit:
			return hit
		}
	}
	return hit
}

// pushChildren adds the children that the ray enters to the stack, with the nearest on top.
func (p *preparedRay) pushChildren(stack []stackEntry, n *node) []stackEntry {
	bottom := len(stack)
	inX, outX := &n.planes[0][p.entrySide[0]&1], &n.planes[0][^p.entrySide[0]&1]
	inY, outY := &n.planes[1][p.entrySide[1]&1], &n.planes[1][^p.entrySide[1]&1]
	inZ, outZ := &n.planes[2][p.entrySide[2]&1], &n.planes[2][^p.entrySide[2]&1]
	for i := range width {
		in := max(rank(p.near), rank(inX[i]*p.inverse[0]-p.entry[0]),
			rank(inY[i]*p.inverse[1]-p.entry[1]), rank(inZ[i]*p.inverse[2]-p.entry[2]))
		out := min(rank(p.far), rank(outX[i]*p.inverse[0]-p.exit[0]),
			rank(outY[i]*p.inverse[1]-p.exit[1]), rank(outZ[i]*p.inverse[2]-p.exit[2]))
		if in > out {
			continue
		}
		stack = append(stack, stackEntry{n.children[i], math.Float32frombits(uint32(in))})
		for k := len(stack) - 1; k > bottom && stack[k].distance > stack[k-1].distance; k-- {
			stack[k], stack[k-1] = stack[k-1], stack[k]
		}
	}
	return stack
}

// rank orders distances as integers, which is faster. Negative ones only need to stay below the rest.
func rank(distance float32) int32 { return int32(math.Float32bits(distance)) }

// project returns a corner in a frame where the ray is the z axis. The result depends on the ray and
// the position alone, so triangles that meet in space also meet here.
func (p *preparedRay) project(corner *[3]lanes, i int) (x, y, z float64) {
	z = float64(corner[p.z][i] - p.origin[p.z])
	x = float64(float32(float64(corner[p.x][i]-p.origin[p.x]) - float64(p.shearX)*z))
	y = float64(float32(float64(corner[p.y][i]-p.origin[p.y]) - float64(p.shearY)*z))
	return x, y, z
}

// hitLeaf looks for a closer hit in l. If there is one, it shortens the ray and returns true.
func (p *preparedRay) hitLeaf(l *leaf, hit *Hit) (found bool) {
	for i, triangle := range &l.triangles {
		if triangle < 0 {
			break
		}
		ax, ay, az := p.project(&l.corners[0], i)
		bx, by, bz := p.project(&l.corners[1], i)
		cx, cy, cz := p.project(&l.corners[2], i)
		// Products of float32 values are exact in float64, and so are these signs.
		a, b, c := bx*cy-by*cx, cx*ay-cy*ax, ax*by-ay*bx
		if (a < 0 || b < 0 || c < 0) && (a > 0 || b > 0 || c > 0) {
			continue
		}
		scale := 1 / (a + b + c)
		distance := float32((a*az+b*bz+c*cz)*scale) * p.inverse[p.z]
		if p.near < distance && distance < p.far {
			*hit = Hit{distance, float32(b * scale), float32(c * scale), triangle}
			p.far, found = distance, true
		}
	}
	return found
}
