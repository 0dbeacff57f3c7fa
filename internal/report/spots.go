package report

import (
	"fmt"
	"slices"

	"kiln/scene/quality"
)

var faultTexts = map[quality.ProblemKind]struct{ name, remedy string }{
	quality.Leak: {"a leak", "End the surface at the wall, thicken the wall, or raise this object's lightmap_scale."},
	quality.BlackFace: {"a black face",
		"Check that its normals face the side that is seen, and that its second UV set gives it texels of its own."},
	quality.Halo: {"a halo", "Cut the surface along what stands on it, or raise this object's lightmap_scale."},
}

// atFaults repeats the failure of a spot check at the largest fault of each kind, and at any other that has a tenth
// of the wrong points. A lone point is named only if there is nothing larger.
func atFaults(f quality.Failure, spots quality.Spots) (failures []quality.Failure) {
	named := map[quality.ProblemKind]bool{}
	for i, fault := range spots.Faults {
		if i > 0 && (fault.Points == 1 || named[fault.Kind] && 10*fault.Points < spots.Wrong) {
			continue
		}
		named[fault.Kind] = true
		here, texts := f.At(fault.Place), faultTexts[fault.Kind]
		here.What += fmt.Sprintf(" (%s)", texts.name)
		here.Kind, here.Cause, here.Remedy = fault.Kind, fault.Detail, texts.remedy
		failures = append(failures, here)
	}
	return failures
}

// problemsOf returns a chunk's problems, and then the faults that its spot check found at more than one point.
func problemsOf(m *quality.Measures) []quality.Problem {
	problems := slices.Clip(m.Problems)
	for _, fault := range m.Spots.Faults {
		if fault.Points > 1 {
			problems = append(problems, fault.Problem)
		}
	}
	return problems
}
