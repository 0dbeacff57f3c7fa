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

// findTarget returns the named object, or else the tallest of the twentieth that are nearest the middle.
func findTarget(dir, name string) *target {
	var all []*target
	world := scene.EmptyBox()
	for _, path := range must(doublestar.Glob(os.DirFS(dir), "**/*.[gG][lL][bB]")) {
		path = filepath.Join(dir, path)
		seen := map[string]bool{} // of the nodes that share a name, only the first can be found by it
		for _, o := range must(gltf.Load(path, scene.Unlimited)).Objects {
			if !seen[o.Name] && (name == "" || o.Name == name) {
				seen[o.Name] = true
				all = append(all, &target{path, o.Name, o.Mesh.Bounds(&o.Transform)})
				world = world.Union(all[len(all)-1].bounds)
			}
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

// chunkIn returns the stale chunk of a plan whose middle is nearest to the target.
func (t *target) chunkIn(plan event) (id string) {
	nearest := math.Inf(1)
	for _, c := range plan.Chunks {
		if distance := apart(c.Bounds, t.bounds); c.State == "stale" && distance < nearest {
			id, nearest = c.ID, distance
		}
	}
	return id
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
