package build

import (
	"fmt"
	"slices"
	"strings"

	"kiln/bake"
	"kiln/formats/baked"
	"kiln/internal/base/ledger"
	"kiln/internal/base/pool"
	"kiln/internal/build/machine"
	"kiln/internal/project"
	"kiln/scene"
	"kiln/scene/quality"
)

// output is the output folder, and the exports that are made from it. In a round, compare and claim come first, then
// publish and measure from any goroutine, and then commit and export.
type output struct {
	project  project.Project
	only     []string // see Options
	budget   machine.Budget
	writer   *baked.Writer
	exporter Exporter // may be nil

	scenarios []string           // of the world that was last compared
	rechecked map[string]recheck // by chunk
}

// claim takes the folder for a world. It refuses, before anything is written, if a file that is not Kiln's would go.
func (o *output) claim(world *project.World, chunks []*chunk) error {
	o.writer.SetWorld(world.Stage)
	o.writer.SetScenarios(world.Scenarios)
	o.writer.SetPrefabs(world.Prefabs, world.Placements)
	err := o.writer.Claim(ledger.Project{Dir: o.project.Dir, Sources: world.Sources, Alone: o.project.Alone})
	if err != nil {
		return err
	}
	// A share that is not mounted must not be taken for scenes that were deleted.
	for _, link := range world.BrokenLinks {
		behind := func(s ledger.Source) bool { return strings.HasPrefix(s.File+"/", link+"/") }
		if slices.ContainsFunc(baked.Sources(o.project.Out), behind) {
			return fmt.Errorf("%s is a link that cannot be reached, and the bake has scenes from it: mend the link, "+
				"or remove it to drop them", link)
		}
	}
	var due, ids []string
	for _, c := range chunks {
		if c.fault != nil {
			return fmt.Errorf("chunk %s is locked, and cannot be read: %w; restore it, or delete its folder",
				c.ID, c.fault)
		}
		if c.due() {
			due = append(due, c.ID)
		}
	}
	entries := o.entries(world, chunks)
	if err := o.writer.Check(due, entries); err != nil || o.exporter == nil {
		return err
	}
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	return o.exporter.Check(o.exportSource(world), ids, due, world.Sources)
}

// entries returns what the manifest is to list when the round has ended.
func (o *output) entries(world *project.World, chunks []*chunk) (entries []baked.Entry) {
	folder := o.writer.Folder()
	listed := map[string]baked.Entry{}
	for _, entry := range folder.Entries() {
		listed[entry.ID] = entry
	}
	planned := map[string]*chunk{}
	for _, c := range chunks {
		planned[c.ID] = c
	}
	for _, id := range o.writer.IDs() {
		c, files := planned[id], o.writer.Condition(id)
		entry, isListed := listed[id]
		var objects []quality.Usage
		if files.Stamp != nil {
			objects = files.Stamp.Measures.Objects
		}
		switch {
		case c == nil && len(o.only) == 0 && !world.Config.Locks(id, objects):
		case c != nil && (c.due() || files.Complete() && files.Stamp.Job == c.Key):
			entries = append(entries, baked.NewEntry(id, c.Bounds))
		case isListed:
			entries = append(entries, entry)
		case files.Complete(): // the manifest was lost
			entries = append(entries, baked.NewEntry(id, boundsOf(folder, id)))
		}
	}
	return entries
}

func boundsOf(folder *baked.Folder, id string) scene.Box {
	bounds := scene.EmptyBox()
	if chunk, _, err := folder.Chunk(id); err == nil {
		for _, r := range chunk.Renderers {
			bounds = bounds.Union(r.Mesh.Bounds(&r.Transform))
		}
	}
	return bounds
}

// publish writes a chunk as it is in each scenario.
func (o *output) publish(
	t *pool.Task, c *chunk, each []*bake.Finished, image func(scene.Hash) (baked.Image, error),
) (*baked.Stamp, error) {
	keepSharedProblems(each)
	done := each[0]
	files, err := baked.Encode(t, done.Chunk, done.Border, image)
	if err != nil {
		return nil, err
	}
	files.AddSpots(done.Spots)
	stamp := &baked.Stamp{Job: c.Key, Key: c.key, Settings: effortOf(c.Job), Measures: done.Measures}
	stamp.Measures.Memory.Disk = files.PageBytes
	for i, done := range each[1:] {
		other := baked.ScenarioMeasures{Name: o.scenarios[1+i], Measures: done.Measures}
		other.Measures.Memory.Disk, err = files.AddScenario(t, other.Name, done.Chunk, done.Border, done.Spots)
		if err != nil {
			return nil, err
		}
		stamp.Scenarios = append(stamp.Scenarios, other)
	}
	return stamp, o.writer.Publish(files, c.Bounds, stamp)
}

