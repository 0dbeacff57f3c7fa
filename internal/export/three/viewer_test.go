package three

import (
	"fmt"
	"image"
	"image/color"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/gltf"
	"kiln/internal/base/testtool"
	"kiln/scene"
)

// These are pixels of the porch, from its camera.
var (
	skyPixel, signPixel  = image.Pt(160, 5), image.Pt(160, 45)
	westPixel, eastPixel = image.Pt(95, 120), image.Pt(225, 120)
)

func newPorch(t *testing.T) string {
	glowing := scene.DefaultMaterial()
	glowing.BaseColor.RGB, glowing.Emission = scene.RGB{}, scene.Grey(0.3)
	forward := scene.Vec3{Y: -0.5, Z: -1}.Unit()
	s := &scene.Scene{
		Objects: []scene.Object{
			box("Floor", mgl64.Vec3{8, -0.1, 4}, mgl64.Vec3{8, 0.2, 6}, scene.DefaultMaterial()),
			box("Sign", mgl64.Vec3{8, 1, 1}, mgl64.Vec3{1, 1, 0.2}, glowing),
		},
		Cameras: []scene.Camera{{
			Name: "Door", Position: mgl64.Vec3{8, 3, 9}, FieldOfView: 1,
			Forward: forward, Up: scene.Vec3{X: 1}.Cross(forward),
		}},
	}
	dir := t.TempDir()
	put(string(must(gltf.Encode(s, nil))), dir, "porch.glb")
	return dir
}

// lightPorch puts the lamp at an x, with more keys. Edits are pairs of old and new text.
func lightPorch(dir string, x float64, more string, edits ...string) {
	put(fmt.Sprintf(strings.NewReplacer(edits...).Replace(`trace = {samples = 4, bounces = 0}
# lightmap = {texels_per_meter = 32}
probes = {spacing = 4}
reflections = {size = 8}
sky = {color = [0.05, 0.05, 0.05]}
light = [{type = "point", position = [%g, 1, 5], intensity = 3%s}]
`), x, more), dir, "kiln.toml")
}

func grey(picture image.Image, at image.Point) int {
	return int(color.GrayModel.Convert(picture.At(at.X, at.Y)).(color.Gray).Y)
}

// before returns the end of an address, by which a script runs before the page's own.
func before(script string) string { return "#" + url.PathEscape(script) }

