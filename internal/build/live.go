package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/atomicfile"
	"kiln/internal/base/ledger"
	"kiln/internal/build/live"
	"kiln/internal/project"
)

// Live says that a watch's live folder has been updated, and is whole again.
type Live struct {
	Chunks  []string `json:"chunks"` // whose files have changed; none if only the manifest has
	Seconds float64  `json:"seconds"`

	World *project.World `json:"-"` // whose light they have; nil before the first is read
}

func (Live) Kind() string { return "live" }

// LiveDir returns the live folder of the watch that runs on the project in dir, or "" if there is none.
func LiveDir(dir string) string {
	path, _ := os.ReadFile(statePath(project.Project{Dir: dir}, livePointerName)) // without it there is no watch
	return string(path)
}

// LiveDir returns the folder that a watch keeps its live light in.
func (w *Workspace) LiveDir() string { return w.project.Live }

// chooseLiveDir checks the folder that --live names, which may be empty.
func chooseLiveDir(p project.Project, named string) (string, error) {
	dir, err := filepath.Abs(cmp.Or(named, statePath(p, liveDir)))
	holds := func(outer, inner string) bool {
		name, err := filepath.Rel(outer, inner)
		return err == nil && filepath.IsLocal(name) || ledger.SamePlace(outer, inner)
	}
	if named != "" && (holds(dir, p.Dir) || holds(dir, p.Out) || holds(p.Out, dir)) {
		return "", project.BadInputf("--live %s is not apart from the project's folder and from the output: "+
			"give live light a folder of its own", named)
	}
	return dir, project.BadInput(err)
}

// forgetLiveDir keeps other programs from showing the light of an earlier watch.
func forgetLiveDir(p project.Project) error {
	return errors.Join(os.RemoveAll(statePath(p, liveDir)), os.RemoveAll(statePath(p, livePointerName)))
}

// openLive opens the live folder, and notes where it is for other programs.
func (w *Workspace) openLive(listener live.Listener) (*live.Folder, error) {
	p := w.project
	folder, err := live.Open(p.Live, p.Out, w.machine, listener)
	if err != nil {
		return nil, project.BadInput(err)
	}
	if !ledger.SamePlace(p.Live, statePath(p, liveDir)) {
		err = forgetLiveDir(p)
	}
	return folder, cmp.Or(err, atomicfile.WriteUnsynced(statePath(p, livePointerName), []byte(p.Live)))
}

// ParseFocus reads a place that is written as X,Y,Z.
func ParseFocus(text string) (at mgl64.Vec3, err error) {
	parts := strings.Split(strings.TrimPrefix(text, "\ufeff"), ",")
	for i := range at {
		if len(parts) == len(at) {
			at[i], err = strconv.ParseFloat(strings.TrimSpace(parts[i]), 64)
		}
		if len(parts) != len(at) || err != nil || !(math.Abs(at[i]) <= math.MaxFloat32) {
			return at, errors.New("give a place in metres as X,Y,Z, such as 12,1.7,-4.5")
		}
	}
	return at, nil
}

// SendFocus moves the focus of a watch that another process runs on the project in dir.
func SendFocus(dir string, at mgl64.Vec3) error {
	path := statePath(project.Project{Dir: dir}, focusName)
	return atomicfile.WriteUnsynced(path, fmt.Appendf(nil, "%g,%g,%g\n", at[0], at[1], at[2]))
}

// awaitFirstLight leaves the cores to the preview's first step, unless that is slow or cannot run.
func (r *round) awaitFirstLight(ctx context.Context) {
	const patience = 2 * time.Second
	if paused, _ := r.controls.state(); !paused {
		select {
		case <-r.preview.First:
		case <-time.After(patience):
		case <-ctx.Done():
		}
	}
}

// needs returns what the round is going to do with each chunk.
func (r *round) needs() map[string]live.Need {
	needs := map[string]live.Need{}
	for _, c := range r.chunks {
		switch {
		case c.state == Current:
			needs[c.ID] = live.Current
		case !c.due():
			needs[c.ID] = live.Nothing
		case c.state == Stale && (r.liveOnly || !r.results.cached(c.Job) && !r.results.hasLight(c.Job)):
			needs[c.ID] = live.Slow
		default:
			needs[c.ID] = live.Quick
		}
	}
	return needs
}
