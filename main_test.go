package main

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// layers lists the program from top to bottom. A package belongs with the entry that its path starts with.
var layers = [][]string{
	{"", "tools"},
	{"internal/cli"},
	{"tui"},
	{"internal/report"},
	{"internal/export"},
	{"internal/cluster"},
	{"internal/build"},
	{"internal/render"},
	{"internal/project"},
	{"bake"},
	{"formats", "watch", "config"},
	{"scene", "probe"},
	{"internal/base"},
	{"engines"},
}

// layerOf returns −1 for a package that has no place.
func layerOf(path string) int {
	path = strings.TrimPrefix(strings.TrimPrefix(path, "kiln"), "/")
	return slices.IndexFunc(layers, func(roots []string) bool {
		return slices.ContainsFunc(roots, func(root string) bool { return strings.HasPrefix(path+"/", root+"/") })
	})
}

func TestImportsRunDownward(t *testing.T) {
	listing, err := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(listing)) {
		paths := strings.Fields(line)
		from := paths[0]
		if layerOf(from) < 0 {
			t.Errorf("%s is in no layer", from)
		}
		for _, to := range paths[1:] {
			if !strings.HasPrefix(to, "kiln/") {
				continue
			}
			if layerOf(to) < layerOf(from) {
				t.Errorf("%s imports %s, which is above it", from, to)
			}
			if layerOf(from) == layerOf("internal/render") && layerOf(to) == layerOf("bake") && to != "kiln/bake/bvh" && to != "kiln/bake/light" {
				t.Errorf("%s imports %s, but is to know nothing of baking", from, to)
			}
		}
	}
}
