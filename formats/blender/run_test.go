package blender

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"kiln/internal/base/cache"
	"kiln/internal/base/testtool"
	"kiln/scene"
)

func TestABlenderThatFailsIsExplained(t *testing.T) {
	testtool.Program(t, "sh")
	defer func(limit time.Duration) { timeLimit = limit }(timeLimit)
	for _, c := range []struct {
		file, program, want string
		limit               time.Duration
	}{
		{"BLENDER", "exec tail -f /dev/null", "not read by Blender within 50ms", 50 * time.Millisecond},
		{"BLENDER", "echo No module named numpy >&2; exit 1", "No module named numpy", time.Minute},
		{"BLENDER", "exit 0", "check that it is Blender", time.Minute},
		{"version https://git-lfs.github.com/spec/v1", "exit 0", "git lfs pull", time.Minute},
		{"", "exit 0", "empty", time.Minute},
	} {
		dir := t.TempDir()
		path, program := filepath.Join(dir, "a.blend"), filepath.Join(dir, "blender")
		for name, text := range map[string]string{path: c.file, program: "#!/bin/sh\n" + c.program} {
			if err := os.WriteFile(name, []byte(text), 0o777); err != nil {
				t.Fatal(err)
			}
		}
		t.Setenv("KILN_BLENDER", program)
		timeLimit = c.limit
		if _, err := Load(t.Context(), path, cache.New(dir), scene.Unlimited); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("the error is %v, want %q", err, c.want)
		}
	}
}

func TestAnExportIsNotKeptIfItsLibraryWasSavedMeanwhile(t *testing.T) {
	testtool.Program(t, "sh")
	for modified, want := range map[string]int{
		"touch -t 200001010000": 1,
		// The file system's clock lags by up to two of its ticks.
		"for i in 1 2 3; do touch a; until touch b; [ b -nt a ]; do :; done; done; touch": 2,
	} {
		dir := t.TempDir()
		path, program := filepath.Join(dir, "a.blend"), filepath.Join(dir, "blender")
		script := fmt.Sprintf(`#!/bin/sh
echo >>%[1]s/runs; %s %[1]s/library.blend
echo '{"error": "none", "inputs": ["%[1]s/library.blend"]}' >report.json`, dir, modified)
		for _, name := range []string{path, program} {
			if err := os.WriteFile(name, []byte(script), 0o777); err != nil {
				t.Fatal(err)
			}
		}
		t.Setenv("KILN_BLENDER", program)
		for range 2 {
			_, _ = Load(t.Context(), path, cache.New(dir), scene.Unlimited)
		}
		if runs, _ := os.ReadFile(filepath.Join(dir, "runs")); len(runs) != want {
			t.Errorf("after %q Blender ran %d times, want %d", modified, len(runs), want)
		}
	}
}
