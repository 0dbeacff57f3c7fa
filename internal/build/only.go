package build

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// choose marks the chunks that --only names, or all of them.
func choose(chunks []*chunk, only []string) error {
	for _, c := range chunks {
		c.wanted = len(only) == 0
	}
	for _, choice := range only {
		matches, err := parseChoice(choice)
		if err != nil {
			return err
		}
		for name, match := range matches {
			found := false
			for _, c := range chunks {
				if match(c) {
					c.wanted, found = true, true
				}
			}
			if !found && len(chunks) > 0 {
				return fmt.Errorf("--only %s matches no chunk: `kiln plan` lists them", name)
			}
		}
	}
	return nil
}

// parseChoice reads a region, or a list of IDs with commas between them.
func parseChoice(choice string) (map[string]func(*chunk) bool, error) {
	matches := map[string]func(*chunk) bool{}
	if !strings.Contains(choice, ":") {
		for id := range strings.SplitSeq(choice, ",") {
			id = strings.TrimSpace(id)
			matches[id] = func(c *chunk) bool { return c.ID == id }
		}
		return matches, nil
	}
	a, b := mgl64.Vec3{0, -math.MaxFloat32, 0}, mgl64.Vec3{0, math.MaxFloat32, 0}
	if _, err := fmt.Sscanf(strings.Join(strings.Fields(choice), "")+"\n", "%g,%g:%g,%g\n", &a[0], &a[2], &b[0], &b[2]); err != nil {
		return nil, fmt.Errorf("--only %s is not a region: write two corners in metres, as X0,Z0:X1,Z1", choice)
	}
	// A chunk that only touches the region's edge is not in it.
	region := scene.EmptyBox().With(a).With(b).Grow(-1e-3)
	matches[choice] = func(c *chunk) bool { return slices.ContainsFunc(c.places, region.Overlaps) }
	return matches, nil
}
