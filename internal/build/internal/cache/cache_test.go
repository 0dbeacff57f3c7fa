package cache

import (
	"os"
	"testing"
	"time"

	"kiln/internal/base/atomicfile"
	"kiln/scene"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDamageIsNoticed(t *testing.T) {
	c, key, other := New(t.TempDir()), scene.Hash{1}, scene.Hash{2}
	must(t, c.Put(key, []byte("light")))
	sound, err := os.ReadFile(c.path(key))
	must(t, err)
	if string(c.Get(key)) != "light" {
		t.Fatalf("got %q", c.Get(key))
	}
	for i := range sound {
		flipped := append([]byte(nil), sound...)
		flipped[i] ^= 4
		for _, damaged := range [][]byte{flipped, sound[:i]} {
			must(t, atomicfile.Write(c.path(key), damaged))
			if c.Get(key) != nil || c.Has(key) {
				t.Fatalf("damage at byte %d was not noticed and dropped", i)
			}
		}
	}
	must(t, atomicfile.Write(c.path(other), sound))
	if c.Get(other) != nil {
		t.Error("an entry was taken under another key")
	}
}

func TestTrimDropsTheLeastRecentlyUsed(t *testing.T) {
	c := New(t.TempDir())
	for i := range byte(4) {
		then := time.Date(2020, 1, 1+int(i), 0, 0, 0, 0, time.UTC)
		must(t, c.Put(scene.Hash{i}, []byte("light")))
		must(t, os.Chtimes(c.path(scene.Hash{i}), then, then))
	}
	c.Get(scene.Hash{0})
	info, err := os.Stat(c.path(scene.Hash{0}))
	must(t, err)
	c.Trim(2 * info.Size())
	for i, want := range []bool{true, false, false, true} {
		if c.Has(scene.Hash{byte(i)}) != want {
			t.Errorf("entry %d is kept: %v", i, !want)
		}
	}
}
