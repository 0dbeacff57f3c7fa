package testtool

import (
	"bytes"
	"os"
	"os/exec"
	"testing"
)

// OnArm64 runs the calling package's tests that match a pattern under qemu-aarch64, with more in their
// environment, and returns their verbose output. It ends the test if any fails, or if none runs.
func OnArm64(t testing.TB, pattern string, env ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), Program(t, "go"), "test", "-v", "-short", "-vet=off", "-count=1",
		"-exec", Program(t, "qemu-aarch64"), "-run", pattern, ".")
	cmd.Env = append(append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0"), env...)
	out, err := cmd.CombinedOutput()
	if err != nil || !bytes.Contains(out, []byte("--- PASS")) {
		t.Fatalf("on arm64: %v\n%s", err, out)
	}
	return out
}
