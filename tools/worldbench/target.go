package main

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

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
func findTarget(dir, name string) (*target, error) {
	var all []*target
	world := scene.EmptyBox()
	err := filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.EqualFold(filepath.Ext(path), ".glb") {
			return err
		}
		s, err := gltf.Load(path)
		if err != nil {
			return fmt.Errorf("%s: %w", filepath.Base(path), err)
		}
		seen := map[string]bool{}
		for _, o := range s.Objects {
			// Of the nodes that share a name, only the first can be found by it.
			if bounds := o.Mesh.Bounds(&o.Transform); !seen[o.Name] && (name == "" || o.Name == name) {
				all, world, seen[o.Name] = append(all, &target{path, o.Name, bounds}), world.Union(bounds), true
			}
		}
		return nil
	})
	if err != nil || len(all) == 0 {
		return nil, cmp.Or(err, errors.New("no .glb file of the project has such an object to move"))
	}
	slices.SortStableFunc(all, func(a, b *target) int { return cmp.Compare(apart(a.bounds, world), apart(b.bounds, world)) })
	return slices.MaxFunc(all[:len(all)/20+1], func(a, b *target) int { return cmp.Compare(a.bounds.Size()[1], b.bounds.Size()[1]) }), nil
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
func (t *target) move(step float64) error {
	const lengthAt, textLengthAt, textAt = 8, 12, 20
	file, err := os.ReadFile(t.path)
	if err != nil {
		return err
	}
	end := textAt + int(binary.LittleEndian.Uint32(file[textLengthAt:]))
	var document map[string]any
	if err := json.Unmarshal(file[textAt:end], &document); err != nil {
		return err
	}
	nodes, _ := document["nodes"].([]any)
	at := slices.IndexFunc(nodes, func(n any) bool { return n.(map[string]any)["name"] == t.name })
	if at < 0 {
		return fmt.Errorf("%q is not the name of a node: choose one with -object", t.name)
	}
	shift(nodes[at].(map[string]any), step)
	text, err := json.Marshal(document)
	if err != nil {
		return err
	}
	text = append(text, bytes.Repeat([]byte{' '}, -len(text)&3)...)
	file = slices.Concat(file[:textAt], text, file[end:])
	binary.LittleEndian.PutUint32(file[lengthAt:], uint32(len(file)))
	binary.LittleEndian.PutUint32(file[textLengthAt:], uint32(len(text)))
	return atomicfile.Write(t.path, file)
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
