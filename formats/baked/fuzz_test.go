package baked_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"kiln/formats/baked"
	"kiln/formats/internal/readertest"
	"kiln/scene"
)

// FuzzFolder reads an output folder in which one file has been replaced.
func FuzzFolder(f *testing.F) {
	dir, whole := f.TempDir(), fullChunk()
	w := baked.NewWriter(dir)
	encoded, err := baked.Encode(nil, whole, nil, nil)
	readertest.Must(f, err)
	readertest.Must(f, w.Publish(encoded, scene.Box{}, &baked.Stamp{}))
	paths, err := filepath.Glob(filepath.Join(dir, "chunks", whole.ID, "*.json"))
	readertest.Must(f, err)
	paths = append(paths, filepath.Join(dir, "manifest.json"))
	originals := make([][]byte, len(paths))
	for i, path := range paths {
		originals[i], err = os.ReadFile(path)
		readertest.Must(f, err)
		f.Add(uint(i), originals[i])
	}
	leavesFolder := regexp.MustCompile(`\.\.|\\`)
	f.Fuzz(func(t *testing.T, which uint, data []byte) {
		if leavesFolder.Match(data) {
			return // a fuzzer must not read files that are not its own
		}
		which %= uint(len(paths))
		readertest.Must(t, os.WriteFile(paths[which], data, 0o600))
		defer func() { readertest.Must(t, os.WriteFile(paths[which], originals[which], 0o600)) }()
		folder, err := baked.Open(dir)
		if err != nil {
			return
		}
		for _, entry := range folder.Entries() {
			_, _ = folder.Stamp(entry.ID)
			chunk, _, err := folder.Chunk(entry.ID)
			if err != nil {
				continue
			}
			for _, page := range chunk.Pages {
				if len(page.Pix) != page.Width*page.Height || len(page.Coverage) != len(page.Pix) {
					t.Errorf("a page of %d x %d has %d texels", page.Width, page.Height, len(page.Pix))
				}
			}
		}
	})
}
