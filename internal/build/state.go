package build

import (
	"bytes"
	"crypto/rand"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"kiln/internal/base/atomicfile"
	"kiln/internal/build/internal/history"
)

// What is in .kiln, all of which can be made again.
const (
	stateDir      = ".kiln"
	cacheDir      = "cache"
	lockName      = "lock"
	holderName    = "holder" // apart from the lock, which Windows lets no one else read
	memoName      = "last-bake"
	scratchPrefix = "scratch-"
)

func (p *project) state() string { return filepath.Join(p.dir, stateDir) }

func (p *project) newScratch() string { return filepath.Join(p.state(), scratchPrefix+rand.Text()[:8]) }

// sweepScratch deletes the scratch folders that killed runs left. A recent one may be that of a plan,
// which takes no lock.
func (p *project) sweepScratch() {
	entries, _ := os.ReadDir(p.state()) // the lock was just taken there
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), scratchPrefix) && time.Since(info.ModTime()) > time.Hour {
			_ = os.RemoveAll(filepath.Join(p.state(), entry.Name()))
		}
	}
}

// takeLock makes this the only Kiln that writes to a project. The system frees it however the process ends.
func takeLock(state string) (*flock.Flock, error) {
	if err := os.MkdirAll(state, 0o777); err != nil {
		return nil, fmt.Errorf("cannot make the project's cache: %w", err)
	}
	lock, holder := flock.New(filepath.Join(state, lockName)), filepath.Join(state, holderName)
	taken, err := lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("cannot lock the project: %w", err)
	}
	if !taken {
		who, _ := os.ReadFile(holder) // the message holds without it
		return nil, fmt.Errorf("another Kiln has this project open%s: quit that one first", who)
	}
	name := "someone"
	if current, err := user.Current(); err == nil {
		name = current.Username
	}
	host, _ := os.Hostname()
	// On a full disk the bake itself will say so, and more usefully.
	_ = atomicfile.WriteUnsynced(holder, fmt.Appendf(nil, " (%s on %s, process %d, since %s)", name, host, os.Getpid(), time.Now().Format(time.DateTime)))
	return lock, nil
}

// memo is what one bake leaves for the next: the world to tell edits from, and a pace to estimate by.
type memo struct {
	World history.Snapshot
	Pace  float64 // work a second a thread
}

func (p *project) readMemo() (m memo, found bool) {
	data, err := os.ReadFile(filepath.Join(p.state(), memoName))
	if err != nil || gob.NewDecoder(bytes.NewReader(data)).Decode(&m) != nil {
		return memo{}, false
	}
	return m, true
}

func (p *project) writeMemo(m memo) error {
	var data bytes.Buffer
	if err := gob.NewEncoder(&data).Encode(m); err != nil {
		return err
	}
	return atomicfile.WriteUnsynced(filepath.Join(p.state(), memoName), data.Bytes())
}

// Clean empties a project's cache, and returns how many bytes that freed.
func Clean(dir string) (freed int64, err error) {
	p, err := findProject(Options{Dir: dir})
	if err != nil {
		return 0, &InputError{err}
	}
	if _, err := os.Stat(p.state()); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	lock, err := takeLock(p.state())
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, lock.Unlock()) }()
	entries, err := os.ReadDir(p.state())
	for _, entry := range entries {
		if name := entry.Name(); name == cacheDir || strings.HasPrefix(name, scratchPrefix) {
			freed += sizeOnDisk(filepath.Join(p.state(), name))
			err = errors.Join(err, os.RemoveAll(filepath.Join(p.state(), name)))
		}
	}
	return freed, err
}

func sizeOnDisk(dir string) (bytes int64) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			bytes += stateOf(path).size
		}
		return nil
	})
	return bytes
}
