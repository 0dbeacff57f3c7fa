package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeFloats(t *testing.T, values ...float32) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "floats")
	data, err := binary.Append(nil, binary.LittleEndian, values)
	if err == nil {
		err = os.WriteFile(path, data, 0o666)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWritesDistancesAndCountsHits(t *testing.T) {
	triangles := writeFloats(t, -1, -1, 2, 3, -1, 2, -1, 3, 2)
	upAndDown := []float32{0, 0, 0, 0, 0, 0, 1, 9, 0, 0, 0, 0, 0, 0, -1, 9}
	rays, hits := writeFloats(t, slices.Repeat(upAndDown, 101)...), writeFloats(t)
	var out bytes.Buffer
	if err := run([]string{triangles, rays, hits}, &out); err != nil {
		t.Fatal(err)
	}
	var printed map[string]float64
	if err := json.Unmarshal(out.Bytes(), &printed); err != nil || len(printed) != 4 || printed["blocked"] != 101 {
		t.Errorf("printed %s; error %v", &out, err)
	}
	got, err := load[float32](hits)
	if err != nil || !slices.Equal(got, slices.Repeat([]float32{2, float32(math.Inf(1))}, 101)) {
		t.Errorf("distances %v; error %v", got, err)
	}
}

func TestNamesATruncatedFile(t *testing.T) {
	short := writeFloats(t, 1, 2, 3)
	err := run([]string{short, writeFloats(t), writeFloats(t)}, io.Discard)
	if err == nil || !strings.Contains(err.Error(), short) {
		t.Errorf("got %v", err)
	}
}
