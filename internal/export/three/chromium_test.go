package three

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image"
	"image/png"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"kiln/internal/base/testtool"
	"kiln/internal/project/demo"
	"kiln/internal/render"
)

func TestInChromium(t *testing.T) {
	b := newBrowser(t)
	t.Run("demo", func(t *testing.T) { demoMatchesRender(t, b) })
	t.Run("any strength", func(t *testing.T) { anyStrength(t, b) })
	garden := sync.OnceValue(func() string { return bakeGarden(t) })
	t.Run("scenarios", func(t *testing.T) { scenariosMatchRender(t, b, garden()) })
	t.Run("viewer", func(t *testing.T) { inTheViewer(t, b) })
	yard := sync.OnceValue(func() string { return bakeYard(t) })
	t.Run("game", func(t *testing.T) { inAGame(t, b, yard(), garden()) })
	t.Run("fly-through", func(t *testing.T) { flyThrough(t, b, yard()) })
}

// strengths are those of skies that halves cannot hold.
var strengths = map[string]float64{"glare": 1 << 24, "gloom": 1.0 / (1 << 24)}

// anyStrength expects the exposure to make up for a sky's strength exactly, in kiln render and in the fly-through.
// Automatic exposure leaves a bake that is as good as black alone, so that one is exposed by hand.
func anyStrength(t *testing.T, b *browser) {
	want, plain := rendered(t, bakeSlab(t, 1), "Low")
	for name, gain := range strengths {
		dir := bakeSlab(t, gain)
		byHand := 0.0
		if gain < 1 {
			byHand = plain - math.Log2(gain)
		}
		got, stops := rendered(t, dir, "Low", fmt.Sprint("--exposure=", byHand))
		stops += byHand
		if off := testtool.MeanError(got, want); !(off < 0.002) || stops != plain-math.Log2(gain) {
			t.Errorf("%s: kiln render is off by %v, at %v stops", name, off, stops-plain)
		}
		b.do(t, "open", fmt.Sprintf("%s?stops=%g", view(t, dir), stops))
		testtool.Matches(t, name, b.picture(t), want)
		b.quiet(t)
	}
	b.do(t, "open", "about:blank")
}

// rendered returns the picture of kiln render from a camera, and the exposure that it chose.
func rendered(t *testing.T, dir, camera string, flags ...string) (image.Image, float64) {
	file := filepath.Join(t.TempDir(), "render.png")
	testtool.Run(t, testtool.Kiln(t),
		append([]string{"render", dir, "--camera", camera, "--size", "320x180", "--pixel-lights", "8", "-o", file}, flags...)...)
	viewer := render.NewViewer(filepath.Join(dir, "baked"), 0)
	cameras := viewer.Cameras()
	from := cameras[slices.IndexFunc(cameras, func(c render.Camera) bool { return c.Name == camera })]
	must(viewer.Draw(t.Context(), render.View{Film: render.Film{Width: 32, Height: 18, Supersample: 1}, Camera: from}))
	return must(png.Decode(bytes.NewReader(must(os.ReadFile(file))))), viewer.Stops()
}

func demoMatchesRender(t *testing.T, b *browser) {
	dir := t.TempDir()
	check(demo.Write(dir))
	testtool.Run(t, testtool.Kiln(t), "bake", dir, "--set", "trace.samples=4", "--set", "trace.bounces=1", "--set", "lightmap.texels_per_meter=2",
		"--set", "probes.spacing=0", "--set", "reflections.size=8")
	want, stops := rendered(t, dir, "Hero")
	b.do(t, "open", fmt.Sprintf("%s?stops=%g", view(t, dir), stops))
	testtool.Matches(t, "Hero", b.picture(t), want)
	want, indoors := rendered(t, dir, "Tavern")
	b.set(t, map[string]any{"camera": "Tavern", "exposure": indoors - stops})
	testtool.Matches(t, "Tavern", b.picture(t), want)
	b.quiet(t)

	var pinned struct{ Integrity map[string]string }
	check(json.Unmarshal([]byte(pinnedMap), &pinned))
	for _, path := range ask[[]string](t, b, "requests") {
		if file, ok := strings.CutPrefix(path, "/three/"); ok && pinned.Integrity[pinnedFolder()+file] == "" {
			t.Errorf("pinned.json has no hash for %s", file)
		}
	}
	b.do(t, "open", "about:blank")
}

