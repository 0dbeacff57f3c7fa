package export

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"kiln/formats/baked"
	"kiln/internal/base/ledger"
	"kiln/internal/export/encode"
	"kiln/scene"
)

// The dot hides a receipt from engines' importers.
const receiptName = ".export.json"

// folder is an export's folder.
type folder struct {
	*ledger.Folder
	listed map[string]string // the folder that the manifest leads to, for each chunk
}

// receipt is what Kiln knows of an exported chunk, or of the files of the whole world. It is written after them.
type receipt struct {
	Key   scene.Hash        `json:"key"`
	Files map[string]listed `json:"files"`
	// Neighbours names the borders that the border seams were measured against.
	Neighbours scene.Hash      `json:"neighbours,omitzero"`
	Measures   encode.Measures `json:"measures,omitzero"`
	// Scenarios has the measures of those after the first.
	Scenarios []encode.Measures `json:"scenarios,omitempty"`
}

func (r *receipt) measures() []encode.Measures {
	return append([]encode.Measures{r.Measures}, r.Scenarios...)
}

type listed struct {
	Hash scene.Hash `json:"hash"`
	Size int64      `json:"size"`
}

func newReceipt(key scene.Hash, files map[string][]byte) *receipt {
	r := &receipt{Key: key, Files: map[string]listed{}}
	for name, data := range files {
		r.Files[name] = listed{scene.HashOf(data), int64(len(data))}
	}
	return r
}

func (r *receipt) file(dir string) ledger.File {
	return ledger.File{Name: path.Join(dir, receiptName), Data: baked.IndentedJSON(r)}
}

func ownDir(id string) string { return baked.PathOf(id, ".") }

// stagedDir is where a chunk waits while readers are still led to its own folder.
func stagedDir(c *chunk) string {
	return ownDir(".kiln-" + hashOf(c.key, c.ID).String())
}

func (r *Request) open() *folder {
	if r.ledger == nil {
		r.ledger = ledger.Open(r.Folder(), "export")
	}
	return &folder{Folder: r.ledger}
}

// within reports whether a path, which need not exist, is a folder or lies in it.
// It sees through links and letter case.
func within(path, dir string) bool {
	outer, _ := os.Stat(dir)
	dir, _ = filepath.Abs(dir)
	for path, _ = filepath.Abs(path); ; path = filepath.Dir(path) {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			path = real
		}
		info, _ := os.Stat(path) // no file is the same as one that is missing
		if path == dir || os.SameFile(info, outer) {
			return true
		} else if path == filepath.Dir(path) {
			return false
		}
	}
}

// errPartial is what a refusal wraps when the bake has only a part of what the export holds.
var errPartial = errors.New("the bake is of only a part of the world")

// check reads the folder, and refuses if exporting these chunks into it would lose anything.
func (f *folder) check(r *Request, chunks []string, sources func() []ledger.Source) error {
	if dir := f.Dir(); within(dir, r.Baked) || within(r.Baked, dir) || within(r.Project, dir) {
		return refuse("%s overlaps the bake or holds the project; give the export a folder of its own", dir)
	}
	if _, err := os.ReadDir(f.Dir()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return refuse("%w", err)
	}
	f.read(chunks)
	if state, _ := f.Look(baked.ManifestName); state == ledger.Foreign {
		return f.Check(baked.ManifestName)
	}
	held := func() []ledger.Source { return baked.Sources(f.Dir()) }
	if err := f.Claim(ledger.Project{Dir: r.Project, Sources: sources}, held); err != nil {
		return err
	}
	if err := f.Claim(ledger.Project{Dir: r.Project, Sources: sources, Alone: r.Alone}, held); err != nil {
		return refuse("%w: %w", errPartial, err)
	}
	for _, id := range r.Planned {
		if _, has := slices.BinarySearch(chunks, id); !has && f.listed[id] != "" {
			return refuse("%w: %s lacks chunk %s, which %s would lose; bake it all first",
				errPartial, r.Baked, id, f.Dir())
		}
	}
	names := slices.Clone(targets[r.Profile.Target].Traits().WorldFiles)
	for _, file := range rootFiles(r.Profile.Target) {
		names = append(names, file.Name)
	}
	for _, id := range chunks {
		names = append(names, f.filesIn(ownDir(id))...)
	}
	return f.refuseForeign(names)
}

// refuseForeign refuses if any of some files is there, and is not Kiln's.
func (f *folder) refuseForeign(names []string) error {
	return f.Check(slices.DeleteFunc(names, func(name string) bool {
		state, _ := f.Look(name)
		return state != ledger.Foreign
	})...)
}

// checkWritable refuses if the files of chunks that are to change, or the manifest that would follow, are read-only.
func (f *folder) checkWritable(changing []string) error {
	var names []string
	for _, id := range changing {
		names = append(names, f.filesIn(ownDir(id))...)
	}
	if len(changing) > 0 {
		names = append(names, baked.ManifestName)
	}
	return f.Check(names...)
}

func (f *folder) filesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(f.Path(dir)) // a new chunk has no folder
	for _, entry := range entries {
		if chunkFile.MatchString(entry.Name()) {
			names = append(names, dir+"/"+entry.Name())
		}
	}
	return names
}

