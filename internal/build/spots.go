package build

import (
	"kiln/bake/spot"
	"kiln/formats/baked"
	"kiln/scene"
	"kiln/scene/quality"
)

// recheck is the spot check of a chunk whose files were changed after it was baked.
type recheck struct {
	files scene.Hash
	spots quality.Spots
}

// measuresOnDisk returns a chunk's measures. Its stamp speaks only for the files that Kiln wrote, so the spot check is
// taken again if any has changed.
func (o *output) measuresOnDisk(id string, files baked.Condition) *quality.Measures {
	if files.Intact() {
		return &files.Stamp.Measures
	}
	pages := files.Stamp.Key // and BorderKey covers each changed file
	key := scene.HashOf(append(pages[:], files.BorderKey[:]...))
	if o.rechecked[id].files != key {
		o.rechecked[id] = recheck{key, checkSpots(o.writer.Folder(), id)}
	}
	m := files.Stamp.Measures
	m.Spots = o.rechecked[id].spots
	return &m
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
	return reference.Check(chunk)
}
