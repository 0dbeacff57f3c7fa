// Package testtool finds the outside tools that tests use. A test whose tool is missing is skipped;
// .ci/run installs them all and allows no skip.
package testtool

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/gofrs/flock"
)

// Program returns the path of a program on the PATH, or skips the test.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not installed", name)
	}
	return path
}

// NodeModule returns the folder of a package on NODE_PATH, or skips the test.
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	Program(t, "node")
	for _, dir := range filepath.SplitList(os.Getenv("NODE_PATH")) {
		if _, err := os.Stat(filepath.Join(dir, name, "package.json")); err == nil {
			return filepath.Join(dir, name)
		}
	}
	t.Skipf("%s is not on NODE_PATH", name)
	return ""
}

// Run returns a program's standard output. It skips the test if the program is missing, and ends
// the test if the program fails.
func Run(t testing.TB, name string, args ...string) []byte {
	t.Helper()
	cmd, stderr := exec.CommandContext(t.Context(), Program(t, name), args...), new(bytes.Buffer)
	cmd.Stderr = stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", name, err, stdout, stderr)
	}
	return stdout
}

const validate = `const fs = require('fs'), path = require('path'), validator = require('gltf-validator');
(async () => {
	for (const file of process.argv.slice(1)) {
		const read = uri => fs.readFileSync(path.resolve(path.dirname(file), decodeURIComponent(uri)));
		const options = {externalResourceFunction: async uri => read(uri), maxIssues: 0};
		const {issues} = await validator.validateBytes(new Uint8Array(fs.readFileSync(file)), options);
		const errors = issues.messages.filter(m => m.severity == 0);
		for (const m of errors.slice(0, 10)) console.log(file, m.code, m.pointer, m.message);
	}
})();`

// ValidateGLTF fails the test if the Khronos validator finds an error in any of the files.
func ValidateGLTF(t testing.TB, files ...string) {
	t.Helper()
	if len(files) == 0 {
		t.Fatal("no files to validate")
	}
	NodeModule(t, "gltf-validator")
	if found := Run(t, "node", append([]string{"-e", validate, "--"}, files...)...); len(found) > 0 {
		t.Errorf("the Khronos validator finds:\n%s", found)
	}
}

// Chromium returns the browser's path, or skips the test, and the flags that run it headless, off the
// network and with WebGL on the CPU. Add a --user-data-dir unless a driver does.
func Chromium(t testing.TB) (path string, flags []string) {
	t.Helper()
	flags = []string{
		"--headless", "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--no-first-run", "--disable-quic",
		"--disable-background-networking", "--disable-component-update", "--disable-sync",
	}
	if os.Geteuid() == 0 {
		flags = append(flags, "--no-sandbox") // it does not start as root otherwise
	}
	return Program(t, "chromium"), flags
}

// Kiln returns the path of a kiln binary built from this checkout. All packages share it, and the
// go command links it again only when the sources have changed.
func Kiln(t testing.TB) string {
	t.Helper()
	Program(t, "go")
	path, err := buildKiln()
	if err != nil {
		t.Fatalf("building kiln: %v", err)
	}
	return path
}

var buildKiln = sync.OnceValues(func() (string, error) {
	module, err := goCommand("list", "-m", "-f", "{{.Dir}}", "kiln")
	if err != nil {
		return "", err
	}
	path := filepath.Join(strings.TrimSpace(module), "dist", "test", "kiln")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	lock := flock.New(path + ".lock")
	if err := lock.Lock(); err != nil {
		return "", err
	}
	_, err = goCommand("build", "-buildvcs=false", "-o", path, "kiln")
	return path, errors.Join(err, lock.Unlock())
})

// The folder and environment that the test began with, as it may change either.
var (
	startDir, _ = os.Getwd()
	startEnv    = os.Environ()
)

func goCommand(args ...string) (string, error) {
	cmd, stderr := exec.Command("go", args...), new(bytes.Buffer)
	cmd.Dir, cmd.Env, cmd.Stderr = startDir, startEnv, stderr
	stdout, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%w\n%s", err, stderr)
	}
	return string(stdout), nil
}
