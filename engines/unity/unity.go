// Package unity holds the package for Unity, which docs/guide/unity.md describes.
package unity

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
)

//go:embed package.json Runtime Editor
var sources embed.FS

// Package returns the package as a tarball that Unity's Package Manager installs.
func Package() ([]byte, error) {
	var file bytes.Buffer
	packer := gzip.NewWriter(&file)
	archive := tar.NewWriter(packer)
	add := func(path string, data []byte) error {
		err := archive.WriteHeader(&tar.Header{Name: "package/" + path, Mode: 0o644, Size: int64(len(data))})
		if err == nil {
			_, err = archive.Write(data)
		}
		return err
	}
	err := fs.WalkDir(sources, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || path == "." {
			return err
		}
		if entry.IsDir() {
			return add(path+".meta", meta(path, "folderAsset: yes\n"))
		}
		data, err := sources.ReadFile(path)
		return errors.Join(err, add(path, data), add(path+".meta", meta(path, "")))
	})
	err = errors.Join(err, archive.Close(), packer.Close())
	return file.Bytes(), err
}

// meta returns the file without which Unity passes over an asset. Users' scenes refer to a script
// by its GUID, and that comes from its path, so a component's file must never move.
func meta(path, rest string) []byte {
	hash := sha256.Sum256([]byte("org.kiln.lighting/" + path))
	return fmt.Appendf(nil, "fileFormatVersion: 2\nguid: %x\n%s", hash[:16], rest)
}
