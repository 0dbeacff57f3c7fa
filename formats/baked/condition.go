package baked

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"sync"

	"kiln/internal/base/ledger"
	"kiln/scene"
)

// Condition is how the files in a chunk's folder compare with its stamp. Names are from the output folder.
type Condition struct {
	Stamp *Stamp // nil if it has none that can be read
	// Changed are the files under Kiln's names that someone else wrote.
	Changed []string
	// Lost are those that the stamp lists, and that are missing or from a bake that did not finish.
	Lost []string
	// BorderKey names the light that lies along its border.
	BorderKey scene.Hash

	present  []string // all the files under Kiln's names
	prefixes []string // of the scenarios that it has, after the first
	stampSum ledger.Sum
}

// Complete reports whether the chunk has all its files, retouched or not.
func (c Condition) Complete() bool { return c.Stamp != nil && len(c.Lost) == 0 }

// Intact reports whether all its files are as its stamp says.
func (c Condition) Intact() bool { return c.Complete() && len(c.Changed) == 0 }

// Read learns what is in the folder now: the manifest, the chunks that it or the ledger lists, and some others.
// It hashes only the files whose size or time has changed since it last did.
func (w *Writer) Read(others []string, threads int) error {
	w.files.Reload()
	if err := w.readManifest(); err != nil {
		return err
	}
	ids := slices.Clone(others)
	for _, entry := range w.manifest.entries() {
		ids = append(ids, entry.ID)
	}
	for _, name := range w.files.Names() {
		if path.Base(name) == stampName {
			ids = append(ids, path.Base(path.Dir(name)))
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)

	conditions := make([]Condition, len(ids))
	var readers sync.WaitGroup
	for first := range min(threads, len(ids)) {
		readers.Go(func() {
			for i := first; i < len(ids); i += threads {
				conditions[i] = w.inspect(ids[i], w.Condition(ids[i]))
			}
		})
	}
	readers.Wait()
	w.mu.Lock()
	defer w.mu.Unlock()
	w.conditions = map[string]Condition{}
	for i, id := range ids {
		w.conditions[id] = conditions[i]
	}
	return nil
}

// readManifest takes a missing or empty manifest for one that lists nothing.
func (w *Writer) readManifest() error {
	for _, name := range namesIn(w.files.Dir(), ".", isManifest) {
		w.files.Adopt(name, func(text []byte) bool {
			var m manifest
			return json.Unmarshal(text, &m) == nil && bytes.Equal(IndentedJSON(m), text)
		})
	}
	w.files.Adopt(inputsName, isInputs)
	read := manifest{Version: version, Chunks: []Entry{}}
	if state, _ := w.files.Look(ManifestName); state != ledger.Absent {
		folder, err := Open(w.files.Dir())
		if err != nil {
			return fmt.Errorf("%w. If it is Kiln's and was damaged, as by a merge, delete it", err)
		}
		read = folder.manifest
	}
	w.mu.Lock()
	w.manifest = read
	w.mu.Unlock()
	w.SetPrefabs(read.Prefabs, read.Placements)
	return nil
}

// inspect finds a chunk's condition. It keeps the stamp from before if that file is the same.
func (w *Writer) inspect(id string, before Condition) Condition {
	c := Condition{Stamp: before.Stamp}
	state, sum := w.files.Look(PathOf(id, stampName))
	c.stampSum = sum
	if state != ledger.Own || sum != before.stampSum {
		c.Stamp = w.readStamp(id)
	}
	names := map[string]bool{}
	entries, _ := os.ReadDir(w.files.Path(PathOf(id, "."))) // a new chunk has no folder
	for _, entry := range entries {
		if chunkFile.MatchString(entry.Name()) {
			names[entry.Name()] = true
		}
	}
	var listed map[string]scene.Hash
	if c.Stamp != nil {
		listed, c.BorderKey, c.prefixes = c.Stamp.Files, c.Stamp.borderKey(), c.Stamp.prefixes()
	}
	for name, sum := range listed {
		names[name] = true
		w.files.Vouch(PathOf(id, name), sum)
	}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		state, sum := w.files.Look(PathOf(id, name))
		want, isListed := listed[name]
		switch {
		case state == ledger.Foreign:
			c.Changed = append(c.Changed, PathOf(id, name))
			c.BorderKey = scene.HashOf(append(c.BorderKey[:], sum[:]...))
		case isListed && sum != want:
			c.Lost = append(c.Lost, PathOf(id, name))
		}
		if state != ledger.Absent && !SharedImage.MatchString(name) {
			c.present = append(c.present, PathOf(id, name))
		}
	}
	return c
}

