package baked

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/atomicfile"
	"kiln/scene"
)

// revision is a chunk whose every part tells which bake it is from. Its shape is that of its mesh and
// its texture, and its light that of its pages.
type revision struct{ shape, light, pages int }

func (e revision) image() []byte { return fmt.Append(nil, "image ", e.shape) }

func (e revision) encode(t *testing.T, id string) *Encoded {
	uv, up := []scene.Vec2{{}, {X: 1}, {Y: 1}}, scene.Vec3{Y: 1}
	object := scene.Object{
		Name: fmt.Sprint(e.shape), File: meshName, Transform: mgl64.Ident4(),
		Mesh: &scene.Mesh{
			Positions: []scene.Vec3{{}, {Z: 1}, {X: 1}}, Normals: []scene.Vec3{up, up, up}, UV0: uv, Lightmap: uv,
			Triangles: [][3]uint32{{0, 1, 2}}, PartEnds: []int{1},
		},
		Materials: []*scene.Material{{BaseTexture: &scene.Texture{Image: scene.HashOf(e.image()), Scale: scene.Vec2{X: 1, Y: 1}}}},
	}
	chunk := &scene.Chunk{ID: id, Renderers: []scene.Renderer{{Object: object, ScaleOffset: [4]float32{1, 1, 0, 0}}}}
	for range e.pages {
		page := scene.NewPage(4, 4)
		page.Pix[0], page.Coverage[0] = scene.Grey(float32(e.light)), scene.Mapped
		chunk.Pages = append(chunk.Pages, page)
	}
	encoded, err := Encode(nil, chunk, []byte("border"), func(scene.Hash) (Image, error) { return Image{e.image(), ".png"}, nil })
	if err != nil {
		t.Fatal(err)
	}
	return encoded
}

// writeChunks does as a bake does, on a disk that fails from some step on.
func writeChunks(t *testing.T, dir string, chunks map[string]revision, fails func(grows bool) bool) error {
	var mu sync.Mutex
	defer atomicfile.Inject(func(grows bool) error {
		mu.Lock()
		defer mu.Unlock()
		if fails(grows) {
			return syscall.ENOSPC
		}
		return nil
	})()
	w, ids := NewWriter(dir), slices.Sorted(maps.Keys(chunks))
	if err := errors.Join(w.Read(ids, 1), w.Check(ids, nil)); err != nil {
		t.Fatal(err)
	}
	var entries []Entry
	for _, id := range ids {
		if err := w.Publish(chunks[id].encode(t, id), scene.Box{}, &Stamp{}); err != nil {
			return err
		}
		entries = append(entries, NewEntry(id, scene.Box{}))
	}
	_, err := w.Commit(entries)
	return err
}

func mustWriteChunks(t *testing.T, dir string, chunks map[string]revision) {
	t.Helper()
	if err := writeChunks(t, dir, chunks, func(bool) bool { return false }); err != nil {
		t.Fatal(err)
	}
}

// readChunks opens a folder as an engine would, and fails unless each chunk is whole.
func readChunks(t *testing.T, dir string) map[string]revision {
	t.Helper()
	folder, err := Open(dir)
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]revision{}
	for _, entry := range folder.Chunks() {
		chunk, _, err := folder.Chunk(entry.ID)
		if err != nil {
			t.Fatal(err)
		}
		e := revision{light: int(chunk.Pages[0].Pix[0].R), pages: len(chunk.Pages)}
		_, err = fmt.Sscan(chunk.Renderers[0].Name, &e.shape)
		_, missing := os.Stat(filepath.Join(dir, imagesDir, scene.HashOf(e.image()).String()+".png"))
		if err != nil || missing != nil || int(chunk.Pages[e.pages-1].Pix[0].R) != e.light || chunk.Renderers[0].File != meshName {
			t.Fatalf("chunk %s has pages of two bakes, another source, or no texture (%v)", entry.ID, errors.Join(err, missing))
		}
		found[entry.ID] = e
	}
	return found
}

func hashesIn(t *testing.T, dir string) map[string]scene.Hash {
	hashes := map[string]scene.Hash{}
	if err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(path)
		hashes[strings.TrimPrefix(path, dir)] = scene.HashOf(data)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return hashes
}

func TestWriterStoppedAtAnyStepLeavesAWholeFolder(t *testing.T) {
	before := map[string]revision{"relit": {1, 1, 2}, "reshaped": {1, 1, 1}, "shrunk": {2, 1, 2}, "gone": {3, 1, 1}}
	after := map[string]revision{"relit": {1, 2, 2}, "reshaped": {4, 2, 1}, "shrunk": {5, 2, 1}, "new": {6, 2, 1}}
	clean := t.TempDir()
	mustWriteChunks(t, clean, after)
	want := hashesIn(t, clean)
	// A killed writer does nothing more, while one on a full disk can still delete.
	for _, killed := range []bool{true, false} {
		for last, stopped := 0, true; stopped; last++ {
			dir, steps := t.TempDir(), 0
			mustWriteChunks(t, dir, before)
			stopped = writeChunks(t, dir, after, func(grows bool) bool {
				steps++
				return steps > last && (killed || grows)
			}) != nil
			found := readChunks(t, dir)
			for _, id := range []string{"relit", "reshaped", "shrunk"} {
				if found[id] != before[id] && found[id] != after[id] {
					t.Fatalf("stopped after step %d, chunk %s is %v", last, id, found[id])
				}
			}
			if !stopped && last < 20 {
				t.Fatalf("the writing took only %d steps", last)
			}
			mustWriteChunks(t, dir, after)
			if got := hashesIn(t, dir); !maps.Equal(got, want) {
				t.Fatalf("stopped after step %d, the next run left %v", last, slices.Sorted(maps.Keys(got)))
			}
		}
	}
}

func TestEditedStampDeletesNothingOfOthers(t *testing.T) {
	dir := t.TempDir()
	mustWriteChunks(t, dir, map[string]revision{"a": {1, 1, 1}})
	w, stamp := NewWriter(dir), &Stamp{Files: map[string]scene.Hash{}}
	var err error
	for _, name := range []string{"mesh.glb.meta", "notes.txt", "../../scene.glb", "../../images/logo.png"} {
		stamp.Files[name] = scene.HashOf([]byte("mine"))
		err = errors.Join(err, os.WriteFile(w.Folder().Path("a", name), []byte("mine"), 0o666))
	}
	if err := errors.Join(err, w.Restamp("a", stamp)); err != nil {
		t.Fatal(err)
	}
	mustWriteChunks(t, dir, nil)
	for name := range stamp.Files {
		if _, err := os.Stat(w.Folder().Path("a", name)); err != nil {
			t.Error("a file that Kiln did not write is gone:", err)
		}
	}
}
