package live

import (
	"cmp"
	"slices"

	"kiln/scene"
)

// This file takes in what the round finds and makes.

// Planned says what the round will do with each chunk. Only the slow ones are previewed from now on.
func (p *Preview) Planned(needs map[string]Need) {
	f := p.folder
	f.mu.Lock()
	defer f.mu.Unlock()
	if p.stopped {
		return
	}
	var restored []string
	var err error
	for id, need := range needs {
		c := f.chunk(id)
		c.unplanned = false
		if need == Current {
			f.rebase(c, p.world)
		}
		if need <= Current && c.revised {
			c.shown, restored, err = c.base, append(restored, id), cmp.Or(err, f.restore(c))
		}
	}
	slices.Sort(restored)
	f.list(restored, err)
	p.needs = needs
	close(p.planned)
}

// Publish calls write, which puts a chunk's final files in baked/, and then shows those.
func (p *Preview) Publish(id string, bounds scene.Box, write func() error) error {
	f := p.folder
	f.mu.Lock()
	c := f.chunk(id)
	f.mu.Unlock()
	c.files.Lock()
	defer c.files.Unlock()
	err := write()
	f.mu.Lock()
	defer f.mu.Unlock()
	c.canvas = nil
	if err == nil {
		c.bounds = bounds
		f.rebase(c, p.world)
		f.list([]string{id}, f.restore(c))
	}
	return err
}

// Settle makes the live folder equal to baked/, which the round has brought up to date.
func (p *Preview) Settle() {
	f := p.folder
	f.mu.Lock()
	defer f.mu.Unlock()
	if p.stopped {
		return
	}
	p.needs = map[string]Need{}
	f.tell(f.mirror.Reset())
	listed := map[string]*chunk{}
	for _, entry := range f.mirror.Entries() {
		c := f.chunk(entry.ID)
		if c.revised || c.shown == nil {
			c.canvas = nil
		}
		c.base = cmp.Or(c.base, p.world)
		c.shown, c.revised, c.bounds, listed[c.id] = c.base, false, entry.Bounds, c
	}
	f.chunks = listed
}
