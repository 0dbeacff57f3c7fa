package export

import (
	"maps"
	"slices"
	"testing"

	"kiln/config"
)

func TestEveryTargetThatSettingsAllowHasAPackage(t *testing.T) {
	if got := slices.Sorted(maps.Keys(targets)); !slices.Equal(got, config.TargetNames) {
		t.Errorf("there are packages for %q, and settings allow %q", got, config.TargetNames)
	}
}
