package three

import (
	"crypto/sha512"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/atomicfile"
	"kiln/internal/base/testtool"
)

func get(site Site, host, path string) *httptest.ResponseRecorder {
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, path, nil)
	r.Host = host
	site.Handler().ServeHTTP(w, r)
	return w
}

func put(text string, path ...string) { check(atomicfile.Write(filepath.Join(path...), []byte(text))) }

func pinnedFolder() string {
	var pinned struct{ Imports map[string]string }
	check(json.Unmarshal([]byte(pinnedMap), &pinned))
	return strings.TrimSuffix(pinned.Imports["three/addons/"], "examples/jsm/")
}

func TestOnlyTheLoopbackIsAnswered(t *testing.T) {
	for host, want := range map[string]int{
		"127.0.0.1:8000": 200, "LocalHost:9": 200, "localhost": 200, "[::1]:80": 200,
		"game.example:8000": 403, "localhost.example": 403, "127.0.0.1.example:80": 403, "": 403,
	} {
		if got := get(Site{}, host, "/").Code; got != want {
			t.Errorf("host %q gets %d, want %d", host, got, want)
		}
	}
}

func TestOnlyTheBakeIsServed(t *testing.T) {
	dir := t.TempDir()
	put("private", dir, "kiln.toml")
	put("<script>", dir, "baked", "chunks", "a #1", "page.html")
	_ = os.Symlink(filepath.Join(dir, "kiln.toml"), filepath.Join(dir, "baked", "link")) // Windows may not allow one
	site := Site{Baked: filepath.Join(dir, "baked")}
	if w := get(site, "localhost", "/baked/chunks/a%20%231/page.html"); w.Body.String() != "<script>" || strings.Contains(w.Header().Get("Content-Type"), "html") {
		t.Errorf("a baked file comes as %v %q", w.Header(), w.Body)
	}
	for _, path := range []string{"/baked/../kiln.toml", "/baked/..%2fkiln.toml", "/baked/link", "/baked/chunks/", "/kiln.toml", "/three/site_test.go", "/src/none.js"} {
		if w := get(site, "localhost", path); w.Code == http.StatusOK {
			t.Errorf("%s is served: %.80q", path, w.Body)
		}
	}
}

func TestOnlyThePageMovesTheFocus(t *testing.T) {
	live := t.TempDir()
	put("{}", live, "manifest.json")
	for _, c := range []struct {
		host, origin, body string
		want               int
	}{
		{"localhost:80", "http://localhost:80", "[1, -2.5, 3e3]", 200},
		{"localhost:80", "http://localhost:81", "[1, 2, 3]", 403},
		{"localhost:80", "null", "[1, 2, 3]", 403},
		{"localhost:80", "", "[1, 2, 3]", 403},
		{"game.example", "http://game.example", "[1, 2, 3]", 403},
		{"localhost:80", "http://localhost:80", "[1, 2]", 400},
		{"localhost:80", "http://localhost:80", "[1, 2, 1e999]", 400},
		{"localhost:80", "http://localhost:80", "[1, 2, 3" + strings.Repeat(" ", 1000) + "]", 400},
	} {
		var got mgl64.Vec3
		site := Site{Live: func() string { return live }, Focus: func(at mgl64.Vec3) error { got = at; return nil }}
		w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/focus", strings.NewReader(c.body))
		r.Host = c.host
		r.Header.Set("Origin", c.origin)
		site.Handler().ServeHTTP(w, r)
		if want := map[int]mgl64.Vec3{200: {1, -2.5, 3000}}[c.want]; w.Code != c.want || got != want {
			t.Errorf("%.40v gets %d, and the focus is %v", c, w.Code, got)
		}
	}
}

func TestThePageNamesItsLibrary(t *testing.T) {
	page := get(Site{Title: "<i>town"}, "localhost", "/").Body.String()
	_, imports, _ := strings.Cut(page, `"importmap">`)
	imports, _, _ = strings.Cut(imports, "</script>")
	if !json.Valid([]byte(imports)) || !strings.Contains(imports, fmt.Sprintf("three@0.%d.", Release)) || strings.Contains(page, "<i>") {
		t.Errorf("with no copy of three.js the page is:\n%s", page)
	}
	if page := get(Site{Library: "three"}, "localhost", "/").Body.String(); strings.Contains(page, "https:") {
		t.Errorf("with a copy of three.js the page is:\n%s", page)
	}
}

func TestPinnedHashesAreThoseOfTheTestedRelease(t *testing.T) {
	library := testtool.NodeModule(t, "three")
	if version := readPackage(library).Version; !strings.HasSuffix(pinnedFolder(), "@"+version+"/") {
		t.Fatalf("three.js %s is installed, and %s is pinned", version, pinnedFolder())
	}
	var pinned struct{ Integrity map[string]string }
	check(json.Unmarshal([]byte(pinnedMap), &pinned))
	for address, hash := range pinned.Integrity {
		sum := sha512.Sum384(must(os.ReadFile(filepath.Join(library, strings.TrimPrefix(address, pinnedFolder())))))
		if want := "sha384-" + base64.StdEncoding.EncodeToString(sum[:]); hash != want {
			t.Errorf("%s has the hash %s", address, want)
		}
	}
}

func TestFindingTheLibrary(t *testing.T) {
	game := t.TempDir()
	library := filepath.Join(game, "node_modules", "three")
	for about, want := range map[string]string{
		`{"name": "three", "version": "0.188.1"}`: "<nil>",
		`{"name": "three", "version": "0.200.0"}`: "<nil>",
		`{"name": "three", "version": "0.99.0"}`:  "needs 0.188",
		`{"name": "four", "version": "0.188.0"}`:  "is not three.js",
		`{"name": `:                               "is not three.js",
	} {
		put(about, library, "package.json")
		if got := fmt.Sprint(CheckLibrary(library)); !strings.Contains(got, want) {
			t.Errorf("%s gives %s", about, got)
		}
		if found := FindLibrary(filepath.Join(game, "art", "levels")); (found == library) != strings.Contains(about, "three") {
			t.Errorf("with %s, found %q", about, found)
		}
	}
}

func TestThePackageReplacesOnlyItself(t *testing.T) {
	dir := t.TempDir()
	check(WritePackage(dir))
	check(WritePackage(dir))
	const theirs = `{"name": "my-game"}`
	put(theirs, dir, "package.json")
	if err := WritePackage(dir); err == nil || string(must(os.ReadFile(filepath.Join(dir, "package.json")))) != theirs {
		t.Errorf("writing into a game's folder gives %v", err)
	}
}
