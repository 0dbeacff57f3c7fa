package baked

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"kiln/internal/base/atomicfile"
	"kiln/scene"
)

// mirrorMarker is the file that shows a folder to be a mirror, all of whose chunks may be replaced.
const mirrorMarker = ".kiln-live"

// Mirror is a copy of an output folder in which some chunks are revised. It can be made again, so it never waits for
// the disk, and it shares files with the output where the system can. One goroutine uses it at a time.
type Mirror struct {
	dir, source string

	world     World
	prefabs   map[string]Prefab
	copies    []Placement
	scenarios []Scenario
	entries   map[string]Entry
	written   map[string]map[string]scene.Hash // the files of each revised chunk that are its own
	records   map[string][]string              // those that each chunk has, one for each scenario
	listed    map[string][]byte                // the manifests as they stand
}

// OpenMirror makes dir a mirror of the output folder source. It refuses one that holds anything else.
func OpenMirror(dir, source string) (*Mirror, error) {
	held, _ := os.ReadDir(dir) // writing will tell what is wrong with it
	if len(held) > 0 && !slices.ContainsFunc(held, func(e fs.DirEntry) bool { return e.Name() == mirrorMarker }) {
		return nil, fmt.Errorf("%s is not empty, and is not a live folder: name a new folder for live light", dir)
	}
	m := &Mirror{
		dir: dir, source: source, prefabs: map[string]Prefab{}, entries: map[string]Entry{},
		written: map[string]map[string]scene.Hash{}, records: map[string][]string{},
	}
	note := "Kiln replaces the files in this folder with live light.\n"
	return m, atomicfile.WriteUnsynced(filepath.Join(dir, mirrorMarker), []byte(note))
}

// Source returns the output folder, for reading its chunks.
func (m *Mirror) Source() *Folder { return &Folder{dir: m.source} }

// Entries lists the chunks and the prefabs, in order of their IDs.
func (m *Mirror) Entries() []Entry { return slices.SortedFunc(maps.Values(m.entries), compareEntries) }

// SetWorld changes what the manifest is to say of the whole world.
func (m *Mirror) SetWorld(world World, prefabs []Prefab, copies []Placement) {
	m.world, m.copies = world, copies
	for _, p := range prefabs {
		m.prefabs[p.ID] = p
	}
}

// SetScenarios is as that of a Writer.
func (m *Mirror) SetScenarios(scenarios []Scenario) { m.scenarios = scenarios }

// Unlist takes a chunk out of the manifest.
func (m *Mirror) Unlist(id string) { delete(m.entries, id) }

// List writes the manifests, and reports whether that changed any.
func (m *Mirror) List() (changed bool, err error) {
	if m.listed == nil && len(m.entries) == 0 {
		return false, nil
	}
	has := func(id, prefix string) bool { return slices.Contains(m.records[id], prefix+RecordName) }
	before := m.listed
	m.listed = map[string][]byte{}
	for _, file := range newManifest(m.world, m.Entries(), m.prefabs, m.copies, m.scenarios).files(m.scenarios, has) {
		m.listed[file.Name] = file.Data
		if !bytes.Equal(file.Data, before[file.Name]) {
			changed, err = true, cmp.Or(err, atomicfile.WriteUnsynced(filepath.Join(m.dir, file.Name), file.Data))
		}
	}
	if changed {
		err = cmp.Or(err, m.keepOnly(".", isManifest, slices.Collect(maps.Keys(m.listed))))
	}
	return changed, err
}

// Show puts a revision in its chunk's place. The output must still have its original.
func (m *Mirror) Show(r *Revision, bounds scene.Box) error {
	var batch atomicfile.Batch
	stamp, before := Stamp{Files: maps.Clone(r.kept)}, m.written[r.id]
	for name := range r.kept {
		m.link(&batch, r.id, name)
	}
	written := map[string]scene.Hash{}
	for _, name := range recordLast(slices.Collect(maps.Keys(r.files))) {
		written[name] = scene.HashOf(r.files[name])
		if written[name] != before[name] {
			batch.Write(filepath.Join(m.dir, PathOf(r.id, name)), r.files[name])
		}
	}
	maps.Copy(stamp.Files, written)
	text, _ := encodeStamp(&stamp) // it has no measures, so it has no number that JSON lacks
	batch.Write(filepath.Join(m.dir, PathOf(r.id, stampName)), text)
	delete(m.written, r.id)
	if err := batch.Commit(); err != nil {
		return err
	}
	m.written[r.id], m.entries[r.id] = written, NewEntry(r.id, bounds)
	m.records[r.id] = recordsAmong(slices.Collect(maps.Keys(stamp.Files)))
	return nil
}

