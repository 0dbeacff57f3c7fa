package build

import (
	"slices"

	"kiln/bake/spot"
	"kiln/formats/baked"
	"kiln/scene"
	"kiln/scene/quality"
)

// recheck is the spot check of a chunk whose files were changed after it was baked.
type recheck struct {
	files scene.Hash
	spots []quality.Spots // by scenario
}

// measuresOnDisk returns a chunk's measures in the first scenario, and in the others. Its stamp speaks only for the
// files that Kiln wrote, so the spot check is taken again if any has changed.
func (o *output) measuresOnDisk(id string, files baked.Condition) (*quality.Measures, []baked.ScenarioMeasures) {
	if files.Intact() {
		return &files.Stamp.Measures, files.Stamp.Scenarios
	}
	m, others := files.Stamp.Measures, slices.Clone(files.Stamp.Scenarios)
	pages := files.Stamp.Key // and BorderKey covers each changed file
	key := scene.HashOf(append(pages[:], files.BorderKey[:]...))
	if o.rechecked[id].files != key {
		spots := []quality.Spots{checkSpots(o.writer.Folder(), id)}
		for _, other := range others {
			spots = append(spots, checkSpots(o.writer.Folder().AsScenario(other.Name), id))
		}
		o.rechecked[id] = recheck{key, spots}
	}
	for i, spots := range o.rechecked[id].spots[1:] {
		others[i].Measures.Spots = spots
	}
	m.Spots = o.rechecked[id].spots[0]
	return &m, others
}

// checkSpots finds no points in a chunk that has no reference, or that cannot be read.
func checkSpots(folder *baked.Folder, id string) quality.Spots {
	data, _ := folder.Spots(id) // no data does not decode
	reference, err := spot.Decode(data)
	if err != nil {
		return quality.Spots{}
	}
	chunk, _, err := folder.Chunk(id)
	if err != nil {
		return quality.Spots{}
	}
	return reference.Check(nil, chunk)
}
