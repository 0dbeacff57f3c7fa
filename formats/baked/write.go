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
	scenarios  []Scenario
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
	return &Folder{dir: w.files.Dir(), manifest: w.manifest}
}

// SetScenarios changes the scenarios that are listed, when the manifest is next written. Of the first it takes only
// the name, since that one's world is the manifest's.
func (w *Writer) SetScenarios(scenarios []Scenario) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.scenarios = scenarios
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
	e.add(RecordName, IndentedJSON(e.record))
	stamp.Files = map[string]scene.Hash{}
	records, changed := map[string][]byte{}, map[string][]byte{}
	for name, data := range e.files {
		stamp.Files[name] = scene.HashOf(data)
		if _, plain := cutPrefix(name); plain == RecordName {
			records[name] = data
			continue
		}
		if !w.files.Holds(ledger.File{Name: PathOf(e.id, name), Data: data}) {
			changed[name] = data
		}
		w.files.Vouch(PathOf(e.id, name), stamp.Files[name])
	}
	// If the writing fails halfway, the old stamp must not vouch for what is there.
	had := w.Condition(e.id).prefixes
	w.setCondition(e.id, Condition{prefixes: had})
	if err := w.relistScenarios(); err != nil {
		return err
	}
	if err := w.replace(e.id, records, changed); err != nil {
		return err
	}
	w.setCondition(e.id, Condition{BorderKey: stamp.borderKey(), prefixes: stamp.prefixes()})
	if err := w.list(NewEntry(e.id, bounds), !slices.Equal(had, stamp.prefixes())); err != nil {
		return err
	}
	return w.Restamp(e.id, stamp)
}

// relistScenarios keeps a scenario that has gone from being read with a mesh that it no longer fits.
func (w *Writer) relistScenarios() error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.manifest.Scenarios) == 0 || slices.Equal(w.manifest.Scenarios, listScenarios(w.scenarios)) {
		return nil
	}
	return w.save(w.manifest.entries())
}

func (w *Writer) setCondition(id string, c Condition) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.conditions[id] = c
}

// replace puts a chunk's changed files in place. A mesh must never be read with another bake's pages,
// and files keep their names, so the chunk's records point at staged copies while the real ones change.
func (w *Writer) replace(id string, records, changed map[string][]byte) error {
	file := func(name string, data []byte) ledger.File { return ledger.File{Name: PathOf(id, name), Data: data} }
	var images, staging, pointing, final, last []ledger.File
	for _, name := range slices.Sorted(maps.Keys(records)) {
		last = append(last, file(name, records[name]))
	}
	pointing = slices.Clone(last)
	for _, name := range slices.Sorted(maps.Keys(changed)) {
		if SharedImage.MatchString(name) {
			images = append(images, file(name, changed[name]))
			continue
		}
		hidden, named := stagedPrefix+scene.HashOf(changed[name]).String()+"-"+name, false
		for i, record := range pointing {
			pointing[i].Data = repoint(record.Data, name, hidden)
			named = named || !bytes.Equal(pointing[i].Data, record.Data)
		}
		if named {
			staging = append(staging, file(hidden, changed[name]))
		}
		final = append(final, file(name, changed[name]))
	}
	unchanged := map[string]time.Time{} // the records that end as they are, with their times
	for _, record := range last {
		if info, err := os.Stat(w.files.Path(record.Name)); err == nil && w.files.Holds(record) {
			unchanged[record.Name] = info.ModTime()
		}
	}
	_, err := os.Stat(w.files.Path(PathOf(id, RecordName)))
	// A new chunk has no reader, and a single file is whole by its rename.
	if err != nil || len(staging) == 0 || len(staging) == 1 && len(unchanged) == len(last) {
		return w.files.Write(slices.Concat(images, final, last)...)
	}
	if err := w.files.Write(slices.Concat(images, staging, pointing, final, last)...); err != nil {
		return err
	}
	for name, modified := range unchanged {
		_ = os.Chtimes(w.files.Path(name), time.Time{}, modified) // at worst an engine imports it again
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

func (w *Writer) list(entry Entry, otherScenarios bool) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	entries := w.manifest.entries()
	at, found := slices.BinarySearchFunc(entries, entry, compareEntries)
	switch {
	case !found:
		return w.save(slices.Insert(entries, at, entry))
	case entries[at] != entry || otherScenarios:
		return w.save(slices.Replace(entries, at, at+1, entry))
	}
	return nil
}

// listing returns the first scenario's manifest, and the files of them all.
func (w *Writer) listing(entries []Entry) (manifest, []ledger.File) {
	m := newManifest(w.manifest.World, entries, w.prefabs, w.copies, w.scenarios)
	has := func(id, prefix string) bool { return slices.Contains(w.conditions[id].prefixes, prefix) }
	return m, m.files(w.scenarios, has)
}

func (w *Writer) save(entries []Entry) error {
	next, files := w.listing(entries)
	if err := w.files.Write(files...); err != nil {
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
	for _, s := range w.Folder().manifest.Scenarios {
		wanted[s.Manifest] = true
	}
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
