package build

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/internal/build/machine"
	"kiln/internal/project/assets"
	"kiln/scene"
)

// errTraceHere ends a task on the cluster, so that it is run on this machine instead.
var errTraceHere = errors.New("the job is to be traced here")

// remote gets results from a cluster, gives it others, and tells the user how it stands. It is safe for concurrent
// use. A nil remote has no results, and tells nothing.
type remote struct {
	cluster Cluster
	only    bool // whether this machine must not trace
	assets  *assets.Store
	emit    func(Event)

	warned sync.Map // the causes warned of since the cluster was last well
	shared sync.Map // the results that the team's cache has been offered
	mu     sync.Mutex
	told   Machines
}

func newRemote(cluster Cluster, only bool, store *assets.Store, emit func(Event)) *remote {
	if cluster == nil {
		return nil
	}
	return &remote{cluster: cluster, only: only, assets: store, emit: emit}
}

func (r *remote) warnOnce(warning scene.Warning) {
	if _, warned := r.warned.LoadOrStore(warning.Cause, true); !warned {
		r.emit(Warning{warning.Text})
	}
}

// tellMachines tells how the cluster stands if that is news, and returns why it can take no job, if it cannot.
func (r *remote) tellMachines() (problem string) {
	if r == nil {
		return ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	now := r.cluster.Machines()
	if !reflect.DeepEqual(now, r.told) {
		r.emit(now)
	}
	if now.Problem == "" && r.told.Problem != "" {
		r.warned.Clear()
	}
	r.told = now
	for _, worker := range now.Workers {
		if worker.Problem != "" {
			warning := scene.Warnf("worker %s is left out: %s", worker.Name, worker.Problem)
			r.warnOnce(warning.About(warning.Text))
		}
	}
	return now.Problem
}

func (r *remote) candidates(ctx context.Context, job *plan.Job) []machine.ResultID {
	if r == nil {
		return nil
	}
	return r.cluster.Candidates(ctx, job)
}

// get returns a job's result from the team's cache or, if onWorker is set, from a worker. It returns nil if the job is
// to be traced here.
func (r *remote) get(ctx context.Context, job *plan.Job, onWorker bool) (*bake.Raw, Delivery, error) {
	if r == nil {
		return nil, Delivery{}, nil
	}
	if found := r.cluster.Fetch(ctx, job); found.Result != nil {
		if raw := r.accept(ctx, found); raw != nil {
			return raw, found, nil
		}
	}
	if problem := r.tellMachines(); problem != "" && ctx.Err() == nil {
		then := "going on with this machine alone"
		if r.only {
			then = "waiting"
		}
		r.warnOnce(scene.Warnf("%s; %s", problem, then).About(problem))
	}
	if !onWorker && !r.only {
		return nil, Delivery{}, nil
	}
	got, err := r.cluster.Trace(ctx, job, r.assets)
	if err == nil {
		if raw := r.accept(ctx, got); raw != nil {
			return raw, got, nil
		}
		err = errors.New("a worker sent a result that cannot be read")
	}
	if ctx.Err() != nil {
		err = context.Cause(ctx)
	} else if !r.only {
		r.warnOnce(scene.Warnf("chunk %s: %v; tracing it on this machine", job.ID, err))
		err = errTraceHere
	}
	return nil, Delivery{}, err
}

// accept decodes a result from the team's cache, or else drops it there and returns nil.
func (r *remote) accept(ctx context.Context, d Delivery) *bake.Raw {
	raw := decodeResult(d.Result)
	if raw == nil {
		r.cluster.Forget(ctx, d.ID)
	} else {
		r.shared.Store(d.ID, true)
	}
	return raw
}

// share offers a result to the team's cache. If that fails, the bake is no worse for it.
func (r *remote) share(ctx context.Context, id machine.ResultID, read func() []byte) error {
	err := r.cluster.Share(ctx, id, read)
	if err == nil {
		r.shared.Store(id, true)
	} else if ctx.Err() == nil {
		r.warnOnce(scene.Warnf("not all of this bake is in the team's cache: %v", err))
	}
	return err
}

// offload shares a round's portable tasks between this machine's scheduler and the cluster.
type offload struct {
	remote    *remote // nil if no task is portable
	scheduler *scheduler

	machines Machines
	tasks    []*task // on the cluster
	recalled *task   // one of those that has been asked back
}

func (o *offload) update() {
	if o.remote != nil {
		o.machines = o.remote.cluster.Machines()
	}
}

// allowedHere returns which tasks this machine may start. While there are workers it takes only as
// many jobs as keep its threads busy, or a large machine would leave them none.
func (o *offload) allowedHere() func(*task) bool {
	room := 2 + o.scheduler.threads/8
	for _, t := range o.scheduler.running {
		if t.portable {
			room--
		}
	}
	return func(t *task) bool { return !t.portable || !o.remote.only && (room > 0 || o.machines.Problem != "") }
}

// balance starts as many tasks on the cluster as keep its workers busy. If this machine has nothing to do, it asks
// for the last one back that no worker has started.
func (o *offload) balance(ctx context.Context, run func(context.Context, *task)) {
	if o.remote == nil {
		return
	}
	room := 0
	for _, worker := range o.machines.Workers {
		if worker.Problem == "" {
			room += 3 + worker.Threads/4 // those being traced, one being fetched, and one in the queue
		}
	}
	if o.remote.only {
		const fetchesAtOnce = 4 // the team's cache serves even where there is no worker
		room = max(room, fetchesAtOnce)
	}
	for len(o.tasks) < room {
		t := o.scheduler.steal(func(t *task) bool { return t.portable })
		if t == nil {
			break
		}
		var own context.Context
		own, t.recall = context.WithCancelCause(ctx)
		o.tasks = append(o.tasks, t)
		go run(own, t)
	}
	if o.remote.only || len(o.scheduler.running) > 0 || o.recalled != nil {
		return
	}
	started := o.started()
	for _, t := range slices.Backward(o.tasks) {
		if _, ok := started[t.chunk.Key]; !ok {
			o.recalled = t
			t.recall(errTraceHere)
			return
		}
	}
}

// end notes that a task is no longer on the cluster, if it was.
func (o *offload) end(t *task) {
	if t.recall != nil {
		t.recall(nil)
		t.recall = nil
		o.tasks = without(o.tasks, t)
	}
	if o.recalled == t {
		o.recalled = nil
	}
}

// started returns how far each job that a worker has taken has come.
func (o *offload) started() map[scene.Hash]MachineJob {
	jobs := map[scene.Hash]MachineJob{}
	for _, worker := range o.machines.Workers {
		for _, job := range worker.Jobs {
			jobs[job.Key] = job
		}
	}
	return jobs
}
