package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"kiln/formats/gltf"
	"kiln/internal/base/atomicfile"
	"kiln/scene"
)

// target is the node that is moved.
type target struct {
	path, name string
	bounds     scene.Box
}

// findTarget returns the tallest of the twentieth that are nearest the middle, among the objects and lamps whose names
// match a pattern. An empty pattern matches all.
func findTarget(dir, pattern string) *target {
	var all []*target
	world := scene.EmptyBox()
	for _, path := range must(doublestar.Glob(os.DirFS(dir), "**/*.[gG][lL][bB]")) {
		path = filepath.Join(dir, path)
		seen := map[string]bool{} // of the nodes that share a name, only the first can be found by it
		add := func(name string, bounds scene.Box) {
			if !seen[name] && must(doublestar.Match(cmp.Or(pattern, "**"), name)) {
				seen[name] = true
				all, world = append(all, &target{path, name, bounds}), world.Union(bounds)
			}
		}
		file := must(gltf.Load(path, scene.Unlimited))
		for _, o := range file.Objects {
			add(o.Name, o.Mesh.Bounds(&o.Transform))
		}
		for _, l := range file.Lights {
			add(l.Name, scene.EmptyBox().With(l.Position))
		}
	}
	if len(all) == 0 {
		check(errors.New("no .glb file of the project has such an object to move"))
	}
	slices.SortStableFunc(all, func(a, b *target) int {
		return cmp.Compare(apart(a.bounds, world), apart(b.bounds, world))
	})
	byHeight := func(a, b *target) int { return cmp.Compare(a.bounds.Size()[1], b.bounds.Size()[1]) }
	return slices.MaxFunc(all[:len(all)/20+1], byHeight)
}

func apart(a, b scene.Box) float64 {
	step := a.Center().Sub(b.Center())
	return math.Hypot(step[0], step[2])
}

// move shifts the node along X, and leaves the rest of its file as it is.
func (t *target) move(step float64) {
	text, blob, err := gltf.SplitGLB(must(os.ReadFile(t.path)))
	check(err)
	var document map[string]any
	check(json.Unmarshal(text, &document))
	nodes, _ := document["nodes"].([]any)
	at := slices.IndexFunc(nodes, func(n any) bool { return n.(map[string]any)["name"] == t.name })
	if at < 0 {
		check(fmt.Errorf("%q is not the name of a node: choose one with -object", t.name))
	}
	shift(nodes[at].(map[string]any), step)
	check(atomicfile.Write(t.path, must(gltf.JoinGLB(must(json.Marshal(document)), blob))))
}

func shift(node map[string]any, step float64) {
	if matrix, ok := node["matrix"].([]any); ok {
		matrix[12] = matrix[12].(float64) + step
	} else if translation, ok := node["translation"].([]any); ok {
		translation[0] = translation[0].(float64) + step
	} else {
		node["translation"] = []any{step, 0.0, 0.0}
	}
}
