package build

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/baked"
	"kiln/probe"
	"kiln/scene"
)

const liveFolder = stateDir + "/" + liveDir

// visible returns the files of a folder, without the hidden ones that say whose it is.
func (s *fixture) visible(folder string) map[string]string {
	files := s.files(folder)
	maps.DeleteFunc(files, func(name, _ string) bool { return strings.HasPrefix(path.Base(name), ".") })
	return files
}

func (s *fixture) wantLiveEqual() {
	s.Helper()
	s.wantFiles(s.visible(liveFolder), s.visible("baked"))
}

func (s *fixture) chunkIn(folder, id string) *scene.Chunk {
	s.Helper()
	opened, err := baked.OpenScenario(s.path(folder), s.scenario)
	s.must(err)
	chunk, _, err := opened.Chunk(id)
	s.must(err)
	return chunk
}

// floorLight returns the light on a street's floor, at places an eighth of a chunk apart that no crate can cover.
func (s *fixture) floorLight(folder string, floor int) (light []float64) {
	chunk := s.chunkIn(folder, fmt.Sprint(floor, "_0"))
	r := chunk.Renderers[slices.IndexFunc(chunk.Renderers, func(r scene.Renderer) bool { return r.Name[0] == 'F' })]
	page := chunk.Pages[r.Page]
	for i := range 48 {
		at := scene.Vec2{X: float32(i%8) + 0.5, Y: []float32{0.5, 1.5, 2.5, 5.5, 6.5, 7.5}[i/8]}
		for k, t := range r.Mesh.Triangles {
			a, b, c := r.Mesh.Corners(k)
			ab, ac := scene.Vec2{X: b.X - a.X, Y: b.Z - a.Z}, scene.Vec2{X: c.X - a.X, Y: c.Z - a.Z}
			p := at.Sub(scene.Vec2{X: a.X, Y: a.Z})
			if u, v := p.Cross(ac)/ab.Cross(ac), ab.Cross(p)/ab.Cross(ac); u >= 0 && v >= 0 && u+v <= 1.0001 {
				uv := r.Mesh.Lightmap[t[0]].Scale(1 - u - v).Add(r.Mesh.Lightmap[t[1]].Scale(u)).Add(r.Mesh.Lightmap[t[2]].Scale(v))
				x, y := (uv.X*r.ScaleOffset[0]+r.ScaleOffset[2])*float32(page.Width), (uv.Y*r.ScaleOffset[1]+r.ScaleOffset[3])*float32(page.Height)
				light = append(light, bilinear(page, float64(x), float64(y)))
				break
			}
		}
	}
	return light
}

func bilinear(page *scene.Page, x, y float64) (luminance float64) {
	for row := max(int(y-0.5), 0); row < min(int(y+1.5), page.Height); row++ {
		for column := max(int(x-0.5), 0); column < min(int(x+1.5), page.Width); column++ {
			weight := (1 - math.Abs(float64(column)+0.5-x)) * (1 - math.Abs(float64(row)+0.5-y))
			luminance += weight * float64(page.Pix[row*page.Width+column].Luminance())
		}
	}
	return luminance
}

// withinAHalf reports whether two lights differ by no more than storing one again as a 16-bit float can make them.
func withinAHalf(a, b float64) bool { return math.Abs(a-b) <= a/1024 }

// probeLight returns what the first floor's probes give at some places.
func (s *fixture) probeLight(folder string) (light []float64) {
	probes := s.chunkIn(folder, "0_0").Probes.Probes
	for _, at := range []mgl64.Vec3{{0, 0, 0}, {4, 0, 0}, {8, 0, 0}, {0, 0, 4}, {8, 0, 4}, {4, 0, 8}} {
		p := slices.MinFunc(probes, func(a, b probe.Probe) int { return cmp.Compare(a.Position.Sub(at).Len(), b.Position.Sub(at).Len()) })
		for k := range 4 {
			light = append(light, float64(p.Light[0][k]), float64(p.Light[2][k]))
		}
	}
	return light
}

func gap(a, b []float64) (sum float64) {
	for i := range a {
		sum += math.Abs(a[i] - b[i])
	}
	return sum
}

