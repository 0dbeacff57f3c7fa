package cli

import (
	"bufio"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/rogpeppe/go-internal/testscript"

	"kiln/formats/gltf"
	"kiln/scene"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"kiln": func() { os.Exit(Main(os.Args[1:])) }})
}

func TestStories(t *testing.T) {
	stories, err := filepath.Glob("testdata/*.txtar")
	must(t, err)
	testscript.Run(t, testscript.Params{
		Files: stories, RequireExplicitExec: true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"yard": yardCommand, "status": statusCommand, "events": eventsCommand},
	})
}

// yardCommand is "yard DIR ROOF_X [ROOF_NAME]", with the name in Go's escapes.
func yardCommand(ts *testscript.TestScript, _ bool, args []string) {
	x, err := strconv.ParseFloat(args[1], 64)
	ts.Check(err)
	name, err := strconv.Unquote(`"` + append(args, "Roof")[2] + `"`)
	ts.Check(err)
	ts.Check(writeYard(ts.MkAbs(args[0]), x, name))
}

// statusCommand is "status N ARGS...", which runs kiln and wants that exit status.
func statusCommand(ts *testscript.TestScript, _ bool, args []string) {
	status := 0
	var exit *exec.ExitError
	if err := ts.Exec("kiln", args[1:]...); errors.As(err, &exit) {
		status = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
}

// eventsCommand wants nothing but events on the last command's standard output.
func eventsCommand(ts *testscript.TestScript, _ bool, _ []string) {
	for line := range strings.SplitSeq(strings.TrimSuffix(ts.ReadFile("stdout"), "\n"), "\n") {
		if eventOf(line) == "" {
			ts.Fatalf("not an event: %q", line)
		}
	}
}

func eventOf(line string) string {
	var e struct{ Event string }
	if json.Unmarshal([]byte(line), &e) != nil {
		return ""
	}
	return e.Event
}

const yardSettings = `[chunks]
size = 4
[trace]
samples = 16
bounces = 1
[sky]
color = [1, 1, 1]
`

// writeYard saves two floors that meet at a chunk border, under a roof. It keeps any kiln.toml.
func writeYard(dir string, roofX float64, roofName string) error {
	up := scene.Vec3{Y: 1}
	square := &scene.Mesh{
		Positions: []scene.Vec3{{X: -1, Z: -1}, {X: -1, Z: 1}, {X: 1, Z: 1}, {X: 1, Z: -1}},
		Normals:   []scene.Vec3{up, up, up, up},
		Triangles: [][3]uint32{{0, 1, 2}, {0, 2, 3}}, PartEnds: []int{2},
	}
	place := func(name string, x, y, half float64) scene.Object {
		return scene.Object{
			Name: name, Mesh: square, Materials: []*scene.Material{scene.DefaultMaterial()},
			Transform: mgl64.Translate3D(x, y, 2).Mul4(mgl64.Scale3D(half, 1, half)),
		}
	}
	yard := &scene.Scene{Objects: []scene.Object{place("West", 2, 0, 2), place("East", 6, 0, 2), place(roofName, roofX, 0.6, 0.7)}}
	data, err := gltf.Encode(yard, nil)
	if err = errors.Join(err, os.MkdirAll(dir, 0o777)); err != nil {
		return err
	}
	if _, err = os.Stat(filepath.Join(dir, "kiln.toml")); err != nil {
		err = os.WriteFile(filepath.Join(dir, "kiln.toml"), []byte(yardSettings), 0o666)
	}
	return errors.Join(err, os.WriteFile(filepath.Join(dir, "yard.glb"), data, 0o666))
}

// running is kiln with its output in a pipe.
type running struct {
	*exec.Cmd
	t      *testing.T
	lines  *bufio.Scanner
	stderr strings.Builder
}

func start(t *testing.T, args ...string) *running {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot signal one process")
	}
	t.Parallel()
	r := &running{Cmd: exec.CommandContext(t.Context(), "kiln", args...), t: t}
	r.Stderr = &r.stderr
	out, err := r.StdoutPipe()
	if err = errors.Join(err, r.Start()); err != nil {
		t.Fatal(err)
	}
	r.lines = bufio.NewScanner(out)
	return r
}

// until reads lines up to one that holds text.
func (r *running) until(text string) {
	r.t.Helper()
	for r.lines.Scan() {
		if strings.Contains(r.lines.Text(), text) {
			return
		}
	}
	r.t.Fatalf("kiln ended (%v) before %q: %s", r.Wait(), text, &r.stderr)
}

func (r *running) stop(signal os.Signal, status int) {
	r.t.Helper()
	must(r.t, r.Process.Signal(signal))
	for r.lines.Scan() {
		r.t.Log(r.lines.Text())
	}
	if err := r.Wait(); r.ProcessState.ExitCode() != status {
		r.t.Fatalf("want exit status %d, got %v: %s", status, err, &r.stderr)
	}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestInAPipeKilnWatchesUntilTerminated(t *testing.T) {
	for _, flag := range []string{"--threads=2", "--poll=20ms"} {
		t.Run(flag, func(t *testing.T) {
			dir := t.TempDir()
			kiln := start(t, dir, flag)
			kiln.until("nothing to bake yet")
			must(t, writeYard(dir, 3, "Roof"))
			kiln.until("Done in")
			must(t, writeYard(dir, 2, "Roof"))
			kiln.until("0_0: Roof moved in yard.glb")
			kiln.until("Done in")
			kiln.stop(syscall.SIGTERM, exitDone)
		})
	}
}

func TestInterruptedBakeFailsAndSaysSo(t *testing.T) {
	dir := t.TempDir()
	must(t, writeYard(dir, 3, "Roof"))
	kiln := start(t, "bake", dir, "--json", "--set", "trace.samples=65536", "--set", "lightmap.texels_per_meter=64")
	kiln.until(`"event":"progress"`)
	kiln.stop(os.Interrupt, exitFailed)
	if !strings.Contains(kiln.stderr.String(), "interrupted") {
		t.Errorf("standard error: %s", &kiln.stderr)
	}
}
