package cli

import (
	"archive/zip"
	"maps"
	"os"
	"strings"
	"testing"

	"kiln/formats/baked"
	"kiln/formats/exr"
	"kiln/scene"
)

// lots writes a project with a floor in each of some cells, one scene file each.
func lots(t *testing.T, dir string, cells map[string]int) {
	put(t, dir+"/kiln.toml", lotSettings+"sky.color = [1, 1, 1]\n")
	for name, cell := range cells {
		saveLot(t, dir+"/"+name, cell, 0)
	}
}

// wantRefusal holds that a command changes nothing, and says why.
func wantRefusal(t *testing.T, line string, words ...string) {
	t.Helper()
	before := filesBelow(t, ".")
	wantStatus(t, exitBadInput, line, words...)
	if !maps.Equal(before, filesBelow(t, ".")) {
		t.Fatalf("kiln %s refused, and changed files", line)
	}
}

func TestAProjectKeepsItsFolderWhenMovedOrClonedAndNoOtherTakesIt(t *testing.T) {
	t.Chdir(t.TempDir())
	lots(t, "castle", map[string]int{"level.glb": 0})
	lots(t, "harbour", map[string]int{"level.glb": 5})
	all := func(project string) []string {
		return []string{
			"bake " + project + " --out out", "export gltf " + project + " --out out --to game",
			"report " + project + " --out out --to papers",
		}
	}
	for _, line := range all("castle") {
		wantStatus(t, exitDone, line)
	}
	wantStatus(t, exitDone, "bake harbour")
	for _, line := range []string{"bake harbour --out out", "export gltf harbour --to game"} {
		wantRefusal(t, line, "another project", "castle")
	}

	must(t, os.CopyFS("clone", os.DirFS("castle")))
	must(t, os.RemoveAll("clone/.kiln"))
	for _, line := range all("clone") {
		wantStatus(t, exitDone, line)
	}
	must(t, os.Rename("clone", "renamed"))
	saveLot(t, "renamed/level.glb", 1, 0)
	for _, line := range all("renamed") {
		wantStatus(t, exitDone, line)
	}

	must(t, os.RemoveAll("renamed"))
	must(t, os.Rename("harbour/level.glb", "harbour/docks.glb"))
	wantStatus(t, exitDone, "bake harbour")
	for _, line := range []string{"bake harbour --out out", "export gltf harbour --to game", "report harbour --to papers"} {
		wantRefusal(t, line, "another project", "level.glb")
	}
}

func TestAPartOfTheWorldReplacesNoMore(t *testing.T) {
	t.Chdir(t.TempDir())
	lots(t, ".", map[string]int{"west.glb": 0, "east.glb": 5})
	put(t, "kiln.toml", lotSettings+"export = [{target = 'gltf', to = 'game'}]")
	wantStatus(t, exitDone, "bake")
	exported := filesBelow(t, "game")
	wantRefusal(t, "bake east.glb", "west.glb", "alone")
	wantStatus(t, exitDone, "bake east.glb --out .alone", "export gltf is left as it is")
	wantStatus(t, exitDone, "bake --only 5_0 --out .part", "export gltf is left as it is")
	wantRefusal(t, "export gltf east.glb --out .alone", "west.glb")
	wantRefusal(t, "export gltf --out .part", "0_0")
	if !maps.Equal(exported, filesBelow(t, "game")) {
		t.Error("the export was changed")
	}
}

func TestEveryWriterReplacesItsOwnFileAndNoOther(t *testing.T) {
	t.Chdir(t.TempDir())
	lots(t, ".", map[string]int{"west.glb": 0})
	wantStatus(t, exitDone, "bake")
	for line, file := range map[string]string{
		"render -o shot.png --size 8x8": "shot.png", "report": "kiln-report/objects.csv",
		"export blender-addon": "kiln-blender.zip", "export unity-package": "kiln-unity.tgz",
		"export three-package": "kiln-three/src/index.ts", "plan --profile prof": "prof/cpu.pprof",
		"export unity": "export/unity/chunks/0_0/mesh.glb", "export unreal": "export/unreal/manifest.json",
	} {
		wantStatus(t, exitDone, line)
		wantStatus(t, exitDone, line)
		put(t, file, filesBelow(t, ".")[file]+" ")
		wantRefusal(t, line, file)
	}
}

