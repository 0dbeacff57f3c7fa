package build

import (
	"fmt"
	"slices"
	"strings"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/base/ledger"
	"kiln/scene"
	"kiln/scene/quality"
)

// Standing is how baked/ and the exports compare with the scenes and settings. It is all that a verdict is made from.
type Standing struct {
	Config *config.Config
	// Chunks are those of the plan, and those that baked/ has and the scenes no longer do.
	Chunks   []ChunkPlan
	Manifest string // why manifest.json is stale, if it is and no chunk is
	Exports  []quality.Failure
	Fault    string // why the scenes or settings could not be read, if they could not
}

func (w *Workspace) standing(world *world, planned []ChunkPlan, exports []quality.Failure) Standing {
	s := Standing{Config: world.config, Chunks: slices.Clone(planned), Exports: exports}
	ids, folder := world.chunkIDs(), w.output.Folder()
	listed := map[string]bool{}
	for _, entry := range folder.Entries() {
		listed[entry.ID] = true
		if _, found := slices.BinarySearch(ids, entry.ID); found {
			continue
		}
		gone := ChunkPlan{ID: entry.ID, State: Stale, Reason: "it is no longer in the scenes", Bounds: entry.Bounds}
		if stamp := w.output.Condition(entry.ID).Stamp; stamp != nil {
			gone.Measures, gone.Baked = &stamp.Measures, stamp.Settings
		}
		if w.locked(entry.ID, world.config) {
			gone.State = Locked
		}
		s.Chunks = append(s.Chunks, gone)
	}
	switch {
	case slices.ContainsFunc(planned, func(c ChunkPlan) bool { return c.State == Stale || c.State == Restitch }):
	case slices.ContainsFunc(planned, func(c ChunkPlan) bool { return !listed[c.ID] }):
		s.Manifest = "it is missing, or does not list every chunk"
	default:
		s.Manifest = world.staleManifest(folder)
	}
	return s
}

// chunkIDs returns those of the world's chunks and prefabs, in order.
func (world *world) chunkIDs() []string {
	ids := make([]string, len(world.jobs))
	for i, job := range world.jobs {
		ids[i] = job.ID
	}
	return ids
}

func (world *world) sources() (sources []ledger.Source) {
	for _, job := range world.jobs {
		for _, o := range job.Exported() {
			sources = append(sources, baked.SourceOf(o.File, o.ID, o.Origin.Fingerprint))
		}
	}
	return sources
}

// checkOutput refuses, before anything is written, a round that would lose a file which is not Kiln's.
func (r *round) checkOutput() error {
	if r.preset != Production {
		return nil
	}
	if err := r.output.Claim(ledger.Project{Dir: r.dir, Sources: r.world.sources, Alone: r.single}); err != nil {
		return err
	}
	if err := r.checkLinks(); err != nil {
		return err
	}
	var due, ids []string
	for _, c := range r.chunks {
		if c.fault != nil {
			return fmt.Errorf("chunk %s is locked, and cannot be read: %w; restore it, or delete its folder", c.ID, c.fault)
		}
		if c.due() {
			due = append(due, c.ID)
		}
	}
	entries := r.entries()
	if err := r.output.Check(due, entries); err != nil {
		return err
	}
	for _, entry := range entries {
		ids = append(ids, entry.ID)
	}
	if r.options.Exporter == nil {
		return nil
	}
	return r.options.Exporter.Check(r.exportSource(r.world), ids, due, r.world.sources)
}

// checkLinks keeps a share that is not mounted from being taken for scenes that were deleted.
func (r *round) checkLinks() error {
	for _, link := range r.world.warnings {
		behind := func(s ledger.Source) bool { return strings.HasPrefix(s.File+"/", link.File+"/") }
		if link.Cause == brokenLink && slices.ContainsFunc(baked.Sources(r.out), behind) {
			return fmt.Errorf("%s is a link that cannot be reached, and the bake has scenes from it: mend the link, "+
				"or remove it to drop them", link.File)
		}
	}
	return nil
}

// entries returns what the manifest is to list when the round has ended.
func (r *round) entries() (entries []baked.Entry) {
	folder := r.output.Folder()
	listed, planned := map[string]baked.Entry{}, map[string]*chunk{}
	for _, entry := range folder.Entries() {
		listed[entry.ID] = entry
	}
	for _, c := range r.chunks {
		planned[c.ID] = c
	}
	for _, id := range r.output.IDs() {
		c, files := planned[id], r.output.Condition(id)
		entry, isListed := listed[id]
		var objects []quality.Usage
		if files.Stamp != nil {
			objects = files.Stamp.Measures.Objects
		}
		switch {
		case c == nil && len(r.options.Only) == 0 && !r.world.config.Locks(id, objects):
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

func (r *round) warn(message string) {
	if message != "" {
		r.emit(Warning{message})
	}
}