// recordLast sorts the names of a chunk's files so that each comes after those that it names.
func recordLast(names []string) []string {
	rank := func(name string) int {
		_, plain := cutPrefix(name)
		return slices.Index([]string{meshName, RecordName, stampName}, plain)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	return names
}

func recordsAmong(names []string) []string {
	other := func(name string) bool { return !strings.HasSuffix(name, RecordName) }
	return slices.DeleteFunc(slices.Clone(names), other)
}

// link has a file, which is named from a chunk's folder, become the output's. It reports whether it is not that yet.
func (m *Mirror) link(batch *atomicfile.Batch, id, name string) (differs bool) {
	from, to := filepath.Join(m.source, PathOf(id, name)), filepath.Join(m.dir, PathOf(id, name))
	_, own := m.written[id][name] // the two may have been written within one tick of the clock
	if differs = own || !atomicfile.Linked(from, to); differs {
		batch.Link(from, to)
	}
	return differs
}

// Restore has a chunk be as the output has it.
func (m *Mirror) Restore(id string, bounds scene.Box) error {
	m.entries[id] = NewEntry(id, bounds)
	if stamp, err := m.Source().Stamp(id); err == nil {
		var batch atomicfile.Batch
		for name := range stamp.Files {
			if SharedImage.MatchString(name) {
				m.link(&batch, id, name)
			}
		}
		if err := batch.Commit(); err != nil {
			return err
		}
	}
	_, err := m.restore(id)
	return err
}

// restore reports whether it changed any of a chunk's files but the stamp.
func (m *Mirror) restore(id string) (changed bool, err error) {
	var batch atomicfile.Batch
	wanted := namesIn(m.source, PathOf(id, "."), chunkFile.MatchString)
	m.records[id] = recordsAmong(wanted)
	for _, name := range recordLast(wanted) {
		changed = m.link(&batch, id, name) && name != stampName || changed
	}
	delete(m.written, id)
	if err := batch.Commit(); err != nil {
		return changed, err
	}
	return changed, m.keepOnly(PathOf(id, "."), chunkFile.MatchString, wanted)
}

// keepOnly removes the files in a folder that are Kiln's and are not wanted, and then the folder if it is empty.
func (m *Mirror) keepOnly(folder string, ours func(string) bool, wanted []string) (err error) {
	for _, name := range namesIn(m.dir, folder, func(n string) bool { return ours(n) || atomicfile.IsTemporary(n) }) {
		if !slices.Contains(wanted, name) {
			err = errors.Join(err, atomicfile.Remove(filepath.Join(m.dir, folder, name)))
		}
	}
	if len(wanted) == 0 {
		_ = os.Remove(filepath.Join(m.dir, folder)) // it stays if someone keeps a file there
	}
	return err
}

func namesIn(dir, folder string, chosen func(string) bool) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(dir, folder)) // one that is missing has none
	for _, entry := range entries {
		if chosen(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Reset has the whole mirror be as the output is. It returns the chunks that this changed, and whether it changed the
// manifest.
func (m *Mirror) Reset() (chunks []string, relisted bool, err error) {
	clear(m.entries)
	if folder, err := Open(m.source); err == nil {
		m.SetWorld(folder.World(), folder.Prefabs(), folder.Placements())
		m.scenarios = nil
		for _, name := range folder.Scenarios() {
			if in, err := folder.InScenario(name); err == nil {
				m.scenarios = append(m.scenarios, Scenario{name, in.World(), in.Prefabs()})
			}
		}
		for _, entry := range folder.Entries() {
			m.entries[entry.ID] = entry
		}
	}
	isImage := func(name string) bool { return SharedImage.MatchString(imageName(name)) }
	images := namesIn(m.source, imagesDir, isImage)
	var batch atomicfile.Batch
	for _, name := range images {
		m.link(&batch, "any", imageName(name))
	}
	isInputs := func(name string) bool { return name == inputsName }
	inputs := namesIn(m.source, ".", isInputs)
	for _, name := range inputs {
		m.link(&batch, "any", "../../"+name)
	}
	err = cmp.Or(batch.Commit(), m.keepOnly(".", isInputs, inputs))
	for _, entry := range m.Entries() {
		changed, fault := m.restore(entry.ID)
		if err = cmp.Or(err, fault); changed {
			chunks = append(chunks, entry.ID)
		}
	}
	if _, fault := os.Stat(filepath.Join(m.dir, ManifestName)); fault == nil && m.listed == nil {
		m.listed = map[string][]byte{} // an earlier watch's, which has to be replaced even by an empty one
	}
	relisted, fault := m.List()
	for _, id := range namesIn(m.dir, "chunks", func(id string) bool { return m.entries[id].ID == "" }) {
		delete(m.written, id)
		err = cmp.Or(err, m.keepOnly(PathOf(id, "."), chunkFile.MatchString, nil))
	}
	return chunks, relisted, cmp.Or(err, fault, m.keepOnly(imagesDir, isImage, images))
}
