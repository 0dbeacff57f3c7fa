package atomicfile

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestWriteReplacesAndLeavesNothingElse(t *testing.T) {
	folder := filepath.Join(t.TempDir(), "new")
	path := filepath.Join(folder, "file")
	for _, text := range []string{"the first text", "another"} {
		if err := Write(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
		if data, err := os.ReadFile(path); err != nil || string(data) != text {
			t.Errorf("read %q, %v", data, err)
		}
	}
	err := Write(folder, nil)
	if err == nil || !strings.Contains(err.Error(), "cannot write "+folder) || strings.Contains(err.Error(), ".kiln-") {
		t.Errorf("writing over a folder gave %v", err)
	}
	for _, dir := range []string{folder, filepath.Dir(folder)} {
		if entries, err := os.ReadDir(dir); err != nil || len(entries) != 1 {
			t.Errorf("%s holds %v, %v", dir, entries, err)
		}
	}
}

func TestWriteAllChangesNoFileIfOneCannotBeWritten(t *testing.T) {
	folder := t.TempDir()
	path := filepath.Join(folder, "file")
	if err := WriteAll([]File{{Path: path, Data: []byte("first")}, {Path: path, Data: []byte("last")}}); err != nil {
		t.Fatal(err)
	}
	beneath := filepath.Join(path, "beneath")
	err := WriteAll([]File{{Path: path, Data: []byte("new")}, {Path: beneath}})
	if err == nil || !strings.Contains(err.Error(), "cannot write "+beneath) {
		t.Errorf("writing beneath a file gave %v", err)
	}
	entries, _ := os.ReadDir(folder)
	if data, _ := os.ReadFile(path); string(data) != "last" || len(entries) != 1 {
		t.Errorf("the file holds %q, and its folder %v", data, entries)
	}
}
