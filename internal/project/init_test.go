package project_test

import (
	"maps"
	"os"
	"testing"

	"kiln/config"
	"kiln/internal/project"
)

func TestInitAddsWhatIsMissingOnce(t *testing.T) {
	s := newYard(t)
	s.must(os.Remove(s.path("kiln.toml")))
	s.write(".gitignore", []byte("\uFEFF/.kiln/\r\nLibrary/"))
	written, err := project.Init(t.Context(), s.dir)
	s.must(err)
	if len(written) != 3 {
		t.Errorf("wrote %v", written)
	}
	_, err = config.Load(s.dir, nil)
	s.must(err)
	read := func() map[string]string {
		files := map[string]string{}
		for _, name := range written {
			data, err := os.ReadFile(s.path(name))
			s.must(err)
			files[name] = string(data)
		}
		return files
	}
	files := read()
	if want := "\uFEFF/.kiln/\r\nLibrary/\r\n\r\n# Kiln\r\n.kiln-*\r\n/kiln-report/\r\n"; files[".gitignore"] != want {
		t.Errorf(".gitignore is %q, want %q", files[".gitignore"], want)
	}
	s.wantText(files[".gitattributes"], "baked/**/*.exr filter=lfs diff=lfs merge=lfs -text\n")
	again, err := project.Init(t.Context(), s.dir)
	if err != nil || again != nil || !maps.Equal(read(), files) {
		t.Errorf("a second time it wrote %v, with error %v", again, err)
	}
}
