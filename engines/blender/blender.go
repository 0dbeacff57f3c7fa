// Package blender holds the add-on, which docs/guide/blender.md describes.
package blender

import (
	"archive/zip"
	"bytes"
	"embed"
	"errors"
)

//go:embed kiln/*.py kiln/blender_manifest.toml
var addon embed.FS

// Addon returns the add-on as a zip that Blender installs, as the module kiln or, since 4.2, as an extension.
func Addon() ([]byte, error) {
	var file bytes.Buffer
	archive := zip.NewWriter(&file)
	err := errors.Join(archive.AddFS(addon), archive.Close())
	return file.Bytes(), err
}
