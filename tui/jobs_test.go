package tui_test

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/gltf"
	"kiln/internal/build"
	"kiln/internal/export"
	"kiln/scene"
)

// The yard is two slabs of floor in two chunks, with a crate on each. One crate is inside out.
const yardSettings = `# The yard, as agreed with the art team.
[chunks]
size = 4

[lightmap]
stitch = false # so that there is a seam to find

[trace]
samples = 4
bounces = 1

[gates]
border_seam = 0.0001
noise = 0

[[light]]
type = "point"
position = [3, 2, 2]
intensity = 20
`

func quads(faces ...[3]scene.Vec3) *scene.Mesh {
	mesh := &scene.Mesh{PartEnds: []int{2 * len(faces)}}
	for _, face := range faces {
		corner, u, v, first := face[0], face[1], face[2], uint32(len(mesh.Positions))
		normal := u.Cross(v).Unit()
		mesh.Positions = append(mesh.Positions, corner, corner.Add(u), corner.Add(u).Add(v), corner.Add(v))
		mesh.Normals = append(mesh.Normals, normal, normal, normal, normal)
		mesh.Triangles = append(mesh.Triangles, [3]uint32{first, first + 1, first + 2}, [3]uint32{first, first + 2, first + 3})
	}
	return mesh
}

func yard(t *testing.T, crateX float64) []byte {
	x, y, z, origin := scene.Vec3{X: 1}, scene.Vec3{Y: 1}, scene.Vec3{Z: 1}, scene.Vec3{}
	faces := [][3]scene.Vec3{{origin, y, x}, {z, x, y}, {origin, z, y}, {x, y, z}, {origin, x, z}, {y, z, x}}
	crate, slab := quads(faces...), quads([3]scene.Vec3{origin, z.Scale(4), x.Scale(4)})
	for i, face := range faces {
		faces[i] = [3]scene.Vec3{face[0], face[2], face[1]}
	}
	object := func(name string, mesh *scene.Mesh, x, y, z float64) scene.Object {
		return scene.Object{Name: name, Mesh: mesh, Materials: []*scene.Material{scene.DefaultMaterial()}, Transform: mgl64.Translate3D(x, y, z)}
	}
	file, err := gltf.Encode(&scene.Scene{Objects: []scene.Object{
		object("West", slab, 0, 0, 0), object("East", slab, 4, 0, 0),
		object("Crate", crate, crateX, 0, 2), object("Flipped", quads(faces...), 6, 0.2, 0.5),
	}}, nil)
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// project is a folder with the yard in it, and a user who has watched its first bake.
type project struct {
	user
	dir   string
	close func() error
}

func openYard(t *testing.T) project {
	t.Parallel()
	p := project{user: user{T: t}, dir: t.TempDir()}
	p.save("kiln.toml", []byte(yardSettings))
	p.save("yard.glb", yard(t, 0.5))
	return p.reopen()
}

// reopen quits the workstation, if it runs, and starts it again.
func (p project) reopen() project {
	t := p.T
	if p.close != nil {
		if err := errors.Join(p.session.Close(), p.close()); err != nil {
			t.Fatal(err)
		}
	}
	w, err := build.Open(build.Options{Dir: p.dir, Exporter: new(export.Exporter)})
	if err != nil {
		t.Fatal(err)
	}
	p.close = sync.OnceValue(w.Close)
	t.Cleanup(func() { _ = p.close() })
	p.user = start(t, w, Options{}).sees("Up to date +2 of 2 chunks")
	return p
}

func (p project) save(name string, data []byte) {
	p.Helper()
	if err := os.WriteFile(filepath.Join(p.dir, name), data, 0o666); err != nil {
		p.Fatal(err)
	}
}

func (p project) read(name string) string {
	p.Helper()
	data, err := os.ReadFile(filepath.Join(p.dir, name))
	if err != nil {
		p.Fatal(err)
	}
	return string(data)
}

func TestAnArtistIterates(t *testing.T) {
	p := openYard(t)
	p.picture("Map light", `0_0 +● current +\d+\.\d%.*% .*iB`, "guard", "context")
	p.press("l", "m", "m").sees("Map coverage", "━ 1_0")

	old := p.press("2").picture("3D view lit")
	if light := p.press("m").picture("light only"); light == old {
		t.Error("light alone looks the same as the lit view")
	}
	p.press("M", "b").sees("Nothing to compare")

	p.save("yard.glb", yard(t, 2))
	moved := p.press("7").sees("Crate moved.* done").press("2").picture("3D view lit", "b before", "Up to date")
	if before := p.press("b").picture("BEFORE"); moved == old || before != old {
		t.Errorf("the move changed the picture: %v; flipping brought back the old one: %v", moved != old, before == old)
	}
	if orbited := p.press("b", "l", "l", ".").picture("-BEFORE", `\+0.5 EV`); orbited == moved {
		t.Error("the camera did not move")
	}

	p.press("N", "v", "k", "k", "k", "k", "t").sees("Pages of 0_0", `Texel \d+, \d+ +mapped +RGB \d`, "(West|Crate) in yard.glb")
	p.press("i", "o").sees("mip 1").press("esc").sees("3D view")

	p.press("P").sees("Live light only: ")
	p.save("yard.glb", yard(t, 1))
	p.press("1").sees("Live only", "0_0 +◊ live").press("P").sees("Up to date +2 of 2", "-live only")
}

func TestAnArtistPreviewsTheGamesFrame(t *testing.T) {
	p := openYard(t)
	p.press("2", "S").sees("All shadows are baked").press("F").sees("no test object")
	p.save("kiln.toml", []byte(yardSettings+"\n[[light]]\nname = 'Noon'\ntype = 'directional'\ndirection = [1, -1, 0]\nintensity = 5\nmode = 'mixed'\n"))
	p.press("7").sees("Noon.* done").press("2").sees("Up to date")

	last := p.picture("3D view lit")
	for _, step := range [][2]string{
		{"o", "Test object, matt, at"}, {"F", "glossy"}, {"g d", "lets go"}, {"i", "half-lambert"},
		{"S", "real-time shadows"}, {"B", "· probes"}, {"M", "per pixel: Noon"}, {"O", "blue per pixel"},
	} {
		last = p.press(strings.Fields(step[0])...).pictureOtherThan(last, step[1])
	}
	p.press("3").sees("mip 0 · color").press("c").sees("shadowmask:r", `value \d`).press("C").sees("· color", "RGB")
}

func TestALeadSignsOff(t *testing.T) {
	p := openYard(t)
	p.press("4", "!").sees("failing only", `0_0 +● current +\S+ +!\d.* fail`)
	p.press("/", "1_0", "enter").sees("/1_0", "-0_0").press("enter").sees("Chunk 1_0", `Border seams +!\S+ +≤ 0.01% +fail`)

	p.press("5", "/", "border", "enter").sees(`!\S+ +\S+ +border +(West . East|East . West)`, "1 of 1")
	p.press("enter").picture("A (West|East)", "B (West|East)", "Raw A B", "Shipped A B", `[⠁-⣿]{5}`, `Cause +\w+`, `Try +\w+`)
	p.press("v").picture("seam heat", "Seam error 0%")
	p.press("esc", "w", "Hidden by a kerb", "enter").sees("Waived +Hidden by a kerb")
	if settings := p.read("kiln.toml"); !strings.HasPrefix(settings, yardSettings) || !strings.Contains(settings, "Hidden by a kerb") {
		t.Errorf("kiln.toml is now:\n%s", settings)
	}
	p.press("4", "esc", "!").sees(`0_0 +● current +\S+ +~\d.* pass`)

	p.press("6").sees(`Flipped +!inside-out +yard.glb +1_0`, `Texels.*\n│ (West|East) `)
	p.press("W").sees("Wrote kiln-report.report.html")
	if !strings.Contains(p.read("kiln-report/report.html"), "Hidden by a kerb") {
		t.Error("the report lacks the waiver")
	}
}

func TestADeveloperFollowsRebakes(t *testing.T) {
	p := openYard(t)
	p.press("7").sees("Timeline")
	p.save("yard.glb", yard(t, 2))
	p.sees(`Crate moved in yard.glb +2 +0 .* s +done`, "yard.glb saved", `0_0 +\w.* s +traced`)
	p.sees(`1 +\d+% .*steals`, "Rays a second", "Queue", "Time left", `Memory of \d`, `Process .*\d+.* MiB`, `trace .*\d+ m?s`)

	good := p.press("2").picture("Up to date")
	p.save("yard.glb", yard(t, 2)[:200])
	p.picture(`! .*yard.glb`, "Failed")
	p.press("1", "W").sees("0_0 +● current", `! .*yard.glb`, "Fix the failure first")
	p.save("yard.glb", yard(t, 2))
	if mended := p.press("2").picture("-! ", "Up to date"); mended != good {
		t.Error("the same scene gives another picture")
	}

	p.save("yard.glb", yard(t, 0.5))
	p.press("7").sees(`Crate moved in yard.glb +2 +2 .* s +done`, `0_0 +\w.* s +cache`, "failed")
}
