package build

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"kiln/bake/plan"
	"kiln/internal/base/atomicfile"
	"kiln/internal/base/cache"
	"kiln/internal/base/codec"
	"kiln/internal/project"
	"kiln/internal/project/history"
)

// What is in .kiln, all of which can be made again.
const (
	stateDir      = ".kiln"
	lockName      = "lock"
	holderName    = "holder" // apart from the lock, which Windows lets no one else read
	memoName      = "last-bake"
	scratchPrefix = "scratch-"

	liveDir         = "live"
	livePointerName = "live-folder" // holds the live folder's path while a watch runs
	focusName       = "focus"
)

func statePath(p project.Project, name string) string { return filepath.Join(p.Dir, stateDir, name) }

func newScratch(p project.Project) string { return statePath(p, scratchPrefix+rand.Text()[:8]) }

// removeOldScratch deletes the scratch folders that killed runs left. A recent one may be that of a plan,
// which takes no lock.
func removeOldScratch(p project.Project) {
	entries, _ := os.ReadDir(statePath(p, "")) // the lock was just taken there
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && strings.HasPrefix(entry.Name(), scratchPrefix) && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(statePath(p, entry.Name()))
		}
	}
}

// takeLock makes this the only Kiln that writes to a project. The system frees it however the process ends.
func takeLock(p project.Project) (*flock.Flock, error) {
	if err := os.MkdirAll(statePath(p, ""), 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the project's cache: %w", err)
	}
	lock := flock.New(statePath(p, lockName))
	taken, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the project: %w", err)
	}
	if !taken {
		holder, _ := os.ReadFile(statePath(p, holderName)) // the message holds without it
		return nil, fmt.Errorf("another Kiln has this project open%s: quit that one first", holder)
	}
	name := "someone"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	host, _ := os.Hostname()
	since := time.Now().Format(time.DateTime)
	holder := fmt.Appendf(nil, " (%s on %s, process %d, since %s)", name, host, os.Getpid(), since)
	_ = atomicfile.WriteUnsynced(statePath(p, holderName), holder) // on a full disk the bake itself will say so
	return lock, nil
}

// Clean empties a project's cache, and returns how many bytes that freed.
func Clean(dir string) (freed int64, err error) {
	p, err := project.Find(dir, "")
	if err != nil {
		return 0, err
	}
	entries, err := os.ReadDir(statePath(p, ""))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	lock, lockErr := takeLock(p)
	if lockErr != nil {
		return 0, lockErr
	}
	for _, entry := range entries {
		if name := entry.Name(); statePath(p, name) == p.CacheDir() || strings.HasPrefix(name, scratchPrefix) {
			freed += cache.SizeOf(statePath(p, name))
			err = errors.Join(err, os.RemoveAll(statePath(p, name)))
		}
	}
	return freed, errors.Join(err, forgetLiveDir(p), lock.Unlock())
}

// memo is what one round leaves for the next: the worlds to tell edits from.
type memo struct {
	path    string
	planned *history.Snapshot // the world of the last plan
	saved   savedMemo
	updated bool // the last bake was by another version of Kiln, whose world cannot be compared
}

// savedMemo is the part of a memo that outlasts the process.
type savedMemo struct {
	Baked *history.Snapshot // the world that baked/ was last current with
}

var memoCodec = codec.New[savedMemo]()

// memoFormat names the memos that one version of Kiln reads. It holds the revision, since that changes every hash
// in a snapshot.
func memoFormat(revision int) []byte { return fmt.Append(nil, memoCodec.Schema(), revision) }

func readMemo(p project.Project) *memo {
	m := &memo{path: statePath(p, memoName)}
	// A file that is missing, damaged or another version's leaves no data, which does not decode.
	packed, _ := os.ReadFile(m.path)
	data, _ := cache.Unpack(memoFormat(plan.Revision), packed, math.MaxInt64)
	if saved, err := memoCodec.Unmarshal(data); err == nil {
		m.saved, m.planned = *saved, saved.Baked
	} else {
		m.updated = len(bytes.Trim(packed, "\x00")) > 0 // a power cut leaves zeros
	}
	return m
}

// editsTo returns what differs in a world from the last plan, and from what baked/ was last current with.
func (m *memo) editsTo(now *history.Snapshot) (sincePlanned, sinceBaked []history.Edit) {
	sincePlanned = history.Compare(m.planned, now)
	switch {
	case m.updated:
		return sincePlanned, []history.Edit{{Text: "Kiln was updated"}}
	case m.saved.Baked == m.planned:
		return sincePlanned, sincePlanned
	}
	return sincePlanned, history.Compare(m.saved.Baked, now)
}

// save notes that baked/ is current with the last plan.
func (m *memo) save() error {
	m.saved.Baked = m.planned
	m.updated = false
	data, err := memoCodec.Marshal(&m.saved)
	if err != nil {
		return err
	}
	return atomicfile.WriteUnsynced(m.path, cache.Pack(memoFormat(plan.Revision), data))
}
