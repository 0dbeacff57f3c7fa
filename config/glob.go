package config

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/unicode/norm"
)

// Includes reports whether a scene file passes [scene] include and exclude. Its path is from the
// project's folder, with forward slashes.
func (c *Config) Includes(rel string) bool {
	matches := func(glob string) bool { return matchFile(glob, rel) }
	return (len(c.Scene.Include) == 0 || slices.ContainsFunc(c.Scene.Include, matches)) &&
		!slices.ContainsFunc(c.Scene.Exclude, matches)
}

func fileGlob(v any) (string, error) {
	glob, err := filled(v)
	if err != nil {
		return "", err
	}
	if strings.Contains(glob, `\`) || strings.ContainsFunc(glob, unicode.IsControl) {
		return "", fmt.Errorf(`has a backslash, in %s; write forward slashes, as in "levels/*.glb"`, show(glob))
	}
	if strings.HasSuffix(glob, "/") || glob == "." {
		glob += "/**"
	}
	glob = path.Clean(glob)
	if path.IsAbs(glob) || strings.HasPrefix(glob+"/", "../") || strings.Index(glob, ":/") == 1 {
		return "", mustBe(`a path from the project's folder and inside it, such as "levels/*.glb"`, v)
	}
	return nameGlob(glob)
}

// maxChoices bounds the work of one match, which doubles with each {a,b}.
const maxChoices = 8

func nameGlob(v any) (string, error) {
	glob, err := filled(v)
	switch {
	case err != nil:
		return "", err
	case !doublestar.ValidatePattern(glob):
		return "", mustBe("a glob with every [ and { closed", v)
	case strings.Count(glob, "{") > maxChoices:
		return "", mustBe(fmt.Sprintf("a glob with at most %d groups in braces", maxChoices), v)
	}
	return glob, nil
}

// composed joins accents to their letters. macOS may store them apart, and the two look the same.
func composed(name string) string { return norm.NFC.String(name) }

// matchFile also takes a folder's plain path to mean all that is in it.
func matchFile(glob, file string) bool {
	glob, file = composed(glob), composed(file)
	if rest, ok := strings.CutPrefix(file, glob); ok && (rest == "" || rest[0] == '/') {
		return true
	}
	return mayMatch(glob, file) && doublestar.MatchUnvalidated(glob, file)
}

// matchName treats a slash as any other letter. A name always matches itself, brackets and all.
func matchName(glob, name string) bool {
	const slash = "\x00"
	glob, name = composed(glob), composed(name)
	return glob == name || mayMatch(glob, name) &&
		doublestar.MatchUnvalidated(strings.ReplaceAll(glob, "/", slash), strings.ReplaceAll(name, "/", slash))
}

// mayMatch quickly rules out most strings by the plain letters that a glob starts with.
func mayMatch(glob, s string) bool {
	for i := range len(glob) {
		switch c := glob[i]; {
		case c == '*' || c == '?' || c == '[' || c == '{' || c == '\\' || c == '/':
			return true
		case i == len(s) || s[i] != c:
			return false
		}
	}
	return len(s) == len(glob)
}