func finerStreet(lights string) []byte {
	finer := strings.NewReplacer("texels_per_meter = 1", "texels_per_meter = 4", "samples = 4", "samples = 32",
		"page_size = 64", "page_size = 128", "[1, 1, 1]", "[0.1, 0.1, 0.1]")
	return []byte(finer.Replace(quickSettings) + "[probes]\nspacing = 4\n" + lights)
}

func lampAt(x float64, color string) string {
	return fmt.Sprintf("[[light]]\ntype = 'point'\nposition = [%g, 3, 1.5]\nintensity = 20\nrange = 9\ncolor = %s\n", x, color)
}

func sunTowards(x float64) string {
	return fmt.Sprintf("[[light]]\ntype = 'directional'\ndirection = [%g, -0.6, 0.9]\nintensity = 3\n", x)
}

// previewOf makes an edit under a watch that leaves baked/ alone, and returns its events.
func (s *fixture) previewOf(v *runningWatch, edit func()) eventLog {
	s.Helper()
	before := s.files("baked")
	edit()
	events, _ := roundEnding[Stopped](v)
	s.wantFiles(s.files("baked"), before)
	if warnings := eventsOf[Warning](events); warnings != nil {
		s.Errorf("it warns: %v", warnings)
	}
	return events
}

func (s *fixture) watchLiveOnly() *runningWatch {
	s.bake()
	v := s.watch(func(w *Workspace) { w.SetLiveOnly(true) })
	v.idle()
	s.wantLiveEqual()
	return v
}

func TestAPreviewHasMostOfTheChange(t *testing.T) {
	white := lampAt(2, "[1, 1, 1]")
	tower := func(x float64) scene.Object { return crate("Tower", x, 3, 2, 5) }
	wall := slab("Wall", 0, 0, 8, 8) // it stands across the sun's way
	wall.Transform = mgl64.Translate3D(0, 0, 1).Mul4(mgl64.HomogRotate3DX(-math.Pi / 2))
	for name, c := range map[string]struct {
		before, after string
		objects       [2][]scene.Object
	}{
		"a moved lamp":           {before: white, after: lampAt(6, "[1, 1, 1]")},
		"a tinted lamp":          {before: white, after: lampAt(2, "[0.1, 0.3, 1]")},
		"a new lamp":             {after: white},
		"a lamp that is gone":    {before: white},
		"a lamp given a profile": {before: white, after: white + "ies = 'narrow.ies'\n"},
		"a wall made translucent": {sunTowards(0.1), sunTowards(0.1) + "[[material]]\nname = '*'\nobject = 'Wall'\nalbedo = [1, 1, 1]\ntranslucency = 1\n",
			[2][]scene.Object{{wall}, {wall}}},
		"a turned sun":                 {before: sunTowards(1), after: sunTowards(-3)},
		"a moved object":               {sunTowards(0.1), sunTowards(0.1), [2][]scene.Object{{tower(0.5)}, {tower(5.5)}}},
		"a new object":                 {sunTowards(0.1), sunTowards(0.1), [2][]scene.Object{nil, {tower(5.5)}}},
		"an object that leaves a cell": {sunTowards(0.1), sunTowards(0.1), [2][]scene.Object{{tower(5.5)}, {tower(9)}}},
	} {
		t.Run(name, func(t *testing.T) {
			s, street := newStreet(t, 2)
			s.write("kiln.toml", finerStreet(c.before))
			s.write("narrow.ies", []byte("TILT=NONE\n1 -1 1 2 1 1 2 0 0 0 1 1 0\n0 40\n0\n9 0\n"))
			s.save("street.glb", slices.Concat(street, c.objects[0])...)
			v := s.watchLiveOnly()
			was, probesWere := s.floorLight("baked", 0), s.probeLight("baked")
			s.previewOf(v, func() {
				if c.before != c.after {
					s.write("kiln.toml", finerStreet(c.after))
				} else {
					s.save("street.glb", slices.Concat(street, c.objects[1])...)
				}
			})
			shown, probesShown := s.floorLight(liveFolder, 0), s.probeLight(liveFolder)
			places := func(folder string) (all []string) {
				for _, r := range slices.Concat(s.chunkIn(folder, "0_0").Renderers, s.chunkIn(folder, "1_0").Renderers) {
					all = append(all, fmt.Sprint(r.Name, r.Transform.Col(3), r.Page >= 0))
				}
				return slices.Sorted(slices.Values(all))
			}
			placed := places(liveFolder)

			v.SetLiveOnly(false)
			v.idle()
			s.wantLiveEqual()
			final := s.floorLight("baked", 0)
			if left := gap(shown, final) / gap(was, final); !(left < 0.25) {
				t.Errorf("%.0f%% of the change is missing from the floor", 100*left)
			}
			if want := places("baked"); !slices.Equal(placed, want) {
				t.Errorf("the preview has %v, and the bake %v", placed, want)
			}
			// Where objects change, so do the probes' places.
			if final := s.probeLight("baked"); c.before != c.after && !(gap(probesShown, final) < 0.25*gap(probesWere, final)) {
				t.Errorf("the probes are %g from their final light, and were %g", gap(probesShown, final), gap(probesWere, final))
			}
		})
	}
}

