package build

import (
	"context"

	"kiln/bake/plan"
	"kiln/internal/build/machine"
	"kiln/internal/project/assets"
	"kiln/scene"
)

// Cluster is other machines that trace jobs, and the cache that a team shares. A result is an encoded bake.Raw.
// The methods are called from many goroutines.
type Cluster interface {
	// Candidates returns the results that may stand for a job: this machine's, and then those of the workers' flavors.
	Candidates(ctx context.Context, job *plan.Job) []machine.ResultID
	// Fetch returns the first of those that is in the team's cache, or no result.
	Fetch(ctx context.Context, job *plan.Job) Delivery
	// Share puts a result in the team's cache, if it is not there and read gives one.
	Share(ctx context.Context, id machine.ResultID, read func() []byte) error
	// Forget takes a result out of the team's cache.
	Forget(ctx context.Context, id machine.ResultID)
	// Trace has a worker trace a job, whose meshes and images are in store. It is withdrawn if ctx ends first.
	Trace(ctx context.Context, job *plan.Job, store *assets.Store) (Delivery, error)
	// Machines says how the cluster stands. It does not block.
	Machines() Machines
}

// Delivery is a result, and where it came from.
type Delivery struct {
	ID      machine.ResultID
	Result  []byte
	Machine string // the one that traced it; empty if the team's cache had it all along
	Rays    uint64
}

// Machines is the event that tells of the cluster, whenever something in it has changed.
type Machines struct {
	Server  string    `json:"server"`            // without credentials
	Problem string    `json:"problem,omitempty"` // why no job can be sent now
	Workers []Machine `json:"workers"`
}

// Machine is one worker. Its counts run from its start, over every project that it has served.
type Machine struct {
	ID      string       `json:"id"` // new each time that it starts
	Name    string       `json:"name"`
	Version string       `json:"version"`
	Threads int          `json:"threads"`
	Problem string       `json:"problem,omitempty"` // why it takes none of this project's jobs
	Jobs    []MachineJob `json:"jobs"`

	RaysPerSecond float64 `json:"rays_per_second"`
	Traced        int     `json:"traced"`
	Failures      int     `json:"failures"`
	Received      int64   `json:"bytes_received"`
	Sent          int64   `json:"bytes_sent"`
}

// MachineJob is a job that a worker has taken.
type MachineJob struct {
	Chunk string     `json:"chunk"`
	Key   scene.Hash `json:"key"`
	Stage string     `json:"stage"` // fetch, one of a ChunkProgress's, or send
	Done  float64    `json:"done"`
}

func (Machines) Kind() string { return "machines" }
