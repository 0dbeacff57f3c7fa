package main

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fenced      = regexp.MustCompile("(?ms)^```.*?^```")
	link        = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading     = regexp.MustCompile(`(?m)^#+ (.+)$`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
	sourcePath  = regexp.MustCompile("[` ](?:\\./)?((?:bake|config|docs|engines|formats|internal|scene|tools|tui|\\.ci)/[\\w/.~-]*[\\w~])")
	docsPath    = regexp.MustCompile(`\bdocs/[\w/-]+\.md(#[\w-]+)?`)
)

// resolves reports whether a file exists, with the heading that follows any #.
func resolves(files fs.FS, target string) bool {
	name, anchor, _ := strings.Cut(target, "#")
	text, err := fs.ReadFile(files, name)
	headings := heading.FindAllStringSubmatch(fenced.ReplaceAllString(string(text), ""), -1)
	return err == nil && (anchor == "" || slices.ContainsFunc(headings, func(h []string) bool {
		return anchor == strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")
	}))
}

// eachFile reads the files that have one of some extensions, outside hidden folders.
func eachFile(files fs.FS, extensions string, visit func(name, text string)) {
	check(fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.IsDir() && name != "." && (entry.Name()[0] == '.' || entry.Name() == "node_modules"):
			return fs.SkipDir
		case !entry.IsDir() && slices.Contains(strings.Fields(extensions), path.Ext(name)):
			visit(name, string(must(fs.ReadFile(files, name))))
		}
		return err
	}))
}

// Links are followed in a release archive, which has the manual without the source.
func TestTheManualsLinksAndPathsResolve(t *testing.T) {
	checkout, program := os.DirFS("../.."), filepath.Join(t.TempDir(), "kiln")
	check(os.WriteFile(program, nil, 0o600))
	archive := must(fs.Sub(contents("top", checkout, program, nil), "top"))
	pages, linked := []string{}, map[string]bool{"README.md": true}
	eachFile(archive, ".md", func(name, text string) {
		pages = append(pages, name)
		for _, m := range link.FindAllStringSubmatch(fenced.ReplaceAllString(text, ""), -1) {
			target := path.Join(path.Dir(name), m[1])
			if m[1][0] == '#' {
				target = name + m[1]
			}
			linked[target] = true
			if !strings.Contains(m[1], "://") && !resolves(archive, target) {
				t.Errorf("%s links to %s, which is not in the manual", name, m[1])
			}
		}
		for _, m := range sourcePath.FindAllStringSubmatch(text, -1) {
			if _, err := fs.Stat(checkout, m[1]); err != nil {
				t.Errorf("%s names %s, which does not exist", name, m[1])
			}
		}
	})
	if len(pages) == 0 {
		t.Error("the archive has no manual")
	}
	for _, page := range pages {
		if !linked[page] {
			t.Errorf("nothing links to %s", page)
		}
	}
}

func TestPagesThatTheCodeNamesExist(t *testing.T) {
	checkout, named := os.DirFS("../.."), 0
	eachFile(checkout, ".go .py .ts .cs .glsl .ush .hlsl", func(name, text string) {
		for _, target := range docsPath.FindAllString(text, -1) {
			named++
			if !resolves(checkout, target) {
				t.Errorf("%s names %s, which does not exist", name, target)
			}
		}
	})
	if named == 0 {
		t.Error("no source file was found to name a page")
	}
}