func TestARetouchedPageShipsAndItsNeighbourComesToIt(t *testing.T) {
	t.Chdir(t.TempDir())
	lots(t, ".", map[string]int{"west.glb": 0, "east.glb": 1})
	wantStatus(t, exitDone, "bake")
	const name = "baked/chunks/0_0/color-0.exr"
	page, err := exr.Decode([]byte(filesBelow(t, ".")[name]))
	must(t, err)
	for i := range page.Pix {
		page.Pix[i] = scene.Grey(1.25)
	}
	put(t, name, string(exr.Encode(page)))
	wantRefusal(t, "bake", name, "locked")
	wantRefusal(t, "export gltf", "locked")

	put(t, "kiln.toml", lotSettings+"sky.color = [1, 1, 1]\nchunks.locked = ['0_0']")
	wantStatus(t, exitFailed, "check", "1_0")
	wantStatus(t, exitDone, "bake")
	wantStatus(t, exitDone, "check --set gates.noise=0 --set gates.wrong_light=0")
	wantStatus(t, exitDone, "export unity")
	exported, err := exr.Decode([]byte(filesBelow(t, "export/unity")["chunks/0_0/color-0.exr"]))
	must(t, err)
	if exported.Pix[0] != scene.Grey(1.25) {
		t.Errorf("the export has %v", exported.Pix[0])
	}
	folder, err := baked.Open("baked")
	must(t, err)
	east, err := folder.Pages("1_0")
	must(t, err)
	var brightest float32
	for _, c := range east[0].Pix {
		brightest = max(brightest, c.G)
	}
	if brightest < 1.24 {
		t.Errorf("the neighbour reaches only %v, so it was not stitched to the retouched light", brightest)
	}

	must(t, os.Remove("baked/chunks/0_0/bake.json"))
	wantRefusal(t, "bake", name)
}

// format-1.zip holds a project with the bake, the exports and the report that the first release wrote of it.
func TestWhatTheFirstReleaseWroteOpensWholeAndIsStillKilns(t *testing.T) {
	archive, err := zip.OpenReader("testdata/format-1.zip")
	must(t, err)
	dir := t.TempDir()
	must(t, os.CopyFS(dir, archive))
	must(t, archive.Close())
	t.Chdir(dir)

	folder, err := baked.Open("baked")
	must(t, err)
	if len(folder.Chunks()) != 2 || len(folder.Placements()) != 1 || len(folder.World().Lights) != 1 {
		t.Fatalf("the manifest opens as %+v", folder)
	}
	for _, entry := range folder.Entries() {
		chunk, _, err := folder.Chunk(entry.ID)
		must(t, err)
		if len(chunk.Pages[0].Maps) != 6 || chunk.Probes == nil || chunk.Volume == nil || len(chunk.Reflections) != 1 {
			t.Errorf("chunk %s lacks a map or some probes", entry.ID)
		}
	}
	for _, name := range []string{"unity", "unreal", "gltf"} {
		for id, chunk := range shipped(filesBelow(t, "."), "export/"+name) {
			if !strings.Contains(chunk, "glTF") || strings.HasSuffix(chunk, "|") {
				t.Errorf("chunk %s of the %s export is not whole", id, name)
			}
		}
	}

	locked := filesBelow(t, "baked/chunks/0_0")
	delete(locked, "bake.json")
	for _, line := range []string{
		"render --size 8x8", "probe 2 1 2", "report", "export gltf", "export glb", "export godot", "export unity", "export unreal", "bake", "export gltf", "report",
	} {
		wantStatus(t, exitDone, line)
	}
	after := filesBelow(t, "baked/chunks/0_0")
	delete(after, "bake.json")
	if !maps.Equal(after, locked) {
		t.Error("the locked chunk was changed")
	}
	if _, stray := filesBelow(t, "export/gltf")["chunks/1_0/color-0.png"]; stray == strings.Contains(filesBelow(t, "export/gltf")["manifest.json"], `"linear"`) {
		t.Error("the export keeps the pages of another encoding, or lacks its own")
	}
}

func TestAShareThatIsNotMountedLosesNoChunk(t *testing.T) {
	t.Chdir(t.TempDir())
	lots(t, "project", map[string]int{"west.glb": 0})
	saveLot(t, "share/east.glb", 5, 0)
	must(t, os.Symlink("../share", "project/districts"))
	wantStatus(t, exitDone, "bake project", "2 chunks")
	must(t, os.Rename("share", "away"))
	wantStatus(t, exitBadInput, "bake project", "districts", "cannot be reached")
	must(t, os.Remove("project/districts"))
	wantStatus(t, exitDone, "bake project", "1 chunk")
}
