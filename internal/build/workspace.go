// Package build brings a project's output folder up to date, once or after each save, and tells of it in one stream
// of events.
//
// A round takes a project.World, compares it with the output, and lists tasks: trace, publish and measure, for each
// chunk that needs them. The scheduler starts those as threads and memory allow, and some may go to a cluster. In a
// watch, package live shows a preview meanwhile.
package build

import (
	"cmp"
	"context"
	"errors"
	"os"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/gofrs/flock"

	"kiln/formats/baked"
	"kiln/internal/base/cache"
	"kiln/internal/build/machine"
	"kiln/internal/project"
)

// Options say which project to open, and with how much of the machine.
type Options struct {
	Dir     string        // the project's folder, or one scene file in it, which is then all of its world
	Out     string        // the output folder; baked in the project's by default
	Sets    []string      // settings as table.key=value, laid over kiln.toml
	Threads int           // 0 is every core
	Memory  int64         // the budget in bytes; 0 is half of what the machine or container has
	Only    []string      // bake only these: each a chunk's ID, or a region "X0,Z0:X1,Z1" in metres
	Poll    time.Duration // if above zero, look for changes this often instead of being told of them
	Live    string        // a watch's live folder; in .kiln by default
	Focus   *mgl64.Vec3   // where a watch shows light first; nil for the place of each edit

	Exporter   Exporter // nil leaves the exports alone
	Cluster    Cluster  // other machines that trace too, and the team's cache; nil for none
	RemoteOnly bool     // leave all tracing but live light to the cluster
}

// Workspace is an open project. Only one of Bake and Watch may run at a time.
type Workspace struct {
	controls

	project project.Project
	poll    time.Duration
	lock    *flock.Flock
	scratch string // the folder of what does not fit in memory

	machine *machine.Machine
	loader  *project.Loader
	results *results
	output  *output
	memo    *memo
	events  *emitter
}

// Open opens a project and takes its lock. It reads no scene, so it is quick.
func Open(o Options) (*Workspace, error) {
	w, err := open(o, machine.NewBudget)
	if err != nil {
		return nil, err
	}
	if w.lock, err = takeLock(w.project); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	removeOldScratch(w.project)
	return w, nil
}

func open(o Options, newBudget func(threads int, memory int64) (machine.Budget, error)) (*Workspace, error) {
	p, badPath := project.Find(o.Dir, o.Out)
	budget, badBudget := newBudget(o.Threads, o.Memory)
	if err := cmp.Or(badPath, badBudget); err != nil {
		return nil, err
	}
	if p.Live, badPath = chooseLiveDir(p, o.Live); badPath != nil {
		return nil, badPath
	}
	if o.RemoteOnly && o.Cluster == nil {
		return nil, project.BadInputf("--remote-only needs --cluster")
	}
	scratch := newScratch(p)
	m := machine.Open(budget, cache.New(p.CacheDir()), cache.New(scratch), nil)
	events := new(emitter)
	return &Workspace{
		controls: controls{wake: make(chan struct{}, 1), pause: m.Baker.SetPaused, pending: requests{focus: o.Focus}},
		project:  p, poll: o.Poll, scratch: scratch, machine: m, memo: readMemo(p), events: events,
		loader: &project.Loader{
			Project: p, Sets: o.Sets, Threads: budget.Threads, Limits: budget.Limits(),
			Assets: m.Assets, Cache: m.Cache, Prepare: m.Baker.Prepare,
		},
		results: newResults(m, newRemote(o.Cluster, o.RemoteOnly, m.Assets, events.emit)),
		output: &output{
			project: p, only: o.Only, budget: budget, writer: baked.NewWriter(p.Out), exporter: o.Exporter,
			rechecked: map[string]recheck{},
		},
	}, nil
}

// Close stops the workspace's threads and gives up its lock.
func (w *Workspace) Close() error {
	w.machine.Close()
	err := os.RemoveAll(w.scratch)
	if w.lock != nil {
		err = errors.Join(err, w.lock.Unlock())
	}
	return err
}

// Parallelism returns the work done so far and its critical path, each by stage.
func (w *Workspace) Parallelism() (work, path map[string]time.Duration) {
	return w.machine.Baker.Parallelism()
}

// Dir returns the project's folder.
func (w *Workspace) Dir() string { return w.project.Dir }

// Out returns the output folder.
func (w *Workspace) Out() string { return w.project.Out }

// SettingsFile returns the path of kiln.toml, for editing. If there is none, it writes the fitted settings there.
func (w *Workspace) SettingsFile() string {
	_ = w.project.KeepSettings(context.Background()) // the editor then starts a new file
	return w.project.SettingsFile()
}

// Bake brings the output folder up to date. Emit is called by one goroutine at a time, and must not
// block for long.
func (w *Workspace) Bake(ctx context.Context, emit func(Event)) error {
	w.events.sink = emit
	err := w.bake(ctx)
	if err != nil && ctx.Err() == nil {
		emit(Failed{err.Error()})
	}
	return err
}

func (w *Workspace) bake(ctx context.Context) error {
	start := time.Now()
	world, err := w.load(ctx)
	w.events.warnOfNew(world.Warnings)
	switch {
	case err != nil:
		return err
	case world.Files == 0:
		return project.BadInputf("there is no scene that Kiln can read in %s, or [scene] include and exclude "+
			"leave none: export a scene there, or try `kiln demo`", w.Dir())
	case len(world.Chunks) == 0:
		return project.BadInputf("the scenes in %s have no triangles to bake", w.Dir())
	}
	r := w.newRound(start)
	if err := r.prepare(world, nil); err != nil {
		return err
	}
	if err := forgetLiveDir(w.project); err != nil {
		return err
	}
	w.machine.Assets.Retain(world.Assets())
	return r.run(ctx)
}

// read also refuses a world that this machine cannot denoise.
func (w *Workspace) read(ctx context.Context, hooks project.Hooks) (*project.World, error) {
	world, err := w.loader.Read(ctx, hooks)
	if err != nil {
		return world, err
	}
	return world, project.BadInput(machine.CheckDenoiser(world.Config.Trace.Denoise))
}

// load reads the project and plans it.
func (w *Workspace) load(ctx context.Context) (*project.World, error) {
	world, err := w.read(ctx, project.Hooks{})
	if err != nil {
		return world, err
	}
	return world.Plan(ctx)
}
