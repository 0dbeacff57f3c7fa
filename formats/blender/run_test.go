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
