package blender_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kiln/internal/base/testtool"
)

// The tests themselves are in Python, in testdata. They run in the oldest Blender that is supported, and the newest.
func TestInBlender(t *testing.T) {
	for _, program := range []string{"blender", "blender-newest"} {
		t.Run(program, func(t *testing.T) {
			t.Parallel()
			runIn(t, testtool.Program(t, program))
		})
	}
}

func runIn(t *testing.T, blender string) {
	kiln, home := testtool.Kiln(t), t.TempDir()
	addon := filepath.Join(home, "kiln.zip")
	testtool.Run(t, kiln, "export", "blender-addon", "--out", addon)

	cmd := exec.CommandContext(t.Context(), blender, "-b", "--factory-startup", "--python-exit-code", "1", "-P", "testdata/run.py")
	cmd.Env = append(os.Environ(), "KILN="+kiln, "KILN_ADDON="+addon, "KILN_EXPORTS="+home,
		"BLENDER_USER_SCRIPTS="+home, "BLENDER_USER_CONFIG="+home, "BLENDER_USER_RESOURCES="+home,
		// Debian's Blender takes its modules from the first Python on the PATH.
		"PATH="+filepath.Dir(blender)+string(os.PathListSeparator)+os.Getenv("PATH"))
	output, err := cmd.CombinedOutput()
	// Blender prints what a handler raises, and goes on.
	if err != nil || strings.Contains(string(output), "Traceback") {
		t.Fatalf("%v\n%s", err, output)
	}
	t.Log(strings.Join(regexp.MustCompile(`.* from Cycles`).FindAllString(string(output), -1), "\n"))

	exports, _ := filepath.Glob(filepath.Join(home, "*.glb"))
	testtool.ValidateGLTF(t, exports...)
}
