package three

import (
	"encoding/json"
	"fmt"
	"html/template"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	sources "kiln/engines/three"
	"kiln/internal/render"
	"kiln/watch"
)

// Site is the fly-through of one output folder.
type Site struct {
	Title   string
	Baked   string
	Library string               // the folder of three.js, or "" to have the browser fetch it
	Warn    func(message string) // called on any goroutine
}

// Handler serves the site to requests that name the loopback as their host. Any other name may be
// that of a web page which has pointed its DNS at this machine.
func (s Site) Handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", s.page)
	mux.HandleFunc("GET /src/", module)
	mux.HandleFunc("GET /viewer/", module)
	mux.HandleFunc("GET /stops", s.stops)
	mux.HandleFunc("GET /changes", s.changes)
	mux.Handle("GET /baked/{file...}", filesIn(s.Baked))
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
		if info, err := file.Stat(); err != nil || info.IsDir() {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/octet-stream")
		if filepath.Ext(file.Name()) == ".js" {
			w.Header().Set("Content-Type", "text/javascript")
		}
		http.ServeContent(w, r, "", time.Time{}, file)
	}
}

// stops answers with the exposure that kiln render would choose, from the chunks that can be read in a moment.
func (s Site) stops(w http.ResponseWriter, r *http.Request) {
	viewer := render.NewViewer(s.Baked, time.Second)
	view := render.View{Film: render.Film{Width: 32, Height: 18, Supersample: 1}}
	if cameras := viewer.Cameras(); len(cameras) > 0 {
		view.Camera = cameras[0]
	} else {
		view.Camera = view.Camera.Framing(viewer.Bounds(), view.Aspect())
	}
	_, _ = viewer.Draw(r.Context(), view) // the page will tell of any damage
	_ = json.NewEncoder(w).Encode(viewer.Stops())
}

// changes sends an event for each set of changes to the bake: a list of files, by their paths from the manifest.
func (s Site) changes(w http.ResponseWriter, r *http.Request) {
	dir, err := filepath.Abs(s.Baked)
	var watcher *watch.Watcher
	if err == nil {
		watcher, err = watch.New(dir, watch.Options{Skip: unread})
	}
	if err != nil {
		s.Warn(fmt.Sprintf("cannot watch %s: %v", s.Baked, err))
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	defer watcher.Close()
	w.Header().Set("Content-Type", "text/event-stream")
	for http.NewResponseController(w).Flush() == nil {
		select {
		case <-r.Context().Done():
			return
		case change := <-watcher.Changes():
			if change.Warning != "" {
				s.Warn(change.Warning)
			}
			files := []string{}
			for _, path := range change.Paths {
				files = append(files, filepath.ToSlash(strings.TrimPrefix(path, dir+string(filepath.Separator))))
			}
			list, _ := json.Marshal(files)
			_, _ = fmt.Fprintf(w, "data: %s\n\n", list) // the flush fails too
		}
	}
}

// unread reports whether a file is Kiln's own, or in waiting. Those change without the picture changing.
func unread(path string, isDir bool) bool {
	name := filepath.Base(path)
	return !isDir && (name == "bake.json" || name == "border.bin" || strings.HasPrefix(name, "."))
}
