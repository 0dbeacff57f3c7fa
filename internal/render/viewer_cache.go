package render

import (
	"cmp"
	"slices"

	"kiln/formats/baked"
	"kiln/scene"
	"kiln/scene/quality"
)

// edition is one state of a chunk: a draft, or what was in the output folder at some time.
type edition struct {
	id     string
	bounds scene.Box

	drafted     bool        // it began as a draft, even if that has been let go
	draft       *viewSource // where it is read from; if nil, the folder
	overwritten bool        // the folder holds something newer
	unreadable  bool        // until the folder next changes
	damage      error       // why, unless it is merely not there

	model     *Model
	thumbnail *Thumbnail // kept when the model is let go
	seams     []SeamLine // nil until they are known
	standIn   *edition   // an older one, which is shown until this one is read

	bytes int64
	used  int // the shelf's clock when it was last drawn
}

func (e *edition) readable() bool { return e.draft != nil || (!e.overwritten && !e.unreadable) }

func (e *edition) shown() *edition {
	if e.thumbnail == nil && e.standIn != nil {
		return e.standIn
	}
	return e
}

// shelf holds the editions of every chunk, and the models and drafts of as many as fit its budget.
type shelf struct {
	budget int64
	now    map[string]*edition
	// before holds what the last round changed, as it was: nil for a chunk that it added.
	before    map[string]*edition
	roundOpen bool       // whether the current round has changed anything
	heavy     []*edition // those with a model or a draft
	clock     int        // counts pictures

	copies, copiesBefore []baked.Placement
}

// edition returns a chunk's edition, or nil. One from before the last round is only there if it was
// read, or can still be, and otherwise the new one does for it.
func (s *shelf) edition(id string, before bool) *edition {
	if old, changed := s.before[id]; before && changed && (old == nil || old.thumbnail != nil || old.readable()) {
		return old
	}
	return s.now[id]
}

func (s *shelf) editions(before bool) []*edition {
	all := make([]*edition, 0, len(s.now))
	for id := range s.now {
		if e := s.edition(id, before); e != nil {
			all = append(all, e)
		}
	}
	for id := range s.before {
		if e := s.edition(id, before); e != nil && s.now[id] == nil {
			all = append(all, e)
		}
	}
	return all
}

// openRound forgets what was there before the last round, at this round's first change.
func (s *shelf) openRound() {
	if !s.roundOpen {
		s.roundOpen, s.copiesBefore = true, s.copies
		clear(s.before)
	}
}

// replace makes e a chunk's edition, or removes the chunk if e is nil.
func (s *shelf) replace(id string, e *edition) {
	s.openRound()
	old := s.now[id]
	if _, ok := s.before[id]; !ok {
		s.before[id] = old
	}
	if e == nil || e.draft == nil {
		for _, stale := range []*edition{old, s.before[id]} {
			if stale != nil {
				stale.overwritten = true
			}
		}
	}
	delete(s.now, id)
	if e != nil {
		s.now[id] = e
		if old != nil && old.shown().thumbnail != nil {
			e.standIn = old.shown()
		}
	}
	s.trim()
}

// hold counts an edition's model or draft against the budget.
func (s *shelf) hold(e *edition) {
	if !slices.Contains(s.heavy, e) {
		s.heavy = append(s.heavy, e)
	}
	s.trim()
}

func (s *shelf) held() (bytes int64) {
	for _, e := range s.heavy {
		bytes += e.bytes
	}
	return bytes
}

// trim lets go of what nothing can show any more, and then of what was drawn longest ago. What
// the last picture drew is kept, or the next would only read it again.
func (s *shelf) trim() {
	s.heavy = slices.DeleteFunc(s.heavy, func(e *edition) bool {
		now := s.now[e.id]
		return now != e && s.before[e.id] != e && (now == nil || now.standIn != e)
	})
	excess := s.held() - s.budget
	if excess <= 0 {
		return
	}
	slices.SortStableFunc(s.heavy, func(a, b *edition) int { return cmp.Compare(a.used, b.used) })
	count := 0
	for ; excess > 0 && count < len(s.heavy) && s.heavy[count].used < s.clock; count++ {
		e := s.heavy[count]
		e.model, e.draft, excess = nil, nil, excess-e.bytes
	}
	s.heavy = slices.Delete(s.heavy, 0, count)
}

