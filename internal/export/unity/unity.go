// Package unity is the export target for Unity, whose package in engines/unity imports what it writes.
package unity

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"kiln/internal/export/encode"
	"kiln/scene"
)

// Target implements [encode.Target].
type Target struct{}

// Traits implements [encode.Target].
func (Target) Traits() encode.Traits {
	return encode.Traits{MirrorX: true, BottomUp: true, Recompresses: true, FixedRange: true, Switches: true}
}

// Finish gives each node a name to be found by, since importers do not keep indices, and counts rows from the bottom.
func (Target) Finish(c *encode.Chunk) error {
	names := uniqueNames(c.Renderers)
	for _, entry := range slices.Concat(encode.Objects(c.Record, "renderers"), encode.Objects(c.Record, "unmapped")) {
		number, _ := entry["node"].(json.Number)
		node, _ := number.Int64() // the bake's reader has checked it
		entry["name"] = names[node]
		if r := &c.Renderers[node]; r.Page >= 0 {
			at := r.ScaleOffset
			entry["scale_offset"] = [4]float32{at[0], at[1], at[2], 1 - at[1] - at[3]}
		}
	}
	return c.EditMesh(func(_ encode.Object, nodes []encode.Object) {
		for i, name := range names {
			nodes[i]["name"] = name
		}
	})
}

// uniqueNames keeps a name that is plain and the only one of its spelling. The others take a tag from their
// object's identity, so that a name outlasts changes to other objects.
func uniqueNames(renderers []scene.Renderer) []string {
	names := make([]string, len(renderers))
	uses := map[string]int{}
	for i, r := range renderers {
		names[i] = strings.Map(func(c rune) rune {
			if unicode.IsControl(c) || strings.ContainsRune(`/\:*?"<>|`, c) {
				return '_'
			}
			return c
		}, strings.TrimSpace(r.Name))
		uses[strings.ToLower(names[i])]++
	}
	for i, r := range renderers {
		if names[i] != "" && uses[strings.ToLower(names[i])] == 1 {
			continue
		}
		tagged := fmt.Sprintf("%s_%.6s", names[i], scene.HashOf([]byte(r.File+"\x00"+r.ID)))
		name := tagged
		for n := 2; uses[strings.ToLower(name)] > 0; n++ {
			name = fmt.Sprintf("%s_%d", tagged, n)
		}
		names[i], uses[strings.ToLower(name)] = name, 1
	}
	return names
}
