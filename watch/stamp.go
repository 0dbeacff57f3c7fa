package watch

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"

	"github.com/zeebo/xxh3"
)

const (
	// coarsestClock is more than the two seconds to which FAT and some shares round a file's time.
	coarsestClock = 3 * time.Second
	// maxSummed bounds what a poll reads of one file.
	maxSummed = 64 << 20
)

// A stamp is what is known of a file. A second write in the same tick of the file system's clock
// can leave size and time as they were, so polling also compares content until that tick is over.
type stamp struct {
	size, modified int64
	mode           fs.FileMode
	folder         string // that a link leads to
	contentCheck   *contentCheck
}

type contentCheck struct {
	sum uint64
	// until is by our own clock, since a file server's may be far off.
	until time.Time
}

func stampOf(info fs.FileInfo) stamp {
	return stamp{size: info.Size(), modified: info.ModTime().UnixNano(), mode: info.Mode()}
}

func (s stamp) same(o stamp) bool {
	return s.size == o.size && s.modified == o.modified && s.mode == o.mode && s.folder == o.folder
}

// checkContent starts comparing the file's content.
func (s *stamp) checkContent(path string) {
	if sum, err := sumOf(path); err == nil {
		s.contentCheck = &contentCheck{sum, time.Now().Add(coarsestClock)}
	}
}

// rewritten reports whether the content of such a file has changed.
func (s *stamp) rewritten(path string) bool {
	if s.contentCheck == nil {
		return false
	}
	before := *s.contentCheck
	over := time.Now().After(before.until)
	sum, err := sumOf(path)
	if over {
		s.contentCheck = nil
	}
	return err == nil && sum != before.sum
}

func sumOf(path string) (uint64, error) {
	f, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer func() { _ = f.Close() }()
	h := xxh3.New()
	_, err = io.Copy(h, io.LimitReader(f, maxSummed))
	return h.Sum64(), err
}

// gone tells a missing file from one that cannot be reached for now, as on a share that is down.
func gone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) || errors.Is(err, syscall.ELOOP)
}
