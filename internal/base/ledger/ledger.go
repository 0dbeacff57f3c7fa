// Package ledger decides which files are Kiln's own, and is the one way in which Kiln changes its output.
//
// A file is Kiln's if Kiln wrote it, for this project, and no one has changed it since. Only such a file is ever
// replaced or deleted. Each output folder has a hidden ledger of the hashes that were written under each name. A line
// is added before its file is written, so the ledger knows every file however a run ends.
package ledger

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/zeebo/xxh3"

	"kiln/internal/base/atomicfile"
)

// ExportMarker is the file that shows a folder to be an export, even one that is not finished. It is also its lock.
const ExportMarker = ".kiln-export"

// Sum is the hash of a file's bytes.
type Sum = [16]byte

func sumOf(data []byte) Sum { return xxh3.Hash128(data).Bytes() }

// Folder is an output folder with its ledger. Files are named by their paths from it, with forward slashes.
// It is safe for concurrent use.
type Folder struct {
	dir, ledger string

	mu      sync.Mutex
	project string           // the path from dir to the project's folder, if it is known
	written map[string][]Sum // what Kiln has put under each name
	unsaved []byte           // lines that the ledger's file does not have yet
	seen    map[string]fileHash
}

// fileHash spares reading a file again while its size and time stay the same.
type fileHash struct {
	size     int64
	modified time.Time
	sum      Sum
	plain    Sum // with LF for CRLF, since Git on Windows changes line ends and no one means it to
	blank    bool
}

// Open reads the ledger that one kind of output, such as "bake", has in dir. Neither need exist.
func Open(dir, kind string) *Folder {
	f := &Folder{dir: dir, ledger: filepath.Join(dir, ".kiln-"+kind+".sums"), seen: map[string]fileHash{}}
	f.Reload()
	return f
}

// Reload reads the ledger again. It passes over lines that are not whole, as a crash or a merge leaves them.
func (f *Folder) Reload() {
	text, _ := os.ReadFile(f.ledger) // with no ledger, nothing is known to be Kiln's
	f.mu.Lock()
	defer f.mu.Unlock()
	f.project, f.written, f.unsaved = "", map[string][]Sum{}, nil
	for line := range strings.Lines(string(text)) {
		word, quoted, _ := strings.Cut(strings.TrimSpace(line), " ")
		name, err := strconv.Unquote(quoted)
		if err != nil {
			continue
		}
		if word == "project" {
			f.project = name
		} else if sum, err := hex.DecodeString(word); err == nil && len(sum) == len(Sum{}) && filepath.IsLocal(name) {
			f.written[name] = append(f.written[name], Sum(sum))
		}
	}
}

// Dir returns the folder's path.
func (f *Folder) Dir() string { return f.dir }

// Path returns the path of one of its files.
func (f *Folder) Path(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

// Vouch notes that Kiln wrote bytes with this sum under a name, as a record other than the ledger shows. So a clone,
// which has no ledger, is known by the records that are in version control.
func (f *Folder) Vouch(name string, sum Sum) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if filepath.IsLocal(name) && !slices.Contains(f.written[name], sum) {
		f.written[name] = append(f.written[name], sum)
		f.unsaved = appendLine(f.unsaved, name, sum)
	}
}

// Adopt vouches for the text file under a name if ours recognises it as holding nothing but what Kiln writes.
func (f *Folder) Adopt(name string, ours func(text []byte) bool) {
	if data, err := os.ReadFile(f.Path(name)); err == nil && ours(withLF(data)) {
		f.Vouch(name, sumOf(withLF(data)))
	}
}

func withLF(text []byte) []byte { return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")) }

func appendLine(text []byte, name string, sum Sum) []byte {
	return fmt.Appendf(text, "%x %q\n", sum, name)
}

func appendProject(text []byte, project string) []byte {
	if project == "" {
		return text
	}
	return fmt.Appendf(text, "project %q\n", project)
}

// State says whose the file under a name is.
type State uint8

// The states of a name.
const (
	Absent  State = iota // no file, or one of nothing but zeros, as a power cut leaves
	Own                  // as Kiln wrote it
	Foreign              // someone else's, or changed since
)

// Look returns the state of a name, and the sum of what is there.
func (f *Folder) Look(name string) (State, Sum) {
	info, err := os.Stat(f.Path(name))
	if err != nil || !info.Mode().IsRegular() {
		if _, err := os.Lstat(f.Path(name)); errors.Is(err, fs.ErrNotExist) {
			return Absent, Sum{}
		}
		return Foreign, Sum{}
	}
	f.mu.Lock()
	s := f.seen[name]
	f.mu.Unlock()
	if s.size != info.Size() || !s.modified.Equal(info.ModTime()) {
		data, err := os.ReadFile(f.Path(name))
		if err != nil {
			return Foreign, Sum{}
		}
		s = fileHash{size: info.Size(), modified: info.ModTime(), sum: sumOf(data)}
		s.blank = len(bytes.TrimLeft(data, "\x00")) == 0
		s.plain = s.sum
		if !bytes.Contains(data, []byte{0}) {
			s.plain = sumOf(withLF(data))
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	// A file can change again within one tick of its clock, so a time that is still recent proves nothing.
	const coarsestTick = 2 * time.Second
	if time.Since(s.modified) > coarsestTick {
		f.seen[name] = s
	}
	switch {
	case slices.Contains(f.written[name], s.sum):
		return Own, s.sum
	case slices.Contains(f.written[name], s.plain):
		return Own, s.plain
	case s.blank:
		return Absent, Sum{}
	default:
		return Foreign, s.sum
	}
}

// lookAfresh is Look from the file's bytes, for when it is about to be replaced or deleted.
func (f *Folder) lookAfresh(name string) (State, Sum) {
	f.mu.Lock()
	delete(f.seen, name)
	f.mu.Unlock()
	return f.Look(name)
}

// save adds the unsaved lines to the ledger's file.
func (f *Folder) save() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.unsaved) == 0 {
		return nil
	}
	// The first line end closes a line that a crash cut short.
	if err := atomicfile.Append(f.ledger, append([]byte("\n"), f.unsaved...)); err != nil {
		return err
	}
	f.unsaved = nil
	return nil
}

// Names lists the names that Kiln has written under, in order.
func (f *Folder) Names() []string {
	f.mu.Lock()
	defer f.mu.Unlock()
	return slices.Sorted(maps.Keys(f.written))
}

// compact writes the ledger anew, with only the given files.
func (f *Folder) compact(present map[string]Sum) error {
	f.mu.Lock()
	defer f.mu.Unlock()
	text := appendProject([]byte("# The files that Kiln wrote here. It replaces and deletes no others.\n"), f.project)
	f.written, f.unsaved = map[string][]Sum{}, nil
	for _, name := range slices.Sorted(maps.Keys(present)) {
		f.written[name] = []Sum{present[name]}
		text = appendLine(text, name, present[name])
	}
	if old, err := os.ReadFile(f.ledger); err == nil && bytes.Equal(old, text) {
		return nil
	}
	return atomicfile.Write(f.ledger, text)
}
