package bvh

import (
	"testing"

	"kiln/internal/base/testtool"
)

// These tests hold whichever kernel the processor has to the portable one, and to brute force.
func TestNEONUnderEmulation(t *testing.T) {
	t.Logf("%s", testtool.OnArm64(t, "Kernels|Scale|Limits|Stack|Allocates|Closed|Accurate|Awkward|Unusable|Forest|Copy"))
}