func TestAPreviewLeavesOtherLightAloneAndIsUndoneAtOnce(t *testing.T) {
	s, _ := newStreet(t, 4)
	far := lampAt(30, "[1, 1, 1]")
	s.write("kiln.toml", finerStreet(far+lampAt(2, "[1, 1, 1]")))
	v := s.watchLiveOnly()
	events := s.previewOf(v, func() { s.write("kiln.toml", finerStreet(far+lampAt(3, "[1, 1, 1]"))) })
	// The lamp's range ends at x = 12, in the middle of the second floor.
	was, shown := s.floorLight("baked", 1), s.floorLight(liveFolder, 1)
	for i := range was {
		if i%8 == 0 && i < 24 && withinAHalf(was[i], shown[i]) || i%8 == 7 && math.Abs(was[i]-shown[i]) > 1e-7 {
			t.Errorf("place %d went from %g to %g", i, was[i], shown[i])
		}
	}
	for _, e := range eventsOf[Live](events) {
		if slices.Contains(e.Chunks, "3_0") {
			t.Errorf("the far end of the street was rewritten: %v", e)
		}
	}
	if stopped := eventsOf[Stopped](events)[0]; stopped.FirstLight != eventsOf[Live](events)[0].Seconds {
		t.Errorf("the first light is given as %g s", stopped.FirstLight)
	}
	s.write("kiln.toml", finerStreet(far+lampAt(2, "[1, 1, 1]")))
	s.wantTraced(v.idle(), "")
	s.wantLiveEqual()
}

func TestLightShowsAtTheFocusFirst(t *testing.T) {
	s, street := newStreet(t, 24)
	s.settings(sunTowards(1))
	v := s.watchLiveOnly()
	order := func(edit func()) (ids []string) {
		for _, e := range eventsOf[Live](s.previewOf(v, edit)) {
			ids = append(ids, e.Chunks...)
		}
		return ids
	}
	nudge(&street[2*20+1], 1, 0, 0)
	if ids := order(func() { s.save("street.glb", street...) }); !slices.Contains(ids, "20_0") || slices.Contains(ids, "3_0") {
		t.Errorf("with no focus, a crate in 20_0 shows in %v", ids)
	}
	v.SetFocus(mgl64.Vec3{4, 60, 4})
	ids := order(func() { s.settings(sunTowards(2)) })
	if ids[0] != "0_0" || ids[len(ids)-1] != "23_0" || slices.Index(ids, "12_0") > slices.Index(ids, "13_0") {
		t.Errorf("with the focus above 0_0, the sun shows in %v", ids)
	}

	v.stop()
	s.must(SendFocus(s.dir, mgl64.Vec3{190, 1, 4}))
	v = s.watchLiveOnly()
	if ids := order(func() { s.settings(sunTowards(3)) }); ids[len(ids)-1] != "0_0" {
		t.Errorf("with the focus sent to 23_0, the sun shows in %v", ids)
	}
}

func TestAWorldWithNoBakeIsPreviewed(t *testing.T) {
	s, _ := newStreet(t, 2)
	v := s.watch(func(w *Workspace) { w.SetLiveOnly(true) })
	roundEnding[Stopped](v)
	if _, err := os.Stat(s.path("baked")); err == nil {
		t.Error("there is output")
	}
	shown := s.floorLight(liveFolder, 1)
	v.SetLiveOnly(false)
	v.idle()
	if final := s.floorLight("baked", 1); gap(shown, final) > 0.1*gap(make([]float64, len(final)), final) {
		t.Errorf("the preview was %v, and the bake is %v", shown, final)
	}
	s.wantClean()
	s.wantLiveEqual()
}

