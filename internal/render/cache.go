package render

import (
	"cmp"
	"slices"

	"kiln/formats/baked"
	"kiln/scene"
	"kiln/scene/quality"
)

// version is one state of a chunk: what was in the folder at some time.
type version struct {
	id     string
	bounds scene.Box

	overwritten bool  // the folder holds something newer
	unreadable  bool  // until the folder next changes
	damage      error // why, unless it is merely not there

	held      *Lighting // what it was baked under
	model     *Model
	thumbnail *thumbnail // kept when the model is let go
	seams     []seamLine // nil until they are known
	previous  *version   // an older one, which is shown until this one is read

	bytes int64
	used  int // the cache's clock when it was last drawn
}

func (e *version) readable() bool { return !e.overwritten && !e.unreadable }

func (e *version) shown() *version {
	if e.thumbnail == nil && e.previous != nil {
		return e.previous
	}
	return e
}

// chunkCache holds the versions of every chunk, and the models of as many as fit its budget.
type chunkCache struct {
	budget int64
	now    map[string]*version
	// before holds what the last round changed, as it was: nil for a chunk that it added.
	before    map[string]*version
	roundOpen bool       // whether the current round has changed anything
	resident  []*version // those with a model
	clock     int        // counts pictures

	copies, copiesBefore []baked.Placement
}

// version returns a chunk's version, or nil. One from before the last round is only there if it was
// read, or can still be, and otherwise the new one does for it.
func (s *chunkCache) version(id string, before bool) *version {
	if old, changed := s.before[id]; before && changed && (old == nil || old.thumbnail != nil || old.readable()) {
		return old
	}
	return s.now[id]
}

func (s *chunkCache) versions(before bool) (all []*version) {
	for id := range s.now {
		if e := s.version(id, before); e != nil {
			all = append(all, e)
		}
	}
	for id := range s.before {
		if e := s.version(id, before); e != nil && s.now[id] == nil {
			all = append(all, e)
		}
	}
	return all
}

// openRound forgets what was there before the last round, at this round's first change.
func (s *chunkCache) openRound() {
	if !s.roundOpen {
		s.roundOpen = true
		s.copiesBefore = s.copies
		clear(s.before)
	}
}

// replace makes e a chunk's version, or removes the chunk if e is nil.
func (s *chunkCache) replace(id string, e *version) {
	s.openRound()
	old := s.now[id]
	if _, ok := s.before[id]; !ok {
		s.before[id] = old
	}
	if old != nil {
		old.overwritten = true
	}
	delete(s.now, id)
	if e != nil {
		s.now[id] = e
		if old != nil && old.shown().thumbnail != nil {
			e.previous = old.shown()
		}
	}
	s.trim()
}

// hold counts a version's model against the budget.
func (s *chunkCache) hold(e *version) {
	if !slices.Contains(s.resident, e) {
		s.resident = append(s.resident, e)
	}
	s.trim()
}

func (s *chunkCache) held() (bytes int64) {
	for _, e := range s.resident {
		bytes += e.bytes
	}
	return bytes
}

// trim lets go of what nothing can show any more, and then of what was drawn longest ago. What
// the last picture drew is kept, or the next would only read it again.
func (s *chunkCache) trim() {
	s.resident = slices.DeleteFunc(s.resident, func(e *version) bool {
		now := s.now[e.id]
		return now != e && s.before[e.id] != e && (now == nil || now.previous != e)
	})
	excess := s.held() - s.budget
	if excess <= 0 {
		return
	}
	slices.SortStableFunc(s.resident, func(a, b *version) int { return cmp.Compare(a.used, b.used) })
	count := 0
	for ; excess > 0 && count < len(s.resident) && s.resident[count].used < s.clock; count++ {
		e := s.resident[count]
		e.model = nil
		excess -= e.bytes
	}
	s.resident = slices.Delete(s.resident, 0, count)
}

// Plan is what the folder will hold when the bake that is starting has finished.
type Plan struct {
	Chunks     []PlannedChunk
	Stage      baked.World // these two are the first scenario's, and a viewer of another reads its own from the folder
	Prefabs    []baked.Prefab
	Placements []baked.Placement
	Lighting   *Lighting
}

// PlannedChunk is one chunk of a Plan.
type PlannedChunk struct {
	ID     string
	Bounds scene.Box
	Baked  bool // the folder has it, though perhaps out of date
}

// EndRound has the next change start a new round, which is what Film.Before goes back to the start of.
func (v *Viewer) EndRound() {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.cache.roundOpen = false
	v.changes++
}

// SetPlan says which chunks the round has.
func (v *Viewer) SetPlan(p Plan) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.planned == nil && v.folder == nil {
		v.cache.copies, v.cache.copiesBefore = p.Placements, p.Placements
	}
	v.lighting = p.Lighting
	if v.scenario == "" {
		v.stage, v.prefabs, v.staged = p.Stage, p.Prefabs, p.Lighting
	}
	if !samePlacements(v.cache.copies, p.Placements) {
		v.cache.openRound()
	}
	v.cache.copies = p.Placements
	v.planned = make(map[string]scene.Box, len(p.Chunks))
	for _, chunk := range p.Chunks {
		v.planned[chunk.ID] = chunk.Bounds
		if e := v.cache.now[chunk.ID]; e == nil && chunk.Baked {
			v.cache.now[chunk.ID] = v.newVersion(chunk.ID)
		}
	}
	for id := range v.cache.now {
		if _, ok := v.planned[id]; !ok {
			v.cache.replace(id, nil)
		}
	}
}

// Reload says that the manifest has changed in the folder, and the named chunks too.
func (v *Viewer) Reload(chunks ...string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, id := range chunks {
		v.cache.replace(id, v.newVersion(id))
	}
	v.changes++
}

// Settle says that the folder has all the light of the plan, even in the chunks that did not change.
func (v *Viewer) Settle() {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, e := range v.cache.now {
		e.held = v.lighting
	}
}

// Rest lets go of most of what a viewer holds, while others are shown in its place.
func (v *Viewer) Rest() {
	v.mu.Lock()
	defer v.mu.Unlock()
	budget := v.cache.budget
	v.cache.clock++
	v.cache.budget /= scene.MaxScenarios
	v.cache.trim()
	v.cache.budget = budget
}

// SetSeams replaces the measured seams of a chunk in the folder.
func (v *Viewer) SetSeams(chunk string, m *quality.Measures) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if e := v.cache.now[chunk]; e != nil {
		e.seams = seamLines(m)
	}
}

// newVersion returns a version where the plan puts the chunk. Without a plan it could be anywhere.
func (v *Viewer) newVersion(id string) *version {
	if bounds, ok := v.planned[id]; ok {
		return &version{id: id, bounds: bounds, held: v.lighting}
	}
	return &version{id: id, bounds: scene.EmptyBox()}
}

func samePlacements(a, b []baked.Placement) bool {
	return slices.EqualFunc(a, b, func(a, b baked.Placement) bool {
		return a.Prefab == b.Prefab && a.Matrix == b.Matrix
	})
}

func seamLines(m *quality.Measures) []seamLine {
	seams := []seamLine{}
	for _, s := range m.Seams.Worst {
		seams = append(seams, seamLine{From: s.From, To: s.To, Error: s.Shipped})
	}
	return seams
}
