package draco

import (
	"bytes"
	"encoding/json"
	"errors"
	"runtime"
	"slices"
	"strings"
	"testing"

	"kiln/formats/internal/limit"
	"kiln/formats/internal/readertest"
	"kiln/internal/base/testtool"
)

type reference struct {
	Name       string
	Data       []byte
	Indices    []int32
	Attributes [][]byte
}

var known []reference

func references(t testing.TB) []reference {
	testtool.NodeModule(t, "draco3dgltf")
	if known == nil {
		readertest.Must(t, json.Unmarshal(testtool.Run(t, "node", "testdata/cases.cjs"), &known))
	}
	return known
}

var errNoRoom = errors.New("no room")

func within(room int) func(int) error {
	return func(bytes int) error {
		room -= bytes
		if room < 0 {
			return errNoRoom
		}
		return nil
	}
}

func TestMeshesDecodeAsDracoDecodesThem(t *testing.T) {
	for _, want := range references(t) {
		got, err := Decode(want.Data, within(1<<30))
		if err != nil || !slices.Equal(got.Indices, want.Indices) || len(got.Attributes) != len(want.Attributes) {
			t.Errorf("%s: the triangles differ, or %v", want.Name, err)
			continue
		}
		for id, data := range want.Attributes {
			if !bytes.Equal(got.Attributes[id].Data, data) {
				t.Errorf("%s: attribute %d differs", want.Name, id)
			}
		}
	}
}

func TestMemoryIsReservedBeforeItIsTaken(t *testing.T) {
	for _, c := range references(t) {
		var before, after runtime.MemStats
		reserved := 0
		runtime.ReadMemStats(&before)
		_, err := Decode(c.Data, func(bytes int) error { reserved += bytes; return nil })
		runtime.ReadMemStats(&after)
		readertest.Must(t, err)
		const rounding = 1.15 // the allocator's
		if taken := after.TotalAlloc - before.TotalAlloc; float64(taken) > rounding*float64(reserved)+16<<10 {
			t.Errorf("%s: took %d bytes, and reserved %d", c.Name, taken, reserved)
		}
	}
}

func TestEveryTruncationIsRefused(t *testing.T) {
	for _, c := range references(t) {
		for n := 0; n < len(c.Data) && strings.HasPrefix(c.Name, "small/speed"); n++ {
			if _, err := Decode(c.Data[:n], within(1<<30)); !errors.Is(err, ErrDamaged) {
				t.Fatalf("%s cut to %d bytes: %v", c.Name, n, err)
			}
		}
	}
}

func TestOversizedMeshesAreRefused(t *testing.T) {
	const header, many, tooMany = "DRACO\x02\x02\x01\x01\x00\x00\x02\x03", "\x80\x80\x80\x10", "\x80\x80\x80\x20"
	for data, want := range map[string]error{
		header + tooMany: limit.ErrTriangles,
		header + many + "\x00" + many + "\x00\x00\x01\x01\x00": errNoRoom,
	} {
		if _, err := Decode([]byte(data), within(1<<20)); !errors.Is(err, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	for _, c := range references(f) {
		if len(c.Data) < 3000 || c.Name == "holes/bare" {
			f.Add(c.Data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		m, err := Decode(data, within(8<<20))
		if err != nil {
			return
		}
		if slices.ContainsFunc(m.Indices, func(i int32) bool { return i < 0 || int(i) >= m.Points }) {
			t.Error("an index is out of range")
		}
		for _, a := range m.Attributes {
			if len(a.Data) != m.Points*a.Components*typeBytes[a.Type] {
				t.Error("an attribute has the wrong length")
			}
		}
	})
}
