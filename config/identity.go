package config

import (
	"fmt"
	"slices"
	"strings"

	"kiln/scene/quality"
)

// matchID reports whether an ID in the settings stands for a thing's ID. It stands for every copy
// that was told apart by a suffix too.
func matchID(written, id string) bool {
	rest, ok := strings.CutPrefix(id, written)
	return ok && id != "" && (rest == "" || rest[0] == '~')
}

// Locks reports whether [chunks] locked has a chunk's ID, or that of an object which was baked in it. The objects are
// those of the bake and not of the scenes, since a lock must hold when its object is moved or deleted.
func (c *Config) Locks(chunk string, baked []quality.Usage) bool {
	return slices.ContainsFunc(c.Locked, func(written string) bool {
		isObject := func(u quality.Usage) bool { return matchID(written, u.Object.ID) }
		return written == chunk || slices.ContainsFunc(baked, isObject)
	})
}

// settingsIDs gives IDs to the lights or the probes of kiln.toml, by counting the uses of each name.
type settingsIDs map[string]int

func (uses settingsIDs) next(name string) string {
	uses[name]++
	if uses[name] > 1 {
		return fmt.Sprint(FileName, "#", name, "~", uses[name])
	}
	return FileName + "#" + name
}
