package plan

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// LayoutLights returns the lights that shape a job's layout, with no colour or strength, in an order that those do
// not change.
func (j *Job) LayoutLights() (lights []scene.Light) {
	// A lamp within this many metres is in the job however faint it is.
	const near = 28
	for _, l := range j.Lights {
		place := scene.Light{Type: l.Type, Direction: l.Direction, InnerCone: l.InnerCone, OuterCone: l.OuterCone}
		if l.Type != scene.Directional || l.Patterned() {
			place.Position = l.Position
		}
		if l.ShinesAllRound() {
			place.Type = scene.Point
		}
		if l.Patterned() {
			place.Profile, place.Cookie, place.CookieSize = l.Profile, l.Cookie, l.CookieSize
			place.Up, place.Mirrored = l.Up, l.Mirrored
		}
		if l.Mode != scene.Indirect &&
			(l.Type == scene.Directional || j.Bounds.Distance(scene.Box{Min: l.Position, Max: l.Position}) < near) {
			lights = append(lights, place)
		}
	}
	for _, sun := range j.skySuns() {
		lights = append(lights, scene.Light{Type: scene.Directional, Direction: sun.Scale(-1)})
	}
	numbers := func(l *scene.Light) []float64 {
		way := l.Direction.Wide()
		return []float64{
			way[1], way[0], way[2], l.Position[0], l.Position[1], l.Position[2],
			float64(l.Type), float64(l.InnerCone), float64(l.OuterCone),
		}
	}
	slices.SortFunc(lights, func(a, b scene.Light) int {
		if order := slices.Compare(numbers(&a), numbers(&b)); order != 0 {
			return order
		}
		return compareHashes(HashLight(&a), HashLight(&b))
	})
	if j.Skies != nil { // a lamp is listed once for each strength that it has
		return slices.CompactFunc(lights, func(a, b scene.Light) bool { return HashLight(&a) == HashLight(&b) })
	}
	return lights
}

// camerasInRooms returns the places of the cameras that may be all that marks a bare, double-sided mesh as a room.
// Other cameras are left out of a job, so that moving them rebakes nothing.
func camerasInRooms(own []*Object, cameras []scene.Camera) (places []mgl64.Vec3) {
	const bareTriangles, stepsInMetre = 1000, 4
	holds := func(o *Object, box scene.Box) bool { return o.Bounds.Union(box) == o.Bounds }
	for _, c := range cameras {
		isBareRoom := func(o *Object) bool {
			return o.Triangles < bareTriangles && holds(o, scene.Box{Min: c.Position, Max: c.Position}) &&
				slices.ContainsFunc(o.Materials, func(m *scene.Material) bool { return m.DoubleSided }) &&
				!slices.ContainsFunc(own, func(other *Object) bool { return other != o && holds(o, other.Bounds) })
		}
		if slices.ContainsFunc(own, isBareRoom) {
			for axis, x := range c.Position {
				c.Position[axis] = math.Round(x*stepsInMetre) / stepsInMetre
			}
			places = append(places, c.Position)
		}
	}
	slices.SortFunc(places, func(a, b mgl64.Vec3) int { return slices.Compare(a[:], b[:]) })
	return places
}
