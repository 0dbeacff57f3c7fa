// Package atomicfile writes files so that a reader finds the old bytes or the new, never a part.
package atomicfile

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// File is the new bytes for a path.
type File struct {
	Path string
	Data []byte
	more [][]byte // that follow Data
}

// Write replaces the file at path, making its folder if need be. When it returns, the file outlasts a power cut.
func Write(path string, data []byte) error { return WriteAll([]File{{Path: path, Data: data}}) }

// WriteAll is Write for each file in turn, but their bytes go to the disk side by side first. If any cannot, it changes
// no file.
func WriteAll(files []File) error { return write(files, true) }

// WriteUnsynced is Write without waiting for the disk, for files that are checked when they are read. The bytes
// may be in pieces.
func WriteUnsynced(path string, data []byte, more ...[]byte) error {
	return write([]File{{path, data, more}}, false)
}

// Edit is Write for a file of the user's, such as kiln.toml. It follows a link, and refuses a read-only file.
func Edit(path string, data []byte) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && ReadOnly(info) {
		return fmt.Errorf("%s is read-only; check it out or make it writable", filepath.Base(path))
	}
	return Write(path, data)
}

// ReadOnly reports whether a file is marked as not to be changed, as Perforce marks those that are not checked out.
func ReadOnly(info fs.FileInfo) bool { return info.Mode().Perm()&0o200 == 0 }

var temporaryName = regexp.MustCompile(`^\.kiln-[A-Z2-7]{12}$`)

// IsTemporary reports whether a file's name is one under which new bytes wait for their rename.
func IsTemporary(name string) bool { return temporaryName.MatchString(name) }

func temporaryFor(path string) string {
	return filepath.Join(filepath.Dir(path), ".kiln-"+rand.Text()[:12])
}

func write(files []File, sync bool) error {
	const atOnce = 4
	var staging errgroup.Group
	staging.SetLimit(atOnce)
	temporaries := make([]string, len(files))
	for i, file := range files {
		temporaries[i] = temporaryFor(file.Path)
		staging.Go(func() error { return cannotWrite(file.Path, stage(temporaries[i], file, sync)) })
	}
	err := staging.Wait()
	for i, file := range files {
		if err == nil {
			err = cannotWrite(file.Path, Rename(temporaries[i], file.Path))
		}
		if err != nil {
			_ = Remove(temporaries[i]) // the first error is the one to tell
		} else if sync {
			syncFolder(filepath.Dir(file.Path))
		}
	}
	return err
}

// stage writes a file's bytes under a temporary name, with the permissions of the file that they replace.
func stage(temporary string, file File, sync bool) error {
	if err := step(true, func() error { return os.MkdirAll(filepath.Dir(file.Path), 0o777) }); err != nil {
		return err
	}
	err := put(temporary, os.O_EXCL, sync, append([][]byte{file.Data}, file.more...)...)
	if old, missing := os.Stat(file.Path); err == nil && missing == nil {
		_ = os.Chmod(temporary, old.Mode().Perm()) // some network shares have no permissions to set
	}
	return err
}

// cannotWrite tells an error's cause alone, since a temporary name means nothing to a user.
func cannotWrite(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("cannot write %s: %w", path, cmp.Or(errors.Unwrap(err), err))
}

// Append adds to a file, making it and its folder if need be, and waits for the disk. A crash can leave a part of data.
func Append(path string, data []byte) error {
	err := step(true, func() error { return os.MkdirAll(filepath.Dir(path), 0o777) })
	if err == nil {
		err = put(path, os.O_APPEND, true, data)
	}
	if err != nil {
		return cannotWrite(path, err)
	}
	syncFolder(filepath.Dir(path))
	return nil
}

func put(path string, flag int, sync bool, pieces ...[]byte) error {
	return step(true, func() error {
		f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o666)
		if err != nil {
			return err
		}
		for i := 0; i < len(pieces) && err == nil; i++ {
			_, err = f.Write(pieces[i])
		}
		if err == nil && sync && fault.Load() == nil {
			err = f.Sync()
		}
		return cmp.Or(err, f.Close())
	})
}

// syncFolder makes a rename last. Windows and some shares cannot, and order their own changes.
func syncFolder(dir string) {
	if fault.Load() != nil {
		return
	}
	if f, err := os.Open(dir); err == nil {
		_ = f.Sync()
		_ = f.Close()
	}
}

// Rename is os.Rename, but waits a little on Windows, which refuses while an importer or a viewer reads the old file.
func Rename(from, to string) error {
	return step(false, func() error {
		return patiently(runtime.GOOS == "windows", func() error { return os.Rename(from, to) })
	})
}

// Remove is os.Remove, and waits as Rename does.
func Remove(path string) error {
	return step(false, func() error {
		return patiently(runtime.GOOS == "windows", func() error { return os.Remove(path) })
	})
}

// patiently tries a step for about two seconds, if readers can block it.
func patiently(readersBlock bool, step func() error) error {
	for pause := time.Millisecond; ; pause *= 2 {
		if err := step(); err == nil || !readersBlock || errors.Is(err, fs.ErrNotExist) || pause > time.Second {
			return err
		}
		time.Sleep(pause)
	}
}

// A Fault is asked before each change to the disk, and fails it by returning an error. Grows says
// whether the change takes space.
type Fault func(grows bool) error

var fault atomic.Pointer[Fault]

// Inject lets a test stand in for a full disk or a killed process, until restore is called. Nothing waits
// for the disk meanwhile.
func Inject(f Fault) (restore func()) {
	fault.Store(&f)
	return func() { fault.Store(nil) }
}

func step(grows bool, change func() error) error {
	if f := fault.Load(); f != nil {
		if err := (*f)(grows); err != nil {
			return err
		}
	}
	return change()
}
