package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/formats/exr"
	"kiln/formats/gltf"
	"kiln/internal/base/atomicfile"
	"kiln/scene"
)

// kiln runs a command in this process, and returns its exit status and all that it said.
func kiln(t *testing.T, args ...string) (status int, said string) {
	var out bytes.Buffer
	status = run(t.Context(), &console{out: &out, errs: &out, columns: func() int { return 0 }}, args)
	return status, out.String()
}

// wantStatus runs a command, and holds it to an exit status and to some of its words.
func wantStatus(t *testing.T, want int, line string, words ...string) {
	t.Helper()
	status, said := kiln(t, strings.Fields(line)...)
	if status != want || slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(said, word) }) {
		t.Fatalf("kiln %s exited %d, want %d with %q. It said:\n%s", line, status, want, words, said)
	}
}

func put(t *testing.T, name, text string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Dir(name), 0o777))
	must(t, os.WriteFile(name, []byte(text), 0o666))
}

// saveLot saves a scene of one floor, in a cell of 4 m.
func saveLot(t *testing.T, file string, cell int, height float64) {
	up := scene.Vec3{Y: 1}
	x := float32(4 * cell)
	floor := scene.Object{
		Name: "Floor", Materials: []*scene.Material{scene.DefaultMaterial()}, Transform: mgl64.Translate3D(0, height, 0),
		Mesh: &scene.Mesh{
			Positions: []scene.Vec3{{X: x}, {X: x, Z: 4}, {X: x + 4, Z: 4}, {X: x + 4}}, Normals: []scene.Vec3{up, up, up, up},
			Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}}, PartEnds: []int{2},
		},
	}
	data, err := gltf.Encode(&scene.Scene{Objects: []scene.Object{floor}}, nil)
	must(t, err)
	put(t, file, string(data))
}

const lotSettings = "lightmap.texels_per_meter = 1\ntrace.samples = 2\nprobes.spacing = 0\nchunks.size = 4\n"

// filesBelow returns the files in a folder but those of the cache, by their paths from it.
func filesBelow(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || slices.Contains(strings.Split(name, "/"), ".kiln") {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	}))
	return files
}

// shipped follows a manifest as an engine does. For each chunk it returns what the manifest says of its content, and
// the bytes of its mesh and pages.
func shipped(files map[string]string, dir string) map[string]string {
	var manifest struct {
		Decode string
		Chunks []struct{ ID, File, Hash string }
	}
	_ = json.Unmarshal([]byte(files[dir+"/manifest.json"]), &manifest)
	chunks := map[string]string{}
	for _, entry := range manifest.Chunks {
		var record struct {
			Mesh  string
			Pages []struct{ Color, HQ string }
		}
		_ = json.Unmarshal([]byte(files[dir+"/"+entry.File]), &record)
		home := path.Dir(dir + "/" + entry.File)
		chunks[entry.ID] = manifest.Decode + entry.Hash + files[home+"/"+record.Mesh]
		for _, page := range record.Pages {
			chunks[entry.ID] += "|" + files[home+"/"+page.Color+page.HQ]
		}
	}
	return chunks
}

// trial is a project to which random things happen. Its folder is the working one.
type trial struct {
	*testing.T
	*rand.Rand
	users  map[string]string // the files that the user wrote, and what was put in them
	sky    int
	locked bool
	told   map[int]int // how often each exit status came
}

var (
	trialFolders  = []string{"baked", "game", "kiln-report"}
	trialCommands = []string{
		"bake", "bake", "bake", "bake", "bake lot1.glb", "bake --only 0_0", "export gltf", "export gltf --set export.encoding=rgbm",
		"export unreal --to game", "render --size 8x8 -o game/shot.png", "clean",
	}
)

func (s *trial) editProject() {
	file := fmt.Sprintf("lot%d.glb", s.IntN(3))
	switch s.IntN(5) {
	case 0:
		if file != "lot0.glb" {
			_ = os.Remove(file)
		}
	case 1, 2:
		saveLot(s.T, file, int(file[3]-'0'), float64(s.IntN(2)))
	case 3:
		s.sky++
	case 4:
		s.locked = !s.locked
	}
	settings := fmt.Sprintf("%ssky.color = [%d, 1, 1]\nexport = [{target = 'gltf', to = 'game'}]\n", lotSettings, s.sky)
	if s.locked {
		settings += "chunks.locked = ['0_0']\n"
	}
	put(s.T, "kiln.toml", settings)
}

func (s *trial) write(name, text string) {
	_ = os.Remove(name)
	put(s.T, name, text)
	s.users[name] = text
}

