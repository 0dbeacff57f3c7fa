package build

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"os"
	"runtime"
	"testing"
	"time"

	"kiln/formats/exr"
	"kiln/scene"
)

func TestPreferredChunkComesFirst(t *testing.T) {
	s, _ := newStreet(t, 8)
	s.options.Threads = 1
	events := s.watch(func(w *Workspace) { w.Prefer("7_0") }).idle()
	if first := eventsOf[Published](events)[0]; first.Chunk != "7_0" {
		t.Errorf("%s was published first", first.Chunk)
	}
}

func TestWatchOutlivesBrokenFiles(t *testing.T) {
	s, _ := newStreet(t, 2)
	v := s.watch()
	v.idle()
	sound, output := s.files("."), s.files("baked")
	for name, broken := range map[string]string{"street.glb": sound["street.glb"][:200], "kiln.toml": "[trace]\nsampels = 4\n"} {
		s.write(name, []byte(broken))
		_, failed := roundEnding[Failed](v)
		s.wantText(failed.Message, name)
		s.wantFiles(s.files("baked"), output)
		s.write(name, []byte(sound[name]))
		s.wantTraced(v.idle(), "")
	}
}

func triangleBuffer(side float32) []byte {
	data, _ := binary.Append(nil, binary.LittleEndian, []float32{0, 0, 0, 0, 0, side, side, 0, 0}) // its size is fixed
	return data
}

const triangleScene = `{"asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Ramp", "mesh": 0, "translation": [0, 2, 0]}],
"meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "buffers": [{"uri": "ramp.bin", "byteLength": 36}],
"accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}], "bufferViews": [{"buffer": 0, "byteLength": 36}]}`

func evenSky(radiance float32) []byte {
	return exr.Encode(&scene.Picture{Width: 2, Height: 1, Pix: []scene.RGB{scene.Grey(radiance), scene.Grey(radiance)}})
}

func TestWatchSeesEveryKindOfChange(t *testing.T) {
	for _, poll := range []time.Duration{0, 10 * time.Millisecond} {
		t.Run(fmt.Sprint("poll ", poll), func(t *testing.T) {
			s := newFixture(t)
			s.options.Poll = poll
			floor := slab("Floor", 0, 0, 8, 8)
			floor.Materials = textured()
			s.save("floor.glb", floor)
			s.write("paint.png", pixel(200))
			s.write("ramps/ramp.gltf", []byte(triangleScene))
			s.write("ramps/ramp.bin", triangleBuffer(3))
			s.write(".skies/day.exr", evenSky(1))
			s.save(".waiting/deep/hut.glb", crate("Hut", 4, 4, 2, 2))
			withSky := bytes.Replace([]byte(quickSettings), []byte("[sky]"), []byte("[sky]\nimage = \".skies/day.exr\""), 1)
			v := s.watch()
			v.idle()
			for _, c := range []struct {
				what   string
				change func()
			}{
				{"a texture", func() { s.write("paint.png", pixel(20)) }},
				{"a buffer", func() { s.write("ramps/ramp.bin", triangleBuffer(4)) }},
				{"a new folder", func() { s.must(os.Rename(s.path(".waiting"), s.path("huts"))) }},
				{"a renamed folder", func() { s.must(os.Rename(s.path("huts"), s.path("sheds"))) }},
				{"a file in that folder", func() { s.save("sheds/deep/hut.glb", crate("Hut", 5, 4, 2, 2)) }},
				{"a deleted folder", func() { s.must(os.RemoveAll(s.path("sheds"))) }},
				{"the settings", func() { s.write("kiln.toml", withSky) }},
				{"a sky", func() { s.write(".skies/day.exr", evenSky(2)) }},
			} {
				t.Log(c.what)
				c.change()
				if events := v.idle(); eventsOf[Published](events) == nil {
					t.Fatal("nothing was published")
				}
				s.wantClean()
			}
		})
	}
}

func TestPauseCancelAndRebake(t *testing.T) {
	s, street := newStreet(t, 3)
	v := s.watch(func(w *Workspace) { w.SetPaused(true) })
	paused := func() eventLog {
		return v.until(func(e Event) bool {
			p, ok := e.(Progress)
			return ok && p.Paused
		})
	}
	if events := paused(); eventsOf[Live](events) != nil {
		t.Error("a paused watch went on working")
	}
	v.Cancel()
	roundEnding[Stopped](v)
	v.Rebake()
	v.until(is[Planned])

	// A save drops the round that it has made stale.
	nudge(&street[3], 1, 0, 0)
	s.save("street.glb", street...)
	v.until(is[Planned])
	v.SetPaused(false)
	s.wantTraced(v.idle(), "0_0 1_0 2_0")
	s.wantClean()

	v.Rebake("1_0")
	s.wantTraced(v.idle(), "1_0")
	s.wantClean()
}

func TestSavesDuringRoundsEndCurrent(t *testing.T) {
	s, street := newStreet(t, 6)
	v := s.watch()
	for i, moment := range []func(Event) bool{is[Planned], is[Live], is[Baked], is[Published], is[Measured]} {
		v.until(moment)
		nudge(&street[2*i+1], 1, 0, 0)
		street[1].Name = fmt.Sprint("Save_", i)
		s.save("street.glb", street...)
		v.until(is[Changed])
	}
	v.idle()
	s.wantClean()
}

func TestWatchLeaksNothing(t *testing.T) {
	const warm, edits, ballast = 2, 12, 1 << 20
	atRest := runtime.NumGoroutine()
	s := newFixture(t)
	floor := slab("Floor", 0, 0, 8, 8)
	floor.Materials = textured()
	s.save("floor.glb", floor)
	v := s.watch()
	v.idle()
	var heap [warm + edits]int64
	var goroutines [warm + edits]int
	for i := range heap {
		// Each version of the texture is large, so that keeping the old ones would show.
		s.write("paint.png", append(pixel(uint8(i)), make([]byte, ballast)...))
		v.idle()
		heap[i], goroutines[i] = liveHeap(), runtime.NumGoroutine()
	}
	if grown := heap[len(heap)-1] - heap[warm]; grown > 3*ballast || goroutines[len(heap)-1] > goroutines[warm]+3 {
		t.Errorf("the heap went %v, and goroutines %v", heap, goroutines)
	}
	v.stop()
	for giveUp := time.Now().Add(10 * time.Second); runtime.NumGoroutine() > atRest; runtime.Gosched() {
		if time.Now().After(giveUp) {
			t.Fatalf("%d goroutines outlive the watch", runtime.NumGoroutine()-atRest)
		}
	}
}
