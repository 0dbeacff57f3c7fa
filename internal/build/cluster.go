package build

import (
	"context"
	"slices"

	"kiln/bake/plan"
	"kiln/scene"
)

// Cluster is other machines that trace jobs, and the cache that a team shares. A result is an encoded
// bake.Raw, named by its job's key. The methods are called from many goroutines.
type Cluster interface {
	// Fetch returns a result from the team's cache, or none if it is not to be had.
	Fetch(ctx context.Context, key scene.Hash) Delivery
	// Share puts a result in the team's cache, if it is not there and read gives one.
	Share(ctx context.Context, key scene.Hash, read func() []byte) error
	// Forget takes a result out of the team's cache.
	Forget(ctx context.Context, key scene.Hash)
	// Trace has a worker trace a job, which is withdrawn if ctx ends first.
	Trace(ctx context.Context, order Order) (Delivery, error)
	// Machines says how the cluster stands. It does not block.
	Machines() Machines
}

// Order is a job for another machine.
type Order struct {
	Job    *plan.Job
	Assets []scene.Hash // the meshes and images that it names
	Read   func(asset scene.Hash) ([]byte, error)
}

// Delivery is the answer to an Order.
type Delivery struct {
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

func (Machines) event() string { return "machines" }

// room returns how many jobs to have out, so that no worker waits for its next.
func (m *Machines) room() (jobs int) {
	for _, worker := range m.Workers {
		if worker.Problem == "" {
			jobs += 3 + worker.Threads/4 // those being traced, one being fetched, and one in the queue
		}
	}
	return jobs
}

// progress returns how far each job that a worker has taken has come.
func (m *Machines) progress() map[scene.Hash]MachineJob {
	taken := map[scene.Hash]MachineJob{}
	for _, worker := range m.Workers {
		for _, job := range worker.Jobs {
			taken[job.Key] = job
		}
	}
	return taken
}

// assetsOf returns the meshes and the images that tracing a job reads.
func assetsOf(job *plan.Job) (meshes, images []scene.Hash) {
	seen := map[scene.Hash]bool{}
	var materials [][]*scene.Material
	for _, m := range job.Members {
		if !seen[m.Mesh] {
			seen[m.Mesh], meshes = true, append(meshes, m.Mesh)
		}
		if !seen[m.Paint] {
			seen[m.Paint], materials = true, append(materials, m.Materials)
		}
	}
	return meshes, imagesOf(lighting, materials...)
}

func (w *Workspace) order(job *plan.Job) Order {
	meshes, images := assetsOf(job)
	return Order{Job: job, Assets: slices.Concat(meshes, images), Read: w.assets.Encoded}
}
