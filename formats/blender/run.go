package blender

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	addon "kiln/engines/blender"
	"kiln/formats/internal/source"
	"kiln/scene"
)

// Find returns the path of Blender.
func Find() (string, error) {
	if given := os.Getenv("KILN_BLENDER"); given != "" {
		path, err := exec.LookPath(given)
		if err != nil {
			return "", fmt.Errorf("reading it needs Blender, and KILN_BLENDER is %s, which is not a program", given)
		}
		return filepath.Abs(path)
	}
	// The installers for Windows and macOS leave the PATH alone.
	installed, _ := filepath.Glob(filepath.Join(os.Getenv("ProgramFiles"), "Blender Foundation", "*", "blender.exe"))
	slices.Reverse(installed)
	usual := []string{"blender", "/Applications/Blender.app/Contents/MacOS/Blender"}
	for _, name := range append(usual, installed...) {
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", errors.New("reading it needs Blender 3.4 or later: install that, or set KILN_BLENDER to its path")
}

var archive = sync.OnceValue(func() []byte {
	zip, _ := addon.Addon() // it goes from memory to memory
	return zip
})

// versionOf changes when Blender or the exporter does. Asking Blender would take as long as a small export.
func versionOf(program string) []byte {
	version := fmt.Append(nil, scene.HashOf(archive()), program)
	if info, err := os.Stat(program); err == nil {
		version = fmt.Append(version, info.Size(), info.ModTime().UnixNano())
	}
	return version
}

const script = `import sys
archive, path, folder = sys.argv[-3:]
sys.path.insert(0, archive)
from kiln.convert import convert
convert(path, folder)`

var (
	timeLimit = 10 * time.Minute
	// Blender's memory is outside the budget, so only one runs at a time.
	running = semaphore.NewWeighted(1)
)

func run(ctx context.Context, program, path string, out *source.Collector) (*export, error) {
	if err := running.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer running.Release(1)
	folder, err := os.MkdirTemp("", "kiln-blender-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(folder) }()
	if err := start(ctx, program, path, folder); err != nil {
		return nil, err
	}
	e := new(export)
	report, err := os.ReadFile(filepath.Join(folder, "report.json"))
	if err := cmp.Or(err, json.Unmarshal(report, e)); err != nil {
		return nil, fmt.Errorf("%s did not export it; check that it is Blender 3.4 or later", program)
	}
	for i, name := range []string{"scene.glb", "sky"} {
		data, err := out.Read(filepath.Join(folder, name))
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		e.Outputs[i] = output{scene.HashOf(data), len(data), data}
	}
	return e, nil
}

// start has Blender export a file into a folder, and waits for it.
func start(ctx context.Context, program, path, folder string) error {
	zip := filepath.Join(folder, "kiln.zip")
	if err := os.WriteFile(zip, archive(), 0o666); err != nil {
		return err
	}
	limited, stop := context.WithTimeout(ctx, timeLimit)
	defer stop()
	cmd := exec.CommandContext(limited, program, "--background", "--factory-startup", "--disable-autoexec",
		"--python-exit-code", "1", "--python-expr", script, "--", zip, path, folder)
	cmd.Dir, cmd.WaitDelay = folder, time.Second
	// A Blender that brings no Python takes its modules from the first one on the PATH.
	cmd.Env = append(os.Environ(), "PATH="+filepath.Dir(program)+string(os.PathListSeparator)+os.Getenv("PATH"))
	var said tail
	cmd.Stderr = &said
	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		return fmt.Errorf("it was not read by Blender within %v; %s", timeLimit, remedy)
	case err != nil:
		return fmt.Errorf("it stopped Blender (%s); %s", cmp.Or(said.lastLine(), err.Error()), remedy)
	}
	return nil
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(data []byte) (int, error) {
	const kept = 500
	*t = append(*t, data...)
	*t = (*t)[max(len(*t)-kept, 0):]
	return len(data), nil
}

func (t *tail) lastLine() string {
	text := bytes.TrimSpace(*t)
	return string(text[bytes.LastIndexByte(text, '\n')+1:])
}