// readStamp returns nil unless the chunk has a stamp that lists only files of its own.
func (w *Writer) readStamp(id string) (stamp *Stamp) {
	w.files.Adopt(PathOf(id, stampName), func(text []byte) bool {
		if json.Unmarshal(text, &stamp) != nil || stamp == nil || len(stamp.Files) == 0 {
			stamp = nil
			return false
		}
		for name := range stamp.Files {
			if !isChunkFile(name) {
				stamp = nil
				return false
			}
		}
		canonical, err := encodeStamp(stamp)
		return err == nil && bytes.Equal(canonical, text)
	})
	return stamp
}

// borderKey names the borders of all the scenarios.
func (s *Stamp) borderKey() scene.Hash {
	key := s.Files[BorderName]
	for _, prefix := range s.prefixes() {
		other := s.Files[prefix+BorderName]
		key = scene.HashOf(append(key[:], other[:]...))
	}
	return key
}

func encodeStamp(stamp *Stamp) ([]byte, error) {
	text, err := json.Marshal(stamp)
	return append(text, '\n'), err
}

// Condition returns that of a chunk, as it was read or has since been written.
func (w *Writer) Condition(id string) Condition {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.conditions[id]
}

// IDs lists the chunks that have a condition, in order.
func (w *Writer) IDs() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Sorted(maps.Keys(w.conditions))
}

// Claim refuses if the folder is another project's.
func (w *Writer) Claim(p ledger.Project) error {
	return w.files.Claim(p, func() []ledger.Source { return Sources(w.files.Dir()) })
}

// Check refuses if the chunks cannot be written without losing a file, or if the manifest cannot come to list entries.
func (w *Writer) Check(chunks []string, entries []Entry) error {
	var changed, present []string
	for _, id := range chunks {
		c := w.Condition(id)
		changed = append(changed, c.Changed...)
		present = append(present, c.present...)
	}
	if len(changed) > 0 {
		slices.Sort(changed)
		return w.files.Refuse(slices.Compact(changed), "not as Kiln wrote it, so Kiln will not replace it. To keep a "+
			"retouched page, list its chunk in [chunks] locked, with all its files. To bake it again, delete the file")
	}
	w.mu.Lock()
	_, manifests := w.listing(entries)
	w.mu.Unlock()
	for _, final := range manifests {
		if !w.files.Holds(final) {
			present = append(present, final.Name)
		}
	}
	if len(chunks) > 0 {
		present = append(present, inputsName)
	}
	return w.files.Check(present...)
}

// Sources lists the objects that the bake or export in a folder was made from. It passes over what it cannot read.
func Sources(dir string) (sources []ledger.Source) {
	records, _ := fs.Glob(os.DirFS(dir), PathOf("*", RecordName)) // the pattern is sound
	if m, err := readJSON[manifest](filepath.Join(dir, ManifestName)); err == nil {
		records = nil
		for _, entry := range m.entries() {
			records = append(records, entry.File)
		}
	}
	for _, name := range records {
		r, _ := readJSON[struct{ Renderers, Unmapped []binding }](filepath.Join(dir, name))
		if r == nil {
			continue
		}
		for _, b := range slices.Concat(r.Renderers, r.Unmapped) {
			sources = append(sources, SourceOf(b.Source, b.ID, cmp.Or(b.Origin, &origin{}).Fingerprint))
		}
	}
	return sources
}

// SourceOf names an object by its scene file, its ID and the fingerprint of its mesh.
func SourceOf(file, id, fingerprint string) ledger.Source {
	return ledger.Source{File: file, Object: id + " " + fingerprint}
}
