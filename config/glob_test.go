package config

import (
	"testing"

	"kiln/scene/quality"
)

func TestAccentsMatchHoweverTheyAreStored(t *testing.T) {
	const joined, apart = "Caf\u00e9", "Cafe\u0301"
	for typed, stored := range map[string]string{joined: apart, apart: joined} {
		if !matchName(typed+"*", stored+" floor") || !matchFile(typed, stored+"/a.glb") || !namedBy(quality.Object{Name: stored})(typed) {
			t.Errorf("%+q does not match %+q", typed, stored)
		}
	}
	if matchName("Cafe*", apart) {
		t.Error("a letter matches its accented form")
	}
}
