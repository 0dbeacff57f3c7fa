package baked

import (
	"bytes"
	"maps"
	"os"
	"path"
	"regexp"
	"slices"
	"sync"
	"time"

	"kiln/internal/base/ledger"
	"kiln/scene"
)

// Writer changes an output folder so that it opens whole at every moment, however the writing ends.
// Different chunks may be written at once.
type Writer struct {
	files *ledger.Folder

	mu         sync.Mutex
	manifest   manifest
	prefabs    map[string]Prefab // what is known of each but its files
	copies     []Placement       // also those of prefabs that have no files yet
	conditions map[string]Condition
}

// NewWriter returns a writer of an output folder, which need not exist yet. It knows nothing of it until Read.
func NewWriter(dir string) *Writer {
	return &Writer{files: ledger.Open(dir, "bake"), conditions: map[string]Condition{}}
}

// Folder returns the folder as it stands now.
func (w *Writer) Folder() *Folder {
	w.mu.Lock()
	defer w.mu.Unlock()
	return &Folder{w.files.Dir(), w.manifest}
}

// SetWorld changes what the manifest says of the whole world, when it is next written.
func (w *Writer) SetWorld(world World) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.manifest.World = world
}

// SetPrefabs changes what the manifest says of prefabs and their copies, when it is next written. Each is
// listed once it is published, and takes its file and bounds from that.
func (w *Writer) SetPrefabs(prefabs []Prefab, copies []Placement) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.prefabs, w.copies = map[string]Prefab{}, copies
	for _, p := range slices.Concat(w.manifest.Prefabs, prefabs) {
		w.prefabs[p.ID] = p
	}
}

// Files in waiting have this prefix, which also hides them from engines' importers.
const stagedPrefix = ".kiln-"

// Publish writes a chunk. It fills in the stamp's Files and writes that last.
func (w *Writer) Publish(e *Encoded, bounds scene.Box, stamp *Stamp) error {
	record := IndentedJSON(e.record)
	stamp.Files = map[string]scene.Hash{RecordName: scene.HashOf(record)}
	changed := map[string][]byte{}
	for name, data := range e.files {
		stamp.Files[name] = scene.HashOf(data)
		if !w.files.Holds(ledger.File{Name: PathOf(e.id, name), Data: data}) {
			changed[name] = data
		}
		w.files.Vouch(PathOf(e.id, name), stamp.Files[name])
	}
	// If the writing fails halfway, the old stamp must not vouch for what is there.
	w.setCondition(e.id, Condition{})
	if err := w.replace(e.id, record, changed); err != nil {
		return err
	}
	if err := w.list(NewEntry(e.id, bounds)); err != nil {
		return err
	}
	w.setCondition(e.id, Condition{BorderKey: stamp.Files[BorderName]})
	return w.Restamp(e.id, stamp)
}

func (w *Writer) setCondition(id string, c Condition) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.conditions[id] = c
}

// replace puts a chunk's changed files in place. A mesh must never be read with another bake's pages,
// and files keep their names, so the chunk's file points at staged copies while the real ones change.
func (w *Writer) replace(id string, record []byte, changed map[string][]byte) error {
	file := func(name string, data []byte) ledger.File { return ledger.File{Name: PathOf(id, name), Data: data} }
	var images, staging, final []ledger.File
	pointing := record
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		if SharedImage.MatchString(name) {
			images = append(images, file(name, changed[name]))
			continue
		}
		hidden := stagedPrefix + scene.HashOf(changed[name]).String() + "-" + name
		if next := repoint(pointing, name, hidden); !bytes.Equal(next, pointing) {
			staging = append(staging, file(hidden, changed[name]))
			pointing = next
		}
		final = append(final, file(name, changed[name]))
	}
	last := file(RecordName, record)
	sameRecord := w.files.Holds(last)
	before, err := os.Stat(w.files.Path(last.Name))
	// A new chunk has no reader, and a single file is whole by its rename.
	if err != nil || len(staging) == 0 || len(staging) == 1 && sameRecord {
		return w.files.Write(slices.Concat(images, final, []ledger.File{last})...)
	}
	steps := slices.Concat(images, staging, []ledger.File{file(RecordName, pointing)}, final, []ledger.File{last})
	if err := w.files.Write(steps...); err != nil {
		return err
	}
	if sameRecord {
		_ = os.Chtimes(w.files.Path(last.Name), time.Time{}, before.ModTime()) // at worst an engine imports it again
	}
	for _, staged := range staging {
		if _, err := w.files.Remove(staged.Name); err != nil {
			return err
		}
	}
	return nil
}

// repoint changes a file's name in the text of a record. A scene file, a name or an ID may be the same text.
func repoint(record []byte, from, to string) (text []byte) {
	quoted := []byte(`"` + from + `"`)
	for line := range bytes.Lines(record) {
		if bytes.Contains(line, quoted) && !notAFile.Match(line) {
			line = bytes.ReplaceAll(line, quoted, []byte(`"`+to+`"`))
		}
		text = append(text, line...)
	}
	return text
}

var notAFile = regexp.MustCompile(`^ *"(source|id|name)": `)

// Restamp replaces a chunk's stamp.
func (w *Writer) Restamp(id string, stamp *Stamp) error {
	text, err := encodeStamp(stamp)
	if err == nil {
		err = w.files.Write(ledger.File{Name: PathOf(id, stampName), Data: text})
	}
	if err != nil {
		return err
	}
	c := w.Condition(id)
	c.Stamp, c.stampSum = stamp, scene.HashOf(text)
	w.setCondition(id, c)
	return nil
}

func (w *Writer) list(entry Entry) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	entries := w.manifest.entries()
	at, found := slices.BinarySearchFunc(entries, entry, compareEntries)
	switch {
	case !found:
		return w.save(slices.Insert(entries, at, entry))
	case entries[at] != entry:
		return w.save(slices.Replace(entries, at, at+1, entry))
	}
	return nil
}

func (w *Writer) listing(entries []Entry) manifest {
	return newManifest(w.manifest.World, entries, w.prefabs, w.copies)
}

func (w *Writer) save(entries []Entry) error {
	next := w.listing(entries)
	if err := w.files.Write(ledger.File{Name: ManifestName, Data: IndentedJSON(next)}); err != nil {
		return err
	}
	w.manifest = next
	return nil
}

// Commit makes the manifest list just these entries, which are in order of their IDs, and deletes Kiln's files that
// none of them uses. It returns a warning if it had to keep some. No chunk may be being written.
func (w *Writer) Commit(entries []Entry) (warning string, err error) {
	w.mu.Lock()
	err = w.save(entries)
	w.mu.Unlock()
	if err != nil {
		return "", err
	}
	wanted, unfinished := map[string]bool{ManifestName: true, inputsName: true}, map[string]bool{}
	for _, e := range entries {
		c := w.Condition(e.ID)
		if !c.Complete() {
			unfinished[PathOf(e.ID, ".")] = true
			continue
		}
		wanted[PathOf(e.ID, stampName)] = true
		for name := range c.Stamp.Files {
			wanted[PathOf(e.ID, name)] = true
		}
	}
	return w.files.Prune(func(name string) bool {
		// There is no telling which files and images an unfinished chunk uses.
		return wanted[name] || unfinished[path.Dir(name)] || len(unfinished) > 0 && path.Dir(name) == imagesDir
	})
}