// viewPlan is what a Viewer keeps of the last plan.
type viewPlan struct {
	bounds map[string]scene.Box
	stage  baked.Stage
}

// Plan is what the folder will hold when the bake that is starting has finished.
type Plan struct {
	Chunks     []PlannedChunk
	Stage      baked.Stage
	Prefabs    []baked.Prefab
	Placements []baked.Placement
}

// PlannedChunk is one chunk of a Plan.
type PlannedChunk struct {
	ID      string
	Bounds  scene.Box
	Baked   bool // the folder has it, though perhaps out of date
	Current bool // the folder has it, and it is up to date
}

// SetPlan starts a round of changes.
func (v *Viewer) SetPlan(p Plan) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.plan == nil && v.folder == nil {
		v.shelf.copies, v.shelf.copiesBefore = p.Placements, p.Placements
	}
	v.plan = &viewPlan{bounds: make(map[string]scene.Box, len(p.Chunks)), stage: p.Stage}
	v.shelf.roundOpen, v.prefabs = false, p.Prefabs
	v.shelf.move(p.Placements)
	for _, chunk := range p.Chunks {
		v.plan.bounds[chunk.ID] = chunk.Bounds
		switch e := v.shelf.now[chunk.ID]; {
		case e == nil && chunk.Baked:
			v.shelf.now[chunk.ID] = v.newEdition(chunk.ID)
		case e != nil && e.drafted && chunk.Current: // the edit was undone before it was published
			v.shelf.replace(e.id, v.newEdition(e.id))
		}
	}
	for id := range v.shelf.now {
		if _, ok := v.plan.bounds[id]; !ok {
			v.shelf.replace(id, nil)
		}
	}
}

// SetDraft shows a chunk that is not in the folder, until it is reloaded. The function decode returns its textures.
func (v *Viewer) SetDraft(chunk *scene.Chunk, decode func(scene.Hash) (*scene.Bitmap, error), m *quality.Measures) {
	v.mu.Lock()
	defer v.mu.Unlock()
	e := v.newEdition(chunk.ID)
	e.drafted, e.draft, e.seams, e.used = true, &viewSource{chunk, decode}, viewSeams(m), v.shelf.clock-1
	for _, page := range chunk.Pages {
		e.bytes += 13 * int64(len(page.Pix))
	}
	v.shelf.replace(e.id, e)
	v.shelf.hold(e)
}

// Reload says that the manifest has changed in the folder, and the named chunks too.
func (v *Viewer) Reload(chunks ...string) {
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, id := range chunks {
		v.shelf.replace(id, v.newEdition(id))
	}
	v.changes++
}

// SetSeams replaces the measured seams of a chunk in the folder.
func (v *Viewer) SetSeams(chunk string, m *quality.Measures) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if e := v.shelf.now[chunk]; e != nil && !e.drafted {
		e.seams = viewSeams(m)
	}
}

// newEdition returns an edition where the plan puts the chunk. Without a plan it could be anywhere.
func (v *Viewer) newEdition(id string) *edition {
	if v.plan != nil {
		if bounds, ok := v.plan.bounds[id]; ok {
			return &edition{id: id, bounds: bounds}
		}
	}
	return &edition{id: id, bounds: scene.EmptyBox()}
}

func viewSeams(m *quality.Measures) []SeamLine {
	seams := []SeamLine{}
	if m != nil {
		for _, s := range m.Seams.Worst {
			seams = append(seams, SeamLine{From: s.From, To: s.To, Error: s.Shipped})
		}
	}
	return seams
}
