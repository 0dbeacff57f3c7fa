package plan

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"kiln/bake/light"
	"kiln/config"
	"kiln/scene"
)

// Verify makes sure that a job from outside is within the bounds that planning keeps to, and is what
// its Key says.
func (j *Job) Verify() error {
	if err := errors.Join(j.Settings.Check(), j.Probes.verify(&j.Settings.Probes)); err != nil {
		return err
	}
	if len(j.Groups) > light.MaxGroups {
		return fmt.Errorf("it has %d light groups", len(j.Groups))
	}
	if len(j.Distant.Routes) != len(j.Distant.Lights) {
		return errors.New("it has an incomplete distant light")
	}
	unmatched := func(l scene.Light) bool { return l.Strengths != nil && len(l.Strengths) != j.Scenarios() }
	if len(j.Skies) > scene.MaxScenarios || slices.ContainsFunc(slices.Concat(j.Lights, j.Distant.Lights), unmatched) {
		return errors.New("its lights do not match its scenarios")
	}
	for _, m := range j.Members {
		if m.Object == nil || m.Role < Proxy || m.Role > Own || slices.Contains(m.Materials, nil) {
			return errors.New("it has an incomplete object")
		}
		if err := m.verify(&j.Settings); err != nil {
			return err
		}
	}
	if !patternsAreWhole(slices.Concat(j.Lights, j.Distant.Lights)) {
		return errors.New("it has a damaged IES profile or cookie")
	}
	lights := make([]scene.Hash, len(j.Lights))
	for i := range j.Lights {
		lights[i] = hashSource(j.Lights[i])
	}
	again := *j
	again.rehash(hashSettings(&j.Settings), lights)
	if again.Key != j.Key || again.Keys != j.Keys {
		return errors.New("its content does not match its hash")
	}
	return j.checkLayers()
}

func patternsAreWhole(lights []scene.Light) bool {
	profiles, cookies := map[*scene.Profile]bool{nil: true}, map[*scene.Cookie]bool{nil: true}
	for _, l := range lights {
		if !profiles[l.Profile] && !l.Profile.Whole() || !cookies[l.Cookie] && !l.Cookie.Whole() {
			return false
		}
		profiles[l.Profile], cookies[l.Cookie] = true, true
	}
	return true
}

// bound is a number that must lie in a range.
type bound struct {
	name               string
	value, least, most float64
}

func within(bounds ...bound) error {
	for _, b := range bounds {
		if !(b.value >= b.least && b.value <= b.most) {
			return fmt.Errorf("its %s is %g, and must be from %g to %g", b.name, b.value, b.least, b.most)
		}
	}
	return nil
}

func (p *ProbePlan) verify(s *config.Probes) error {
	// These are counted in floating point, which cannot wrap round.
	volume, columns := 0.0, 0.0
	if p.Volume.Divisions != 0 {
		volume = 1
		for axis := range p.Volume.From {
			volume *= math.Abs(float64(p.Volume.To[axis])-float64(p.Volume.From[axis])) + 1
		}
	}
	if p.Light.Divisions != 0 {
		columns = float64(len(p.Lines[0])) * float64(len(p.Lines[1])) * (s.Height/p.Light.Step() + 2)
	}
	// Planning limits them by an estimate, which the lattices can pass by a step along each axis.
	const most = 32 * maxProbesInChunk
	return within(bound{"number of volume probes", volume, 0, most}, bound{"number of light probes", columns, 0, most})
}

// Sampled reports whether the job gives the object texels.
func (m Member) Sampled() bool { return m.Role >= Guard && m.Lightmapped() }

func (m Member) verify(s *config.Bake) error {
	again := *m.Object
	again.MaterialKey = hashMaterials(m.Materials, &m.Options)
	again.rehash()
	if again.MaterialKey != m.MaterialKey || again.Look != m.Look || again.Form != m.Form || again.Key != m.Key {
		return errors.New("an object does not match its hash")
	}
	var zero float64 // unless something is infinite or NaN
	for _, v := range m.Transform {
		zero += 0 * v
	}
	if zero != 0 || !(max(m.Bounds.Min.Len(), m.Bounds.Max.Len()) < 2*farthest) {
		return errors.New("an object is out of this world")
	}
	if !m.Sampled() {
		return nil
	}
	l := &m.Layout
	return within(bound{"layout size", float64(l.MaxSize), 1, float64(s.Lightmap.PageSize)},
		bound{"layout padding", float64(l.Padding), 0, 32},
		bound{"layout mip level", float64(l.MipLevel), 0, 4}, bound{"number of texels", m.Texels(), 0, maxTexels},
		bound{"layout scale", slices.Min(l.Scale[:]), math.SmallestNonzeroFloat64, math.MaxFloat64})
}
