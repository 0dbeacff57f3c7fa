package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"slices"

	"kiln/formats/baked"
	"kiln/internal/base/plain"
	"kiln/internal/project/history"
	"kiln/internal/render"
	"kiln/scene"
)

// Comparison is how the light of a bake differs from that of an older one, and why.
type Comparison struct {
	Edits  []string      // to the settings, the lights and the files
	Chunks []ChunkChange // those whose files differ, the most changed first
	Of     int           // chunks in either bake
}

// ChunkChange is the change in one chunk's light.
type ChunkChange struct {
	Chunk string
	render.LightChange
	Added, Removed bool
}

// Trend says in a word or two which way the light went.
func (c ChunkChange) Trend() string {
	switch stops := math.Log2(c.Now / c.Before); {
	case c.Added:
		return "added"
	case c.Removed:
		return "removed"
	case math.IsInf(stops, -1):
		return "to black"
	case math.IsInf(stops, 1):
		return "from black"
	case !(math.Abs(stops) >= 0.05):
		return "as bright"
	default:
		return fmt.Sprintf("%+.1f stops", stops)
	}
}

// noticeable is the Change that the luck of the samples does not reach.
const noticeable = 0.05

// Headline sums up the change in a sentence.
func (c *Comparison) Headline() string {
	var before, now float64
	count := 0
	for _, chunk := range c.Chunks {
		if chunk.Change >= noticeable {
			before, now, count = before+chunk.Area*chunk.Before, now+chunk.Area*chunk.Now, count+1
		}
	}
	where := fmt.Sprintf("in %s of %s", plain.Number(count), plain.Count(c.Of, "chunk"))
	switch stops := math.Log2(now / before); {
	case len(c.Chunks) == 0:
		return "The light is the same."
	case count == 0:
		return fmt.Sprintf("No chunk's light changed by as much as %.0f%%.", 100*noticeable)
	case stops < -20:
		return "The light went out " + where + "."
	case stops <= -0.25:
		return fmt.Sprintf("The world went darker, by %.1f stops, %s.", -stops, where)
	case stops >= 0.25 && stops < 20:
		return fmt.Sprintf("The world got brighter, by %.1f stops, %s.", stops, where)
	}
	return "The light changed " + where + "."
}

// CompareIn compares the bakes in two output folders, in the scenario of a name. A bake that lacks it shows its first.
// It returns what it has found, even with an error.
func CompareIn(ctx context.Context, before, now, scenario string) (*Comparison, error) {
	c := new(Comparison)
	var folders [2]*baked.Folder
	var inputs [2][]baked.Input
	listed := map[string][2]bool{}
	for i, dir := range []string{before, now} {
		folder, err := baked.Open(dir)
		if err == nil && slices.Contains(folder.Scenarios(), scenario) {
			folder, err = folder.InScenario(scenario)
		}
		if err != nil {
			return c, err
		}
		folders[i] = folder
		if inputs[i], err = folder.Inputs(); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return c, err
		}
		for _, entry := range folder.Entries() {
			in := listed[entry.ID]
			in[i] = true
			listed[entry.ID] = in
		}
	}
	c.Of, c.Edits = len(listed), history.CompareInputs(inputs[0], inputs[1])
	if inputs[0] == nil || inputs[1] == nil {
		c.Edits = []string{"One of the bakes does not record its settings and files."}
	}
	var fault error
	for _, id := range slices.Sorted(maps.Keys(listed)) {
		change := ChunkChange{Chunk: id, Added: !listed[id][0], Removed: !listed[id][1]}
		switch {
		case ctx.Err() != nil:
			return c, ctx.Err()
		case change.Added || change.Removed:
			change.Change = 1
		case sameFiles(folders, id):
			continue
		default:
			var chunks [2]*scene.Chunk
			var errs [2]error
			for i, folder := range folders {
				chunks[i], _, errs[i] = folder.Chunk(id)
			}
			if err := cmp.Or(errs[0], errs[1]); err != nil {
				fault = cmp.Or(fault, err)
				continue
			}
			change.LightChange = render.CompareLight(chunks[0], chunks[1])
		}
		c.Chunks = append(c.Chunks, change)
	}
	slices.SortStableFunc(c.Chunks, func(a, b ChunkChange) int { return cmp.Compare(b.Change, a.Change) })
	return c, fault
}

// sameFiles goes by a chunk's stamps, which hold the hash of each file.
func sameFiles(folders [2]*baked.Folder, id string) bool {
	a, errA := folders[0].Stamp(id)
	b, errB := folders[1].Stamp(id)
	return errA == nil && errB == nil && maps.Equal(a.Files, b.Files)
}
