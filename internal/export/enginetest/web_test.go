package enginetest

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"kiln/internal/base/testtool"
)

var guideLines = regexp.MustCompile("(?s)\n## (\\S+)\n[^`#]*```js\n(.*?)```")

// The page runs the guide's lines for each engine in turn, and posts each picture, or else what went wrong.
func TestTheGuideLightsPlainGLB(t *testing.T) {
	browser, flags := testtool.Chromium(t)
	mux := http.NewServeMux()
	for _, name := range []string{"three", "babylonjs", "babylonjs-loaders", "playcanvas"} {
		mux.Handle("/"+name+"/", http.FileServer(http.Dir(filepath.Dir(testtool.NodeModule(t, name)))))
	}
	dir := bakeCourt(t, "")
	testtool.Run(t, testtool.Kiln(t), "export", "glb", dir)
	exported := filepath.Join(dir, "export", "glb")
	testtool.ValidateGLTF(t, append(must(filepath.Glob(exported+"/chunks/*/mesh.glb")), exported+"/world.glb")...)

	page := string(must(os.ReadFile("testdata/web.html")))
	for _, found := range guideLines.FindAllStringSubmatch(string(must(os.ReadFile("../../../docs/guide/gltf.md"))), -1) {
		page = strings.Replace(page, "// The guide's lines for "+found[1]+"\n", found[2], 1)
	}
	posts := make(chan [2]string, 16)
	mux.Handle("/", http.FileServer(http.Dir(exported)))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) { must(io.WriteString(w, page)) })
	mux.HandleFunc("/post", func(_ http.ResponseWriter, r *http.Request) {
		posts <- [2]string{r.URL.RawQuery, string(must(io.ReadAll(r.Body)))}
	})
	server := httptest.NewServer(mux)
	defer server.Close()
	profile := must(os.MkdirTemp("", "chromium"))
	cmd := exec.Command(browser, append(flags, "--user-data-dir="+profile, "--remote-debugging-port=0",
		"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", server.URL)...)
	check(cmd.Start())
	defer func() { _, _, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait(), os.RemoveAll(profile) }()

	want := rendered(t, dir, "Above")
	for range 3 {
		post := <-posts
		if post[0] == "error" {
			t.Fatal(post[1])
		}
		testtool.Matches(t, post[0], decoded([]byte(post[1])), want)
	}
}
