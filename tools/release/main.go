// Release builds Kiln's archives and their checksums. Run it from the top of the checkout:
//
//	go run ./tools/release [-to DIR] [OS/ARCH...]
package main

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"debug/buildinfo"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"kiln/internal/base/atomicfile"
)

var allTargets = strings.Fields("linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows/arm64")

// modTime is every file's time, so that one commit always gives the same archives.
var modTime = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC)

func main() {
	to := flag.String("to", "dist", "the `folder` for the archives")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = allTargets
	}
	var sums []byte
	for _, target := range targets {
		if !slices.Contains(allTargets, target) {
			log.Fatalf("%q is none of %v", target, allTargets)
		}
		name, archive := build(target)
		check(atomicfile.Write(filepath.Join(*to, name), archive))
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
		fmt.Println(filepath.Join(*to, name))
	}
	check(atomicfile.Write(filepath.Join(*to, "SHA256SUMS"), sums))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// build returns one target's archive and its name. The go command takes the version from Git's tags.
func build(target string) (name string, archive []byte) {
	system, arch, _ := strings.Cut(target, "/")
	runGo := func(args ...string) string {
		cmd := exec.Command("go", args...)
		cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOOS="+system, "GOARCH="+arch)
		cmd.Stderr = os.Stderr
		return string(must(cmd.Output()))
	}
	program, pack, suffix := "kiln", packTar, ".tar.gz"
	if system == "windows" {
		program, pack, suffix = "kiln.exe", packZip, ".zip"
	}
	built := filepath.Join(must(os.MkdirTemp("", "kiln-release")), program)
	defer func() { check(os.RemoveAll(filepath.Dir(built))) }()
	runGo("build", "-buildvcs=auto", "-trimpath", "-ldflags=-s -w", "-o", built, ".")
	name = fmt.Sprintf("kiln-%s-%s-%s", strings.Trim(must(buildinfo.ReadFile(built)).Main.Version, "()"), system, arch)
	const moduleAndDir = "{{with .Module}}{{if not .Main}}{{.Path}}\t{{.Dir}}{{end}}{{else}}Go\t{{.Root}}{{end}}"
	licences := must(notices(runGo("list", "-deps", "-f", moduleAndDir, ".")))
	return name + suffix, pack(contents(name, os.DirFS("."), built, licences))
}

// contents returns a folder with the program, the manual and the licences.
func contents(folder string, checkout fs.FS, program string, licences []byte) fs.FS {
	files := fstest.MapFS{}
	add := func(name string, mode fs.FileMode, data []byte) {
		files[path.Join(folder, name)] = &fstest.MapFile{Data: data, Mode: mode, ModTime: modTime}
	}
	add(".", fs.ModeDir|0o755, nil)
	add(filepath.Base(program), 0o755, must(os.ReadFile(program)))
	add("THIRD-PARTY.txt", 0o644, licences)
	for _, top := range []string{"README.md", "CHANGELOG.md", "CONTRIBUTING.md", "LICENSE", "docs"} {
		check(fs.WalkDir(checkout, top, func(name string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() {
				add(name, fs.ModeDir|0o755, nil)
			} else if err == nil {
				add(name, 0o644, must(fs.ReadFile(checkout, name)))
			}
			return err
		}))
	}
	return files
}

var noticeName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice)([.-].*)?$`)

// notices joins the licences of the code that is linked in, as their terms ask. Each line of modules is a name, a tab
// and a folder.
func notices(modules string) (text []byte, err error) {
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(modules))) {
		module, dir, _ := strings.Cut(strings.TrimSpace(line), "\t")
		before := len(text)
		for _, entry := range must(os.ReadDir(dir)) {
			if name := entry.Name(); !entry.IsDir() && noticeName.MatchString(name) {
				licence := must(os.ReadFile(filepath.Join(dir, name)))
				text = fmt.Appendf(text, "==== %s: %s\n\n%s\n", module, name, licence)
			}
		}
		if len(text) == before {
			return nil, fmt.Errorf("%s has no licence in %s", module, dir)
		}
	}
	return text, nil
}

func packTar(files fs.FS) []byte {
	var out bytes.Buffer
	packed := gzip.NewWriter(&out)
	w := tar.NewWriter(packed)
	check(errors.Join(w.AddFS(files), w.Close(), packed.Close()))
	return out.Bytes()
}

func packZip(files fs.FS) []byte {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	check(errors.Join(w.AddFS(files), w.Close()))
	return out.Bytes()
}
