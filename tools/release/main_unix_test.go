//go:build unix

package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"kiln/internal/base/testtool"
)

func TestSystemToolsUnpackTheArchives(t *testing.T) {
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	built := t.TempDir()
	must(os.CopyFS(built, fstest.MapFS{"kiln": {Data: []byte("program")}, "lib/LICENSE.md": {Data: []byte("terms")}}))
	checkout := fstest.MapFS{"README.md": {}, "CHANGELOG.md": {}, "CONTRIBUTING.md": {}, "LICENSE": {}, "docs/images/a.png": {Data: []byte("picture")}, "main.go": {}}
	if _, err := notices("bare\t" + built + "\n"); err == nil {
		t.Error("a module without a licence passes")
	}
	licences, err := notices(strings.Repeat("lib\t"+filepath.Join(built, "lib")+"\n", 2))
	must(err)
	for command, pack := range map[string]func(fs.FS) []byte{"tar -xzf": packTar, "unzip -q": packZip} {
		t.Chdir(t.TempDir())
		archive := pack(contents("top", checkout, filepath.Join(built, "kiln"), licences))
		must(os.WriteFile("archive", archive, 0o600))
		tool, flags, _ := strings.Cut(command, " ")
		testtool.Run(t, tool, flags, "archive")
		for name, want := range map[string]string{"kiln": "program", "docs/images/a.png": "picture", "THIRD-PARTY.txt": "==== lib: LICENSE.md\n\nterms\n"} {
			if got, _ := os.ReadFile("top/" + name); string(got) != want {
				t.Errorf("%s: %s holds %q, want %q", tool, name, got, want)
			}
		}
		if info, err := os.Stat("top/kiln"); err != nil || info.Mode()&0o100 == 0 {
			t.Errorf("%s: the program cannot be run: %v", tool, err)
		}
	}
}
