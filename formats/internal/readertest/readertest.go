// Package readertest holds what the tests of the scene readers share.
package readertest

import (
	"bytes"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kiln/scene"
)

// Folder writes files, by their paths with forward slashes, into a temporary folder.
func Folder(t testing.TB, files map[string]string) string {
	t.Helper()
	folder := t.TempDir()
	for name, content := range files {
		path := filepath.Join(folder, name)
		Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		Must(t, os.WriteFile(path, []byte(content), 0o600))
	}
	return folder
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// PNG returns an image one pixel high, from four bytes a pixel.
func PNG(t testing.TB, pix ...uint8) string {
	var out bytes.Buffer
	Must(t, png.Encode(&out, &image.NRGBA{Pix: pix, Stride: len(pix), Rect: image.Rect(0, 0, len(pix)/4, 1)}))
	return out.String()
}

// Warned fails the test unless the scene has one warning for each of the phrases, in order.
func Warned(t testing.TB, s *scene.Scene, phrases ...string) {
	t.Helper()
	ok := len(s.Warnings) == len(phrases)
	for i := 0; ok && i < len(phrases); i++ {
		ok = strings.Contains(s.Warnings[i].Text, phrases[i])
	}
	if !ok {
		t.Errorf("warnings are %q, want %q", s.Warnings, phrases)
	}
}

// Check fails the test if a scene breaks a promise of package scene.
func Check(t testing.TB, s *scene.Scene) {
	t.Helper()
	for _, o := range s.Objects {
		m := o.Mesh
		if len(o.Materials) != len(m.PartEnds) || m.PartEnds[len(m.PartEnds)-1] != len(m.Triangles) {
			t.Fatalf("%s: %d materials, parts %v, %d triangles", o.Name, len(o.Materials), m.PartEnds, len(m.Triangles))
		}
		if size := m.Bounds(&o.Transform).Size().Len(); !(size < 1e14) {
			t.Fatalf("%s: its size is %g", o.Name, size)
		}
		checkVertices(t, m)
		for _, material := range o.Materials {
			for _, texture := range material.Textures() {
				if s.Images[texture.Image] == nil {
					t.Fatalf("%s: an image is absent", o.Name)
				}
			}
		}
	}
}

func checkVertices(t testing.TB, m *scene.Mesh) {
	t.Helper()
	for _, length := range []int{len(m.UV0), len(m.UV1), len(m.Colors)} {
		if length != 0 && length != len(m.Positions) {
			t.Fatalf("an attribute has %d of %d vertices", length, len(m.Positions))
		}
	}
	used := make([]bool, len(m.Positions))
	for _, c := range m.Triangles {
		used[c[0]], used[c[1]], used[c[2]] = true, true, true
	}
	for v := range used {
		if !used[v] || !(math.Abs(float64(m.Normals[v].Len())-1) < 1e-5) {
			t.Fatalf("vertex %d: used %v, normal %v", v, used[v], m.Normals[v])
		}
	}
}