// keepSharedProblems drops the problems that some scenario lacks: a room that is dark by night is not inside out.
func keepSharedProblems(each []*bake.Finished) {
	counts := map[quality.Problem]int{}
	for _, done := range each {
		for _, p := range done.Measures.Problems {
			counts[p]++
		}
	}
	for _, done := range each {
		m := &done.Measures
		m.Problems = slices.DeleteFunc(m.Problems, func(p quality.Problem) bool { return counts[p] < len(each) })
	}
}

// folderOf returns the folder as a chunk shows one of the world's scenarios. A chunk that was locked before that was
// added shows its first.
func (o *output) folderOf(id string, scenario int) *baked.Folder {
	if scenario > 0 && o.writer.Condition(id).Has(o.scenarios[scenario]) {
		return o.writer.Folder().AsScenario(o.scenarios[scenario])
	}
	return o.writer.Folder()
}

// border returns the light that a chunk ships along its border, which is on its pages if they were retouched.
func (o *output) border(id string, scenario int) ([]byte, error) {
	folder := o.folderOf(id, scenario)
	border, err := folder.Border(id)
	if err != nil || o.writer.Condition(id).Intact() {
		return border, err
	}
	pages, err := folder.Pages(id)
	if err != nil {
		return nil, err
	}
	return bake.BorderOn(pages, border)
}

// borders returns a chunk's neighbours that are in baked/, and a hash of the borders that they ship.
func (o *output) borders(c *chunk) (ids []string, key scene.Hash) {
	var parts []byte
	if own := o.writer.Condition(c.ID); !own.Intact() {
		parts = own.BorderKey[:]
	}
	for _, n := range c.neighbours {
		if files := o.writer.Condition(n.ID); files.Intact() || n.fixed {
			ids = append(ids, n.ID)
			parts = append(parts, files.BorderKey[:]...)
		}
	}
	return ids, scene.HashOf(parts)
}

func (o *output) borderIsStale(c *chunk) bool {
	_, key := o.borders(c)
	files := o.writer.Condition(c.ID)
	return (files.Intact() || c.fixed) && files.Stamp.Neighbours != key
}

// measure measures a chunk's border seams from the files that it and its neighbours shipped.
func (o *output) measure(c *chunk) (*baked.Stamp, error) {
	ids, key := o.borders(c)
	stamp := *o.writer.Condition(c.ID).Stamp
	stamp.Neighbours, stamp.Scenarios = key, slices.Clone(stamp.Scenarios)
	for scenario := range max(len(o.scenarios), 1) {
		into := &stamp.Measures
		if scenario > 0 {
			named := func(s baked.ScenarioMeasures) bool { return s.Name == o.scenarios[scenario] }
			at := slices.IndexFunc(stamp.Scenarios, named)
			if at < 0 {
				continue
			}
			into = &stamp.Scenarios[at].Measures
		}
		var borders [][]byte
		for _, id := range append([]string{c.ID}, ids...) {
			border, err := o.border(id, scenario)
			if err != nil {
				return nil, err
			}
			borders = append(borders, border)
		}
		if err := bake.MeasureBorder(borders[0], borders[1:], into); err != nil {
			return nil, fmt.Errorf("cannot measure its border: %w", err)
		}
	}
	return &stamp, o.writer.Restamp(c.ID, &stamp)
}

// commit writes the manifest, removes what the world no longer has, and marks the due chunks as current.
func (o *output) commit(world *project.World, chunks []*chunk, emit func(Event)) error {
	if len(chunks)+len(o.writer.Folder().Entries()) == 0 {
		return nil // an empty folder gets no output
	}
	if !slices.ContainsFunc(chunks, func(c *chunk) bool { return c.state != Current && !c.due() }) {
		if err := o.writer.WriteInputs(world.Snapshot().Inputs()); err != nil {
			return err
		}
	}
	kept, err := o.writer.Commit(o.entries(world, chunks))
	if kept != "" {
		emit(Warning{kept})
	}
	for _, c := range chunks {
		if c.due() {
			c.state, c.reason = Current, ""
		}
	}
	return err
}
