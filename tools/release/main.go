// Release builds Kiln's archives and their checksums. Run it from the top of the checkout:
//
//	go run ./tools/release [-to DIR] [OS/ARCH...]
package main

import (
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"kiln/internal/base/atomicfile"
)

var allTargets = []string{"linux/amd64", "linux/arm64", "darwin/amd64", "darwin/arm64", "windows/amd64", "windows/arm64"}

func main() {
	log.SetFlags(0)
	to := flag.String("to", "dist", "the `folder` for the archives")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets
	}
	if err := release(*to, targets); err != nil {
		log.Fatal("release: ", err)
	}
}

func release(to string, targets []string) error {
	var sums []byte
	for _, target := range targets {
		if !slices.Contains(allTargets, target) {
			return fmt.Errorf("%q is none of %s", target, strings.Join(allTargets, ", "))
		}
		name, archive, err := build(target)
		if err != nil {
			return fmt.Errorf("%s: %w", target, err)
		}
		if err := atomicfile.Write(filepath.Join(to, name), archive); err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		log.Println(filepath.Join(to, name))
	}
	return atomicfile.Write(filepath.Join(to, "SHA256SUMS"), sums)
}

// build returns one target's archive and its name. The go command takes the version from Git's tags.
func build(target string) (name string, archive []byte, err error) {
	scratch, err := os.MkdirTemp("", "kiln-release")
	if err != nil {
		return "", nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(scratch)) }()
	system, arch, _ := strings.Cut(target, "/")
	program, pack, suffix := "kiln", packTar, ".tar.gz"
	if system == "windows" {
		program, pack, suffix = "kiln.exe", packZip, ".zip"
	}
	path := filepath.Join(scratch, program)
	if _, err := goFor(system, arch, "build", "-buildvcs=auto", "-trimpath", "-ldflags=-s -w", "-o", path, "."); err != nil {
		return "", nil, err
	}
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return "", nil, err
	}
	modules, err := goFor(system, arch, "list", "-deps", "-f", "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}{{end}}{{else}}Go\t{{.Root}}{{end}}", ".")
	if err != nil {
		return "", nil, err
	}
	files, err := contents(os.DirFS("."), path, modules)
	if err != nil {
		return "", nil, err
	}
	name = fmt.Sprintf("kiln-%s-%s-%s", strings.Trim(info.Main.Version, "()"), system, arch)
	archive, err = pack(name, files)
	return name + suffix, archive, err
}

func goFor(system, arch string, args ...string) (string, error) {
	cmd := exec.Command("go", args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch), os.Stderr
	out, err := cmd.Output()
	return string(out), err
}