// scenariosMatchRender leaves the exposure to the page, which must choose what kiln render does.
func scenariosMatchRender(t *testing.T, b *browser, garden string) {
	const night = "<i>night</i>"
	b.do(t, "open", view(t, garden, "--scenario", night))
	b.await(t, "status", "At")
	b.set(t, map[string]any{"fade": 0.25})
	want, _ := rendered(t, garden, "Gate", "--scenario", night, "--fade-to", "day", "--fade", "0.25")
	testtool.Matches(t, "dusk", b.picture(t), want)
	b.quiet(t)
	b.do(t, "open", "about:blank")
}

func inAGame(t *testing.T, b *browser, yard, garden string) {
	kiln := testtool.Kiln(t)
	testtool.Run(t, kiln, "export", "three-package", "--out", filepath.Join(yard, "kiln-three"))
	check(os.Mkdir(filepath.Join(yard, "unity"), 0o777))
	check(os.WriteFile(filepath.Join(yard, "unity", "manifest.json"), []byte(`{"version": 1, "target": "unity"}`), 0o666))
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata")))
	mux.Handle("/yard/{file...}", filesIn(yard))
	mux.Handle("/three/{file...}", filesIn(testtool.NodeModule(t, "three")))
	server := httptest.NewServer(mux)
	defer server.Close()
	// A viewer that was left open goes on asking a server that has stopped.
	b.do(t, "open", "about:blank")
	b.do(t, "complaints")
	b.do(t, "open", server.URL+"/game.html")
	call := func(t *testing.T, name string, argument any) {
		if result := ask[any](t, b, "run", fmt.Sprintf(`import("/game.js").then(tests => tests.%s(%s))`, name, must(json.Marshal(argument)))); result != nil {
			t.Log(result)
		}
		b.quiet(t)
	}

	for _, name := range []string{"sharing", "copiesLamps", "streaming", "groups", "movingObjects", "normalMaps", "reflections"} {
		t.Run(name, func(t *testing.T) { call(t, name, nil) })
	}
	t.Run("leaks", func(t *testing.T) { call(t, "leaks", 1000) })
	t.Run("probes", func(t *testing.T) {
		points, random := [][3]float64{{13.3, 1, 2.2}, {12.3, 0.8, 6.2}, {3, 1, 0.1}, {-5, 9, 3}}, rand.New(rand.NewPCG(1, 2))
		for range 12 {
			points = append(points, [3]float64{16 * random.Float64(), 3 * random.Float64(), 8 * random.Float64()})
		}
		var cases []json.RawMessage
		for _, p := range points {
			cases = append(cases, testtool.Run(t, kiln, "probe", fmt.Sprint(p[0]), fmt.Sprint(p[1]), fmt.Sprint(p[2]), yard, "--json",
				"--ambient", "0.01,0.02,0.03", "--directional=-1,-2,0:0.1,0,0.2", "--point", "5,3,1:0,2,1:9"))
		}
		call(t, "probes", cases)
	})
	t.Run("harmonics", func(t *testing.T) {
		testtool.Run(t, kiln, "export", "gltf", bakeSlope(t), "--to", filepath.Join(yard, "slope"))
		call(t, "harmonics", "slope")
	})
	t.Run("scenarios", func(t *testing.T) {
		testtool.Run(t, kiln, "export", "gltf", garden, "--to", filepath.Join(yard, "garden"))
		call(t, "scenarios", "garden")
	})
	t.Run("backs", func(t *testing.T) {
		testtool.Run(t, kiln, "export", "gltf", bakeSheet(t), "--to", filepath.Join(yard, "sheet"))
		call(t, "backs", "sheet")
	})
	for name, gain := range strengths {
		t.Run(name, func(t *testing.T) {
			testtool.Run(t, kiln, "export", "gltf", bakeSlab(t, gain), "--to", filepath.Join(yard, name))
			call(t, "underSky", map[string]any{"folder": name, "sky": []float64{gain, 2 * gain, 3 * gain}})
		})
	}
	for _, name := range []string{"exr", "rgbm", "dldr", "bc6h.ktx2", "bc6h.dds", "astc-rgbm"} {
		t.Run(name, func(t *testing.T) {
			encoding, container, _ := strings.Cut(name, ".")
			args := []string{"export", "gltf", yard, "--to", filepath.Join(yard, name), "--set", "export.encoding=" + encoding}
			args = append(args, "--set", "export.seam=0") // blocks reopen them
			if container != "" {
				args = append(args, "--set", "export.container="+container)
			}
			if strings.HasPrefix(name, "astc") {
				testtool.Program(t, "astcenc")
			}
			testtool.Run(t, kiln, args...)
			call(t, "exported", name)
		})
	}
}

