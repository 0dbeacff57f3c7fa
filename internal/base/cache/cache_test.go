package cache

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"kiln/internal/base/atomicfile"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestDamageIsNoticed(t *testing.T) {
	c, key, other := New(t.TempDir()), Key{1}, Key{2}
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
		must(t, c.Put(Key{i}, []byte("light")))
		must(t, os.Chtimes(c.path(Key{i}), then, then))
	}
	c.Get(Key{0})
	info, err := os.Stat(c.path(Key{0}))
	must(t, err)
	c.SetLimit(2 * info.Size())
	c.Trim()
	for i, want := range []bool{true, false, false, true} {
		if c.Has(Key{byte(i)}) != want {
			t.Errorf("entry %d is kept: %v", i, !want)
		}
	}
}

func TestPutKeepsToTheLimit(t *testing.T) {
	const limit = 400
	c := New(t.TempDir())
	c.SetLimit(limit)
	for i := range byte(100) {
		must(t, c.Put(Key{i}, []byte("light")))
		if size := SizeOf(c.dir); size == 0 || size > limit {
			t.Fatalf("after %d entries it holds %d bytes", i+1, size)
		}
	}
}

func TestUnpackRefusesMoreThanItsLimit(t *testing.T) {
	packed := Pack([]byte("a"), make([]byte, 1000))
	if data, err := Unpack([]byte("a"), packed, 1000); len(data) != 1000 || err != nil {
		t.Errorf("got %d bytes, %v", len(data), err)
	}
	if _, err := Unpack([]byte("a"), packed, 999); err == nil || errors.Is(err, ErrDamaged) {
		t.Errorf("got %v", err)
	}
}

func TestALargeEntryGoesBeforeOlderSmallOnes(t *testing.T) {
	c, large := New(t.TempDir()), make([]byte, 10_000)
	_, _ = rand.NewChaCha8([32]byte{}).Read(large)
	for i, data := range [][]byte{large, []byte("small"), []byte("small")} {
		then := time.Now().Add(-time.Duration(i+1) * time.Hour)
		must(t, c.Put(Key{byte(i)}, data))
		must(t, os.Chtimes(c.path(Key{byte(i)}), then, then))
	}
	c.SetLimit(10_040)
	c.Trim()
	if c.Has(Key{0}) || !c.Has(Key{1}) || !c.Has(Key{2}) {
		t.Errorf("it keeps %v, %v and %v", c.Has(Key{0}), c.Has(Key{1}), c.Has(Key{2}))
	}
}

func TestDataOfManyPiecesComesBack(t *testing.T) {
	for _, size := range []int{0, 1 << 20, 5<<19 + 3} {
		data := make([]byte, size)
		for i := range data {
			data[i] = byte(i % 251 * (i >> 12))
		}
		packed := Pack(nil, data)
		if back, err := Unpack(nil, packed, 1<<30); err != nil || !bytes.Equal(back, data) || len(packed) > size/2+20 {
			t.Errorf("%d bytes were packed into %d, and came back as %d: %v", size, len(packed), len(back), err)
		}
	}
}
