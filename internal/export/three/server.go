package three

import (
	"bytes"
	"encoding/json"
	"html/template"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	sources "kiln/engines/three"
	"kiln/internal/render"
	"kiln/scene"
)

// Site is the fly-through of one output folder.
type Site struct {
	Title   string
	Baked   string
	Library string // the folder of three.js, or "" to have the browser fetch it

	// Live returns the live folder of a watch that is running, or "". It is shown in place of Baked, and Focus
	// then moves that watch's focus. Both may be nil.
	Live  func() string
	Focus func(at mgl64.Vec3) error
}

// Handler serves the site to requests that name the loopback as their host. Any other name may be
// that of a web page which has pointed its DNS at this machine.
func (s Site) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.page)
	mux.HandleFunc("GET /src/", module)
	mux.HandleFunc("GET /viewer/", module)
	mux.HandleFunc("GET /stops", s.stops)
	mux.HandleFunc("GET /state", s.state)
	mux.HandleFunc("POST /focus", s.focus)
	mux.HandleFunc("GET /baked/{file...}", func(w http.ResponseWriter, r *http.Request) { filesIn(s.shown())(w, r) })
	if s.Library != "" {
		mux.Handle("GET /three/{file...}", filesIn(s.Library))
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		host := strings.ToLower((&url.URL{Host: r.Host}).Hostname())
		if host != "127.0.0.1" && host != "localhost" && host != "::1" {
			http.Error(w, "kiln view answers only to 127.0.0.1 and localhost", http.StatusForbidden)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
		w.Header().Set("X-Content-Type-Options", "nosniff")
		mux.ServeHTTP(w, r)
	})
}

func (s Site) page(w http.ResponseWriter, _ *http.Request) {
	imports := localMap
	if s.Library == "" {
		imports = pinnedMap
	}
	page := template.Must(template.ParseFS(sources.Files, "viewer/index.html"))
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	// This fails only if the browser has gone.
	_ = page.Execute(w, map[string]any{"Title": s.Title, "ImportMap": template.HTML(imports)})
}

func module(w http.ResponseWriter, r *http.Request) {
	code, err := sources.Files.ReadFile("js" + r.URL.Path)
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "text/javascript")
	_, _ = w.Write(code) // it fails only if the browser has gone
}

// filesIn serves the files below a folder, and follows no link out of it. None is served as a page.
func filesIn(dir string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		file, err := os.OpenInRoot(dir, r.PathValue("file"))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		defer func() { _ = file.Close() }() // it was only read
		data, err := io.ReadAll(file)
		if err != nil {
			http.NotFound(w, r)
			return
		}
		// By this tag the page keeps what it has, even when the live folder takes the bake's place.
		w.Header().Set("ETag", `"`+scene.HashOf(data).String()+`"`)
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("Content-Type", "application/octet-stream")
		if filepath.Ext(file.Name()) == ".js" {
			w.Header().Set("Content-Type", "text/javascript")
		}
		http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(data))
	}
}

// stops answers with the exposure that suits one scenario by itself, from the chunks that can be read in a moment.
func (s Site) stops(w http.ResponseWriter, r *http.Request) {
	viewer := render.NewScenarioViewer(s.shown(), r.FormValue("scenario"), time.Second)
	view := render.View{Film: render.Film{Width: 32, Height: 18, Supersample: 1}}
	if cameras := viewer.Cameras(); len(cameras) > 0 {
		view.Camera = cameras[0]
	} else {
		view.Camera = view.Camera.Framing(viewer.Bounds(), view.Aspect())
	}
	_, _ = viewer.Draw(r.Context(), view) // the page will tell of any damage
	_ = json.NewEncoder(w).Encode(viewer.Stops())
}
