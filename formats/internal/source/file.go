// Package source reads a scene file and the files that it names, and collects the scene.
package source

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"kiln/formats/internal/limit"
)

// Read returns a whole file, once there is memory for it. Its errors leave the path out.
func (c *Collector) Read(path string) (data []byte, err error) {
	info, err := os.Stat(path) // opening a pipe would block, so look first
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = errors.New("it is a folder, a device or a pipe, not a file")
	case info.Size() > limit.FileBytes:
		err = fmt.Errorf("it is over the limit of %d GiB a file; split it", limit.FileBytes>>30)
	default:
		err = c.Reserve(int(info.Size()))
	}
	if err == nil {
		data, err = readStart(path, info.Size())
	}
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return data, cmp.Or(err, CheckPointer(data))
}

// readStart reads no more than was reserved, even of a file that is growing.
func readStart(path string, size int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	data := make([]byte, size)
	_, err = io.ReadFull(file, data)
	return data, err
}

// CheckPointer refuses the note that Git LFS leaves in place of a file that it has not fetched.
func CheckPointer(data []byte) error {
	if bytes.HasPrefix(data, []byte("version https://git-lfs.")) {
		return errors.New("it is a Git LFS pointer, not the file itself; run `git lfs pull`")
	}
	return nil
}

// Text returns a text file as UTF-8, without its byte-order mark.
func Text(data []byte) ([]byte, error) {
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return text, err
}
