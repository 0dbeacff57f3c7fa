package three

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
)

// shown returns the folder that the page reads. A watch that has only just started may have nothing to show yet.
func (s Site) shown() string {
	if s.Live != nil {
		if live := s.Live(); live != "" && revision(live, baked.ManifestName) != "" {
			return live
		}
	}
	return s.Baked
}

// revision returns text that changes when a file is replaced, or "" if it is missing.
func revision(path ...string) string {
	info, err := os.Stat(filepath.Join(path...))
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%x-%x", info.ModTime().UnixNano(), info.Size())
}

// state answers with the revisions of the manifests and of each chunk, whose stamp is the last of its files to change.
func (s Site) state(w http.ResponseWriter, _ *http.Request) {
	dir, chunks := s.shown(), map[string]string{}
	entries, _ := os.ReadDir(filepath.Join(dir, "chunks")) // the page tells of a bake that it cannot read
	for _, entry := range entries {
		if stamp := revision(dir, baked.PathOf(entry.Name(), "bake.json")); stamp != "" {
			chunks[entry.Name()] = stamp
		}
	}
	manifests := ""
	names, _ := fs.Glob(os.DirFS(dir), "*"+baked.ManifestName) // each scenario has one
	for _, name := range names {
		manifests += revision(dir, name)
	}
	state := map[string]any{"live": dir != s.Baked, "manifest": manifests, "chunks": chunks}
	_ = json.NewEncoder(w).Encode(state) // it fails only if the browser has gone
}

// focus takes the camera's position from the page. A browser lets any other page post here too, but names its origin.
func (s Site) focus(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Origin") != "http://"+r.Host {
		http.Error(w, "kiln view takes a focus only from its own page", http.StatusForbidden)
		return
	}
	var at []float64
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, 256)).Decode(&at); err != nil || len(at) != 3 {
		http.Error(w, "a focus is [x, y, z]", http.StatusBadRequest)
		return
	}
	if s.shown() == s.Baked {
		return
	}
	if err := s.Focus(mgl64.Vec3(at)); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
	}
}