// viewWithoutLibrary serves the page that fetches three.js and checks its hashes, with a local server in the public one's place.
func viewWithoutLibrary(t *testing.T, dir string) string {
	mux := http.NewServeMux()
	files := filesIn(testtool.NodeModule(t, "three"))
	mux.HandleFunc("/{file...}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Access-Control-Allow-Origin", "*")
		files(w, r)
	})
	library, public := httptest.NewServer(mux), pinnedMap
	pinnedMap = strings.ReplaceAll(public, pinnedFolder(), library.URL+"/")
	site := httptest.NewServer(Site{Baked: filepath.Join(dir, "baked")}.Handler())
	t.Cleanup(func() {
		site.Close()
		library.Close()
		pinnedMap = public
	})
	return site.URL + "/"
}

func flyThrough(t *testing.T, b *browser, yard string) {
	const camera = "<b>Above</b>"
	address := viewWithoutLibrary(t, yard)
	want, stops := rendered(t, yard, camera)
	b.do(t, "open", fmt.Sprintf("%s?camera=%s&stops=%g", address, url.QueryEscape(camera), stops))
	last := b.picture(t)
	testtool.Matches(t, "shadowmask", last, want)
	if listed := b.text(t, "camera"); listed != camera {
		t.Errorf("the camera is listed as %q", listed)
	}

	// Each rebake must change the picture of the page that is open.
	exposed := stops
	rebake := func(name string, args ...string) {
		b.do(t, "requests")
		testtool.Run(t, testtool.Kiln(t), append([]string{"bake", yard}, args...)...)
		want, now := rendered(t, yard, camera)
		if now != exposed {
			b.set(t, map[string]any{"exposure": now - stops})
			exposed = now
		}
		b.do(t, "until", `document.getElementById("status").textContent.includes("Reloaded") && !document.getElementById("problems").textContent`)
		got := b.picture(t)
		for tries := 0; tries < 50 && testtool.MeanError(got, want) > min(0.03, testtool.MeanError(last, want)/2); tries++ {
			got = b.picture(t)
		}
		testtool.Matches(t, name, got, want)
		last = got
	}
	settings := filepath.Join(yard, "kiln.toml")
	check(os.WriteFile(settings, bytes.Replace(must(os.ReadFile(settings)), []byte("[1, 0.6, 0.2]"), []byte("[0.2, 1, 3]"), 1), 0o666))
	rebake("blue")
	if fetched := strings.Join(ask[[]string](t, b, "requests"), " "); !strings.Contains(fetched, "0_0/") || strings.Contains(fetched, "prefab.") || strings.Contains(fetched, ".js ") {
		t.Errorf("after a lamp in the world changed, the page fetched %s", fetched)
	}
	rebake("indirect", "--set", "mixed.mode=indirect")
	rebake("subtractive", "--set", "mixed.mode=subtractive")
	rebake("distance", "--set", "maps.shadowmask=distance")
	b.do(t, "complaints") // a file may have gone while it was being fetched

	b.do(t, "drag", 290, 100, 310, 100)
	if testtool.MeanError(b.picture(t), last) < 0.05 {
		t.Error("dragging does not turn the camera")
	}
	b.do(t, "press", "KeyE")
	b.do(t, "until", `/^At 9.0,(7|8|9|\d\d)\.\d,13.0/.test(document.getElementById("status").textContent)`)
	b.do(t, "lift", "KeyE")
	b.quiet(t)
}
