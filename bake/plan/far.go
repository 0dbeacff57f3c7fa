package plan

import (
	"maps"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// ProxyQuad is a flat, partly clear rectangle of the far field. Its box has no thickness along one axis.
type ProxyQuad struct {
	scene.Box
	Color scene.RGBA
}

// The far field is made of sums over a block, rounded coarsely. Moving something within its cell
// changes none of them, and a small change seldom survives the rounding, so distant chunks keep their hashes.
const (
	slabsPerSide   = 32 // a block is cut into horizontal slabs this much thinner than it is wide
	footprintSteps = 8
	floorSteps     = 8 // of opacity
	wallSteps      = 4
	albedoSteps    = 8
	// Sums are whole numbers of this many parts, so that the order of adding does not matter.
	fixedPoint = 1 << 12
)

// mass is how much surface a block holds.
type mass struct {
	bounds scene.Box
	slabs  map[int]*[6]int64 // by height: the area that faces each of the six ways
	tints  [2][4]int64       // for floors and for walls: area, and area × albedo
}

func newMass() mass { return mass{bounds: scene.EmptyBox(), slabs: map[int]*[6]int64{}} }

func (m *mass) slab(height int) *[6]int64 {
	if m.slabs[height] == nil {
		m.slabs[height] = new([6]int64)
	}
	return m.slabs[height]
}

func (m *mass) add(o *Object, thickness float64) {
	m.bounds = m.bounds.Union(o.Bounds)
	normals, up := scene.NormalMatrix(&o.Transform), o.Transform.Row(1)
	for i := range o.shape.Facets {
		f := &o.shape.Facets[i]
		area := normals.Mul3x1(f.Area).Mul(fixedPoint)
		for kind, amount := range [2]float64{max(area[1], 0), math.Abs(area[0]) + math.Abs(area[2])} {
			for k, share := range [4]float32{1, f.Albedo.R, f.Albedo.G, f.Albedo.B} {
				m.tints[kind][k] += int64(amount * float64(share))
			}
		}
		// The nudge keeps a floor that lies exactly between two slabs out of the lower one.
		size, middle := f.Bounds.Size(), up.Dot(f.Bounds.Center().Vec4(1))/thickness+1e-3
		reach := (math.Abs(up[0])*size[0] + math.Abs(up[1])*size[1] + math.Abs(up[2])*size[2]) / 2 / thickness
		reach = max(reach, 1e-6)
		for height := math.Floor(middle - reach); height < middle+reach; height++ {
			share := (min(height+1, middle+reach) - max(height, middle-reach)) / (2 * reach)
			slab := m.slab(int(height))
			for axis, amount := range area {
				slab[2*axis] += int64(max(amount, 0) * share)
				slab[2*axis+1] += int64(max(-amount, 0) * share)
			}
		}
	}
}

// merge adds the mass of a block one level down.
func (m *mass) merge(child *mass) {
	m.bounds = m.bounds.Union(child.bounds)
	for height, areas := range child.slabs {
		slab := m.slab(height >> 1)
		for way, area := range areas {
			slab[way] += area
		}
	}
	for kind := range m.tints {
		for k := range m.tints[kind] {
			m.tints[kind][k] += child.tints[kind][k]
		}
	}
}

func (m *mass) albedo(kind int) scene.RGB {
	channel := func(k int) float32 {
		return roundAlbedo(float32(float64(m.tints[kind][k]) / float64(max(m.tints[kind][0], 1))))
	}
	return scene.RGB{R: channel(1), G: channel(2), B: channel(3)}
}

func roundAlbedo(albedo float32) float32 {
	root := math.Round(albedoSteps*math.Sqrt(float64(albedo))) / albedoSteps
	return float32(root * root)
}

// quads returns floors, and two crossed walls through the middle, that hide as much as the mass does.
func (m *mass) quads(block scene.Box) []ProxyQuad {
	if len(m.slabs) == 0 {
		return nil
	}
	side, footprint := block.Size()[0], block
	step := side / footprintSteps
	for _, axis := range [2]int{0, 2} {
		footprint.Min[axis] = min(max(math.Round(m.bounds.Min[axis]/step)*step, block.Min[axis]), block.Max[axis]-step)
		footprint.Max[axis] = max(min(math.Round(m.bounds.Max[axis]/step)*step, block.Max[axis]),
			footprint.Min[axis]+step)
	}
	heights, thickness := slices.Sorted(maps.Keys(m.slabs)), side/slabsPerSide
	return slices.Concat(m.floors(footprint, heights, thickness), m.walls(footprint, heights, thickness, 0),
		m.walls(footprint, heights, thickness, 2))
}

// floors go from the top down, each hiding a further share of what the ones above leave open.
func (m *mass) floors(footprint scene.Box, heights []int, thickness float64) (quads []ProxyQuad) {
	whole := footprint.Size()[0] * footprint.Size()[2] * fixedPoint
	covered, hidden := 0.0, 0.0
	for _, height := range slices.Backward(heights) {
		up, down := float64(m.slabs[height][2])/whole, float64(m.slabs[height][3])/whole
		covered += up
		opacity, rounded := 0.0, math.Round(floorSteps*min(covered, 1))/floorSteps
		if max(up, down) > 1-0.5/floorSteps {
			opacity, hidden = 1, max(hidden, rounded) // a whole storey, or a one-sided roof
		} else if rounded > hidden {
			opacity, hidden = (rounded-hidden)/(1-hidden), rounded
		}
		if opacity > 0 {
			footprint.Min[1], footprint.Max[1] = float64(height)*thickness, float64(height)*thickness
			quads = append(quads, ProxyQuad{footprint, scene.RGBA{RGB: m.albedo(0), A: float32(opacity)}})
		}
	}
	return quads
}

func (m *mass) walls(footprint scene.Box, heights []int, thickness float64, axis int) (quads []ProxyQuad) {
	whole := footprint.Size()[2-axis] * thickness * fixedPoint
	footprint.Min[axis] = footprint.Center()[axis]
	footprint.Max[axis] = footprint.Min[axis]
	for _, height := range heights {
		area := max(m.slabs[height][2*axis], m.slabs[height][2*axis+1])
		opacity := float32(math.Round(wallSteps*min(float64(area)/whole, 1)) / wallSteps)
		footprint.Min[1], footprint.Max[1] = float64(height)*thickness, float64(height+1)*thickness
		last := len(quads) - 1
		if last >= 0 && quads[last].Color.A == opacity && quads[last].Max[1] == footprint.Min[1] {
			quads[last].Max = footprint.Max
		} else if opacity > 0 {
			quads = append(quads, ProxyQuad{footprint, scene.RGBA{RGB: m.albedo(1), A: opacity}})
		}
	}
	return quads
}

// QuadMesh returns the quads as one mesh around origin, to be shaded with ProxyMaterial.
func QuadMesh(quads []ProxyQuad, origin mgl64.Vec3) *scene.Mesh {
	mesh := &scene.Mesh{}
	for _, p := range quads {
		size := p.Size()
		flat := slices.Index(size[:], 0)
		var across, along, normal mgl64.Vec3
		across[(flat+1)%3], along[(flat+2)%3], normal[flat] = size[(flat+1)%3], size[(flat+2)%3], 1
		first, from := uint32(len(mesh.Positions)), p.Min.Sub(origin)
		for _, corner := range [4]mgl64.Vec3{from, from.Add(across), from.Add(across).Add(along), from.Add(along)} {
			mesh.Positions = append(mesh.Positions, scene.Narrow(corner))
			mesh.Normals = append(mesh.Normals, scene.Narrow(normal))
			mesh.Colors = append(mesh.Colors, p.Color)
		}
		mesh.Triangles = append(mesh.Triangles, [3]uint32{first, first + 1, first + 2},
			[3]uint32{first, first + 2, first + 3})
	}
	mesh.PartEnds = []int{len(mesh.Triangles)}
	return mesh
}