func (s *trial) editOutput() {
	files := filesBelow(s.T, ".")
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(files)), func(name string) bool {
		return !strings.Contains(name, "/") || strings.HasSuffix(name, ".sums") || path.Base(name) == ".kiln-export" ||
			atomicfile.IsTemporary(path.Base(name))
	})
	if len(names) == 0 {
		return
	}
	name := names[s.IntN(len(names))]
	switch s.IntN(7) {
	case 0:
		s.write(name, files[name]+"mine")
	case 1:
		if page, err := exr.Decode([]byte(files["baked/chunks/0_0/color-0.exr"])); err == nil {
			page.Pix[0] = scene.Grey(100 + s.Float32())
			s.write("baked/chunks/0_0/color-0.exr", string(exr.Encode(page)))
		}
	case 2:
		s.write(path.Dir(name)+"/"+[]string{"notes.txt", "color-0.exr.meta", "ao-0.exr"}[s.IntN(3)], "mine")
	case 3:
		for _, other := range names {
			if strings.Count(name, "/") == 2 && path.Dir(other) == path.Dir(name) {
				s.write(path.Dir(name)+"_backup/"+path.Base(other), files[other])
			}
		}
	case 4:
		must(s.T, os.Chmod(name, 0o444))
		s.users[name] = files[name]
	case 5:
		must(s.T, os.Remove(name))
		delete(s.users, name)
	case 6: // as a power cut may
		if _, mine := s.users[name]; !mine {
			put(s.T, name, "")
		}
	}
}

// giveUp deletes the user's files, as a refusal advises.
func (s *trial) giveUp() {
	for name := range s.users {
		must(s.T, os.Remove(name))
	}
	clear(s.users)
}

// command runs one, perhaps on a disk that fills or in a process that dies, and holds the result to the promises.
func (s *trial) command() {
	args := strings.Fields(trialCommands[s.IntN(len(trialCommands))])
	before, last, killed := filesBelow(s.T, "."), int64(s.IntN(90)), s.IntN(2) == 0
	var undisturbed map[string]string
	var steps atomic.Int64
	restore := func() {}
	if s.IntN(2) == 0 {
		undisturbed = s.rehearse(args)
		restore = atomicfile.Inject(func(grows bool) error {
			if steps.Add(1) > last && (killed || grows) {
				return syscall.ENOSPC
			}
			return nil
		})
	}
	status, said := kiln(s.T, args...)
	restore()
	after, disturbed := filesBelow(s.T, "."), steps.Load() > last
	s.told[status]++
	s.Logf("kiln %s, disturbed %v: exit %d\n%s", args, disturbed, status, said)

	for name, text := range s.users {
		if now, there := after[name]; !there || now != text {
			s.Fatalf("%s was the user's, and is changed or gone", name)
		}
	}
	if status == exitBadInput && !disturbed && !strings.Contains(said, "the bake is current") {
		for name, text := range before {
			if after[name] != text {
				s.Fatalf("the refusal changed %s", name)
			}
		}
		if s.IntN(2) == 0 {
			s.giveUp()
		}
	}
	if disturbed {
		old, now, next := shipped(before, "game"), shipped(after, "game"), shipped(undisturbed, "game")
		if !maps.Equal(now, old) && !maps.Equal(now, next) && s.whole(before, "game") {
			s.Fatal("the export is neither the old one nor the new")
		}
		old, next = shipped(before, "baked"), shipped(undisturbed, "baked")
		for id, chunk := range shipped(after, "baked") {
			if chunk != old[id] && chunk != next[id] && s.whole(before, "baked") {
				s.Fatalf("chunk %s is neither the old one nor the new", id)
			}
		}
	} else if status == exitDone && len(args) == 1 && args[0] == "bake" && !s.locked {
		wantStatus(s.T, exitDone, "check --set gates.noise=0")
	}
}

// whole reports whether the user has left a folder's manifest leading to files.
func (s *trial) whole(files map[string]string, dir string) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(shipped(files, dir))), func(chunk string) bool {
		return !strings.Contains(chunk, "glTF") || !strings.Contains(chunk, "|") || strings.HasSuffix(chunk, "|")
	})
}

// rehearse returns the files that a command leaves in a copy of the project.
func (s *trial) rehearse(args []string) map[string]string {
	here, err := os.Getwd()
	must(s.T, err)
	twin := filepath.Join(s.TempDir(), "twin")
	must(s.T, os.CopyFS(twin, os.DirFS(".")))
	must(s.T, os.Chdir(twin))
	kiln(s.T, args...)
	must(s.T, os.Chdir(here))
	return filesBelow(s.T, twin)
}

func TestNothingOfTheUsersIsLostAndEveryManifestIsTrue(t *testing.T) {
	told := map[int]int{}
	for seed := range uint64(8) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Chdir(t.TempDir())
			s := &trial{T: t, Rand: rand.New(rand.NewPCG(seed, 14)), users: map[string]string{}, sky: 1, told: told}
			saveLot(t, "lot0.glb", 0, 0)
			saveLot(t, "lot1.glb", 1, 0)
			for range 25 {
				s.editProject()
				if s.IntN(3) == 0 {
					s.editOutput()
				}
				s.command()
			}

			// Once the user's files are out of the way, a bake mends all.
			s.giveUp()
			s.locked = false
			put(t, "kiln.toml", lotSettings+"export = [{target = 'gltf', to = 'game'}]\n")
			wantStatus(t, exitDone, "bake")
			mended := filesBelow(t, ".")
			for _, dir := range trialFolders {
				must(t, os.RemoveAll(dir))
			}
			wantStatus(t, exitDone, "bake")
			for name, text := range filesBelow(t, ".") {
				if mended[name] != text {
					t.Errorf("%s is not what a clean bake gives", name)
				}
			}
		})
	}
	if told[exitDone] < 20 || told[exitFailed] < 10 || told[exitBadInput] < 10 {
		t.Errorf("too few commands ended in each way: %v", told)
	}
}
