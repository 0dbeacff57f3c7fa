package render

import (
	"math"
	"unsafe"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/probe"
	"kiln/scene"
)

// probeBytes returns about how much memory a chunk's probes of every kind hold.
func probeBytes(chunk *scene.Chunk) (bytes int64) {
	count := func(probes []probe.Probe) {
		for i := range probes {
			p := &probes[i]
			bytes += int64(int(unsafe.Sizeof(*p)) + int(unsafe.Sizeof(p.Light))*len(p.Groups) + 4*len(p.Reach))
		}
	}
	if chunk.Probes != nil {
		count(chunk.Probes.Probes)
		bytes += 64 * int64(len(chunk.Probes.Tetrahedra))
	}
	if chunk.Volume != nil {
		count(chunk.Volume.Probes)
	}
	for _, r := range chunk.Reflections {
		for _, faces := range r.Mips {
			bytes += 6 * 12 * int64(len(faces[0].Pix))
		}
	}
	return bytes
}

// probesFor returns the model whose probes are nearest to a point, or nil. Of several that hold the
// point, it takes the one that has it nearest the middle. A copy of a prefab has what is within its bounds.
func (sh *shader) probesFor(at mgl64.Vec3) (best *Model) {
	for _, m := range sh.models {
		inside := m.placed && !m.probeBounds.Empty() && m.within.Overlaps(pointBox(m.ownPoint(at)))
		if inside && (best == nil || m.bounds.Size().Len() < best.bounds.Size().Len()) {
			best = m
		}
	}
	if best != nil {
		return best
	}
	minDistance, offCentre := math.Inf(1), math.Inf(1)
	for _, m := range sh.models {
		if m.probeBounds.Empty() || distanceTo(m.probeBounds, at) > minDistance {
			continue
		}
		own := *m.interpolator() // other threads walk it too
		distance, off := own.Distance(m.ownPoint(at)), m.probeBounds.Center().Sub(at).Len()
		if m.placed {
			distance, off = distance*math.Cbrt(math.Abs(m.toWorld.Det())), math.MaxFloat64
		}
		if distance < minDistance || (distance == minDistance && off < offCentre) {
			best, minDistance, offCentre = m, distance, off
		}
	}
	return best
}

// probeAt interpolates the probes round a point. If there are none, it returns the open sky.
func (sh *shader) probeAt(at mgl64.Vec3) (found probe.Probe, ok bool) {
	if m := sh.probesFor(at); m != nil {
		own := *m.interpolator()
		found = own.At(m.ownPoint(at))
		found.Light = m.worldLight(found.Light)
		return found, true
	}
	sky := sh.list.Sky
	found.Occlusion = unshadowed
	found.Light.AddAmbient([3]float32{sky.R, sky.G, sky.B})
	return found, false
}

// probesRound returns the corners of the tetrahedron that holds a point, if one does.
func (sh *shader) probesRound(at mgl64.Vec3) []mgl64.Vec3 {
	m := sh.probesFor(at)
	if m == nil {
		return nil
	}
	for _, t := range m.chunk.Probes.Tetrahedra {
		a, b, c, d := m.probePosition(t[0]), m.probePosition(t[1]), m.probePosition(t[2]), m.probePosition(t[3])
		edges := mgl64.Mat3FromCols(b.Sub(a), c.Sub(a), d.Sub(a))
		w := edges.Inv().Mul3x1(at.Sub(a))
		if math.Abs(edges.Det()) > 1e-9 && min(w[0], w[1], w[2], 1-w[0]-w[1]-w[2]) >= -1e-9 {
			return []mgl64.Vec3{a, b, c, d}
		}
	}
	return nil
}

func (m *Model) probePosition(i int32) mgl64.Vec3 {
	return m.worldPoint(m.chunk.Probes.Probes[i].Position)
}

func evaluate(sh *probe.SH, normal scene.Vec3) scene.RGB {
	c := sh.Evaluate(normal.Wide())
	return scene.RGB{R: max(c[0], 0), G: max(c[1], 0), B: max(c[2], 0)}
}

// fold adds a light to sh, given what a texel that faced it would hold.
func fold(sh *probe.SH, toLight scene.Vec3, arriving scene.RGB) {
	if lux := arriving.Scale(math.Pi); lux.Peak() > 0 {
		sh.AddDirectional(toLight.Wide(), [3]float32{lux.R, lux.G, lux.B})
	}
}
