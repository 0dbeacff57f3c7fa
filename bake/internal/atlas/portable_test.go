package atlas

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"kiln/internal/base/testtool"
)

func TestNothingDependsOnTheCPU(t *testing.T) {
	testtool.Program(t, "go")
	build := exec.CommandContext(t.Context(), "go", "build", "-gcflags=-S", ".")
	build.Env = append(os.Environ(), "GOARCH=arm64", "CGO_ENABLED=0")
	assembly, err := build.CombinedOutput()
	if err != nil || !regexp.MustCompile(`\bFMULD\b`).Match(assembly) {
		t.Fatalf("no arm64 assembly (%v): %.500s", err, assembly)
	}
	// Sqrt, Floor and the like are single instructions, so any call into math is suspect.
	for _, line := range regexp.MustCompile(`(?m)^.*\t(FN?M(ADD|SUB)[DS]\t|CALL\tmath\.).*$`).FindAll(assembly, 10) {
		t.Errorf("may round differently on another CPU: %s", line)
	}
}