// read learns from the manifest and the receipts, which a clone has too, which files are Kiln's.
func (f *folder) read(chunks []string) {
	f.Reload()
	f.listed = map[string]string{}
	unledgered := len(f.Names()) == 0
	var others []string
	f.adoptManifest(baked.ManifestName, func(manifest encode.Object) {
		for _, listed := range encode.Objects(manifest, "scenarios") {
			if name, _ := listed["manifest"].(string); scenarioManifest.MatchString(name) {
				others = append(others, name)
			}
		}
		for _, entry := range entriesOf(manifest) {
			id, _ := entry["id"].(string)
			file, _ := entry["file"].(string)
			if baked.IsPlainName(id) {
				f.listed[id] = path.Dir(file)
			}
		}
		if target, _ := manifest["target"].(string); unledgered {
			for _, file := range rootFiles(target) {
				f.Vouch(file.Name, scene.HashOf(file.Data))
			}
		}
	})
	for _, name := range others {
		f.adoptManifest(name, func(encode.Object) {})
	}
	for _, id := range slices.Concat(chunks, slices.Collect(maps.Keys(f.listed))) {
		f.receipt(ownDir(id))
	}
	f.receipt(".")
}

// adoptManifest shows learn a manifest if it is an export's, and takes it for Kiln's if it is as Kiln writes it.
func (f *folder) adoptManifest(name string, learn func(encode.Object)) {
	f.Adopt(name, func(text []byte) bool {
		manifest, err := encode.ParseObject(text)
		if err != nil || manifest["target"] == nil || manifest["decode"] == nil {
			return false
		}
		learn(manifest)
		return bytes.Equal(baked.IndentedJSON(manifest), text)
	})
}

// lock waits for any other export into the folder.
func (f *folder) lock(ctx context.Context) (release func(), waited bool, err error) {
	if err := os.MkdirAll(f.Dir(), 0o777); err != nil {
		return nil, false, refuse("%w", err)
	}
	lock := flock.New(f.Path(ledger.ExportMarker), flock.SetPermissions(0o666))
	taken, err := lock.TryLock()
	if err == nil && !taken {
		_, err = lock.TryLockContext(ctx, 100*time.Millisecond)
	}
	return func() { _ = lock.Unlock() }, !taken, err // the lock ends with the process anyway
}

// receipt reads that of a chunk's folder, and vouches for the files that it lists. It returns nil if there is none.
func (f *folder) receipt(dir string) (r *receipt) {
	f.Adopt(path.Join(dir, receiptName), func(text []byte) bool {
		if json.Unmarshal(text, &r) != nil || r == nil || len(r.Files) == 0 {
			r = nil
			return false
		}
		for name, file := range r.Files {
			if chunkFile.MatchString(name) || baked.SharedImage.MatchString(name) || dir == "." && isWorldFile(name) {
				f.Vouch(path.Join(dir, name), file.Hash)
			}
		}
		return bytes.Equal(baked.IndentedJSON(json.RawMessage(text)), text)
	})
	return r
}

// current returns a folder's receipt if it has the key and its files are whole, and else nil.
func (f *folder) current(dir string, key scene.Hash) *receipt {
	r := f.receipt(dir)
	if r == nil || r.Key != key {
		return nil
	}
	for name, want := range r.Files {
		if _, sum := f.Look(path.Join(dir, name)); sum != want.Hash {
			return nil
		}
	}
	return r
}

// find says where a chunk's files are or are to be written, and gives it their receipt if they are current.
func (f *folder) find(c *chunk) {
	c.receipt = f.current(c.dir, c.key)
	if c.receipt != nil {
		return
	}
	c.receipt = f.current(stagedDir(c), c.key)
	if c.receipt != nil || strings.EqualFold(f.listed[c.ID], c.dir) {
		c.dir = stagedDir(c)
	}
}

func (f *folder) publish(c *chunk, files map[string][]byte, measures []encode.Measures) error {
	c.receipt = newReceipt(c.key, files)
	c.receipt.Measures, c.receipt.Scenarios = measures[0], measures[1:]
	return f.Write(filesOf(c.dir, files, c.receipt)...)
}

// filesOf lists a chunk's files in the order in which they are written.
func filesOf(dir string, files map[string][]byte, r *receipt) (list []ledger.File) {
	for _, name := range slices.Sorted(maps.Keys(files)) {
		list = append(list, ledger.File{Name: path.Join(dir, name), Data: files[name]})
	}
	return append(list, r.file(dir))
}

// moveHome copies a chunk from a hidden folder to its own. Pruning deletes the hidden one.
func (f *folder) moveHome(c *chunk) (err error) {
	home := ownDir(c.ID)
	if c.dir == home {
		return nil
	}
	files := map[string][]byte{}
	for name := range c.receipt.Files {
		if files[name], err = os.ReadFile(f.Path(path.Join(c.dir, name))); err != nil {
			return fmt.Errorf("cannot export %s: %w", c.ID, err)
		}
	}
	c.dir = home
	return f.Write(filesOf(home, files, c.receipt)...)
}

// prune deletes Kiln's files that the export no longer has, and returns a warning if it had to keep some.
func (f *folder) prune(chunks []*chunk, manifests []string, root []ledger.File, world *receipt) (string, error) {
	wanted := map[string]bool{}
	for _, name := range manifests {
		wanted[name] = true
	}
	for _, file := range root {
		wanted[file.Name] = true
	}
	if world != nil {
		wanted[receiptName] = true
		for name := range world.Files {
			wanted[name] = true
		}
	}
	for _, c := range chunks {
		wanted[c.dir+"/"+receiptName] = true
		for name, file := range c.receipt.Files {
			wanted[path.Join(c.dir, name)] = true
			f.Vouch(path.Join(c.dir, name), file.Hash)
		}
	}
	return f.Prune(func(name string) bool { return wanted[name] })
}