func TestTheLiveFolderHoldsNothingElse(t *testing.T) {
	s, _ := newStreet(t, 1)
	s.write("notes/plan.txt", []byte("mine"))
	for _, dir := range []string{".", "..", "baked", "baked/live", "notes"} {
		s.options.Live = s.path(dir)
		w, err := Open(s.options)
		if err == nil {
			err = w.Watch(t.Context(), func(Event) {})
			s.must(w.Close())
		}
		s.wantText(fmt.Sprint(err), s.path(dir), "folder")
	}
	s.wantFiles(s.files("notes"), map[string]string{"plan.txt": "mine"})

	// One in the project is not taken for scenes, and other programs are led to it.
	s.options.Live = s.path("preview")
	v := s.watch()
	v.idle()
	v.Rebake()
	if events := v.idle(); eventsOf[Planned](events)[0].Files != 1 || LiveDir(s.dir) != s.path("preview") {
		t.Errorf("the world has %d files, and live light is in %s", eventsOf[Planned](events)[0].Files, LiveDir(s.dir))
	}
	s.wantFiles(s.visible("preview"), s.visible("baked"))
	v.stop()
	if LiveDir(s.dir) != "" {
		t.Error("programs are still led to the light of a watch that has ended")
	}
}

func TestRandomEditsEndAsACleanBake(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			random := rand.New(rand.NewPCG(seed, 17))
			s, objects := newStreet(t, 4)
			s.write("paint.png", pixel(200))
			s.save("prefabs/hut.glb", crate("Hut", 0, 0, 1, 1))
			more := [4]string{"", sunTowards(1), lampAt(5, "[1, 1, 1]")}
			settle := func() { s.settings(strings.Join(more[:], "") + "[probes]\nspacing = 4\n") }
			save := func() { s.save("street.glb", objects...) }
			anywhere := func() float64 { return 40 * random.Float64() }
			edits := []func(){
				func() { nudge(&objects[random.IntN(len(objects))], anywhere()/4-5, 0, 0); save() },
				func() { objects = append(objects, crate(fmt.Sprint("New_", anywhere()), anywhere(), 1, 1, 2)); save() },
				func() { objects = slices.Delete(objects, len(objects)-2, len(objects)-1); save() },
				func() { objects[random.IntN(len(objects))].Name += "_renamed"; save() },
				func() { objects[random.IntN(len(objects))].Materials = coat(scene.Grey(random.Float32())); save() },
				func() {
					objects[random.IntN(len(objects))].Materials = textured()
					nudge(&objects[0], 0, 0.01, 0)
					save()
				},
				func() { more[1] = sunTowards(anywhere() / 10); settle() },
				func() { more[1] = sunTowards(1) + fmt.Sprintf("color = [1, %g, 0]\n", random.Float64()); settle() },
				func() { more[2] = lampAt(anywhere(), "[1, 0.5, 0.2]"); settle() },
				func() { more[2] = lampAt(anywhere(), "[1, 1, 1]") + "group = 'night'\n"; settle() },
				func() { more[3] = placing("hut", "Inn", anywhere(), 6); settle() },
			}
			settle()
			v := s.watch()
			v.idle()
			for range 3 {
				for range 1 + random.IntN(3) {
					edits[random.IntN(len(edits))]()
					v.until(is[Changed])
					// The next edit comes at once, in the middle of the preview, or in the middle of the final bake.
					if moment := []func(Event) bool{nil, is[Live], is[Published]}[random.IntN(3)]; moment != nil {
						v.until(func(e Event) bool { return moment(e) || is[Idle](e) })
					}
				}
				s.save("last.glb", crate("Last", anywhere(), 6, 1, 1))
				v.until(func(e Event) bool { return is[Changed](e) && slices.Contains(e.(Changed).Files, "last.glb") })
				v.idle()
				s.wantClean()
				s.wantLiveEqual()
			}
		})
	}
}
