package atomicfile

import (
	"cmp"
	"os"
	"path/filepath"
	"time"
)

// Batch replaces several files within as short a time as it can, without waiting for the disk.
type Batch struct {
	renames [][2]string
	err     error
}

// Write adds a file.
func (b *Batch) Write(path string, data []byte) {
	b.stage(path, func(temporary string) error { return put(temporary, os.O_EXCL, false, data) })
}

// Linked reports whether the file at path has the size and the time of another, as it does after Link.
func Linked(from, path string) bool {
	source, errFrom := os.Stat(from)
	held, err := os.Stat(path)
	return errFrom == nil && err == nil && held.Size() == source.Size() && held.ModTime().Equal(source.ModTime())
}

// Link adds a hard link to a file, or a copy where there can be none.
func (b *Batch) Link(from, path string) {
	b.stage(path, func(temporary string) error {
		if os.Link(from, temporary) == nil {
			return nil
		}
		source, missing := os.Stat(from)
		data, err := os.ReadFile(from)
		if err := cmp.Or(missing, err); err != nil {
			return err
		}
		return cmp.Or(put(temporary, os.O_EXCL, false, data), os.Chtimes(temporary, time.Time{}, source.ModTime()))
	})
}

func (b *Batch) stage(path string, create func(temporary string) error) {
	if b.err != nil {
		return
	}
	temporary := temporaryFor(path)
	b.renames = append(b.renames, [2]string{temporary, path})
	b.err = cannotWrite(path, cmp.Or(os.MkdirAll(filepath.Dir(path), 0o777), create(temporary)))
}

// Commit puts the files in place, in the order that they were added. If one could not be made, it changes none.
func (b *Batch) Commit() error {
	for _, rename := range b.renames {
		if b.err == nil {
			b.err = Rename(rename[0], rename[1])
		}
		if b.err != nil {
			_ = Remove(rename[0]) // the first error is the one to tell
		}
	}
	return b.err
}