func inTheViewer(t *testing.T, b *browser) {
	dir, kiln := newPorch(t), testtool.Kiln(t)
	lightPorch(dir, 6, `, group = "lamps"`)
	testtool.Run(t, kiln, "bake", dir)
	var stalling atomic.Value // the end of a path
	stalling.Store("nothing")
	site := Site{Baked: filepath.Join(dir, "baked"), Library: testtool.NodeModule(t, "three")}.Handler()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !strings.HasSuffix(r.URL.Path, stalling.Load().(string)) {
			site.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "text/javascript")
		_ = http.NewResponseController(w).Flush()
		<-r.Context().Done()
	}))
	defer server.Close()
	defer b.do(t, "open", "about:blank")
	defer b.do(t, "complaints")
	const noWebGL = "HTMLCanvasElement.prototype.getContext = () => null"

	t.Run("no WebGL", func(t *testing.T) {
		b.do(t, "open", server.URL+"/?stops=1"+before(noWebGL))
		b.await(t, "problems", "no WebGL 2")
		if status := b.text(t, "status"); status != "" {
			t.Errorf("the status is %q", status)
		}
	})
	t.Run("stalls", func(t *testing.T) {
		hurry := before(`const later = setTimeout;
			setTimeout = (f, ms) => later(f, ms > 9000 && !window.patient ? 1500 : ms)`)
		stalling.Store("three.core.js")
		b.do(t, "run", fmt.Sprintf("void setTimeout(() => location = %q)", server.URL+"/?stops=2"+hurry))
		b.await(t, "problems", "download of three.js has stalled")
		stalling.Store("mesh.glb")
		b.do(t, "open", server.URL+"/?stops=0"+hurry)
		b.await(t, "problems", "mesh.glb: the download has stalled")
		b.do(t, "run", "window.patient = true")
		stalling.Store("nothing")
		b.do(t, "until", `!document.getElementById("problems").textContent`)
		b.do(t, "until", `performance.getEntriesByType("resource").some((r) => r.name.endsWith("glb") && r.decodedBodySize)`)
		if got := grey(b.picture(t), westPixel); got < 100 {
			t.Errorf("after the stall, the floor shows %d", got)
		}
	})
	t.Run("a wrong address", func(t *testing.T) {
		b.do(t, "open", server.URL+"/?camera=Dor&stops=bright")
		b.await(t, "status", "At 8.0,3.0,9.0")
		problems := b.text(t, "problems")
		if !strings.Contains(problems, `no camera "Dor". The bake has Door`) || !strings.Contains(problems, `not "bright"`) {
			t.Errorf("the page says %q", problems)
		}
	})

	// A browser has six connections to a server. With five taken, a page that kept one open could load nothing.
	b.do(t, "open", server.URL+"/?stops=0"+before("window.held = [1, 2, 3, 4, 5].map((i) => fetch(i + '/nothing'))"))
	lit := b.picture(t)
	t.Run("arrows and cameras", func(t *testing.T) {
		value := func(id string) string {
			return ask[string](t, b, "run", fmt.Sprintf("document.getElementById(%q).value", id))
		}
		b.do(t, "click", "#radius")
		radius := value("radius")
		b.do(t, "press", "ArrowRight")
		b.do(t, "until", `document.getElementById("camera").selectedIndex < 0`)
		b.do(t, "lift", "ArrowRight")
		if value("radius") != radius || strings.HasPrefix(b.text(t, "status"), "At 7") {
			t.Errorf("the arrow took the radius from %s to %s. %s", radius, value("radius"), b.text(t, "status"))
		}
		b.set(t, map[string]any{"camera": "Door"})
		b.await(t, "status", "At 8.0,3.0,9.0")
		for _, key := range []string{"Tab", "ArrowLeft"} {
			b.do(t, "press", key)
			b.do(t, "lift", key)
		}
		if got := ask[string](t, b, "run", "document.activeElement.value"); got != "0.95" || value("camera") != "Door" {
			t.Errorf("by the keyboard, a slider goes to %s, and the camera is %q", got, value("camera"))
		}
	})
	t.Run("groups", func(t *testing.T) {
		b.do(t, "run", `document.querySelector("#groups input").id = "base"`)
		b.set(t, map[string]any{"base": 0})
		dimmed := b.picture(t)
		for name, at := range map[string]image.Point{"sky": skyPixel, "sign": signPixel} {
			if grey(lit, at) < 30 || grey(dimmed, at) > 0 {
				t.Errorf("the %s goes from %d to %d", name, grey(lit, at), grey(dimmed, at))
			}
		}
		lightPorch(dir, 6, "")
		testtool.Run(t, kiln, "bake", dir)
		b.do(t, "until", `!document.querySelector("#groups input")`)
		b.await(t, "status", "Reloaded")
		if off := testtool.MeanError(b.picture(t), lit); off > 0.01 {
			t.Errorf("without groups, the picture is off by %v", off)
		}
	})
	t.Run("live light", func(t *testing.T) { liveLight(t, b, dir) })
}

// liveLight moves the porch's lamp from the west to the east, under settings that the final bake is far from done with.
func liveLight(t *testing.T, b *browser, dir string) {
	lightPorch(dir, 6, "")
	watch, stop := start(t, "watch", dir, "--json", "--threads=1")
	until(t, watch, "idle")
	b.do(t, "open", view(t, dir)+"?stops=0")
	b.await(t, "status", "The light is live")
	was, stamp := b.picture(t), filepath.Join(dir, "baked", "chunks", "0_0", "bake.json")
	final := revision(stamp)

	lightPorch(dir, 10, "", "samples = 4", "samples = 65536", "# lightmap", "lightmap")
	// The light comes in steps, outward from the focus.
	now, patience := was, time.Now().Add(2*time.Minute)
	for (grey(now, westPixel) > 100 || grey(now, eastPixel) < 100) && time.Now().Before(patience) {
		now = b.picture(t)
	}
	for _, pair := range [][2]image.Point{{westPixel, eastPixel}, {eastPixel, westPixel}} {
		if got, want := grey(now, pair[0]), grey(was, pair[1]); got < want-8 || got > want+8 {
			t.Errorf("%v shows %d, and its mirror image showed %d", pair[0], got, want)
		}
	}
	if grey(now, eastPixel) < 2*grey(now, westPixel) || revision(stamp) != final {
		t.Errorf("west is %d and east %d, or baked/ has changed", grey(now, westPixel), grey(now, eastPixel))
	}
	if focus := string(must(os.ReadFile(filepath.Join(dir, ".kiln", "focus")))); focus != "8,3,9\n" {
		t.Errorf("the focus is %q", focus)
	}

	stop()
	b.do(t, "until", `!document.getElementById("status").textContent.includes("live")`)
}
