package render

import "math"

// A scenario has the first's exposure, until that leaves it this many stops under or over its own. From there the
// exposure adapts, as a game's does, or a night in real-world units would be black. viewer/exposure.ts has them too.
const maxUnder, maxOver = 3, 1

// Stops returns the automatic exposure, which is 0 until a picture has been drawn.
func (v *Viewer) Stops() float64 { return v.besideFirst(v.ownStops()) }

// besideFirst returns the exposure for light that would by itself be given some stops.
func (v *Viewer) besideFirst(own float64) float64 {
	first := v
	if v.first != nil {
		first = v.first
	}
	return min(max(first.ownStops(), own-maxUnder), own+maxOver)
}

// unmetered returns the chunk of an ID if the exposure is still to take it in. A nil viewer has none.
func (v *Viewer) unmetered(id string) *version {
	if v == nil {
		return nil
	}
	_ = v.openFolder() // its own pictures report it
	v.mu.Lock()
	defer v.mu.Unlock()
	if e := v.cache.now[id]; e != nil && e.readable() && e.shown().thumbnail == nil {
		return e
	}
	return nil
}

// ownStops returns the exposure that suits this scenario by itself. It follows the light while chunks are first seen,
// and then holds unless the light changes greatly, so that an edit to a lamp shows as what it is.
func (v *Viewer) ownStops() float64 {
	lights := v.currentStage().Lights
	v.mu.Lock()
	defer v.mu.Unlock()
	var sum meter
	count := 0
	for _, e := range v.cache.now {
		if t := e.shown().thumbnail; t != nil {
			sum = sum.add(t.meter)
			count++
		}
	}
	tolerance := 2.0
	if v.expected != nil && v.metered > 0 {
		tolerance = 6
	} else if count > v.metered {
		tolerance, v.metered = 0.2, count
	}
	if stops := sum.withSun(lights).stops(); count > 0 && math.Abs(stops-v.stops) > tolerance {
		v.stops = math.Round(stops*4) / 4
	}
	return v.stops
}
