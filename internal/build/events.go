package build

import (
	"slices"
	"sync"
	"time"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/project"
	"kiln/scene"
	"kiln/scene/quality"
)

// Event is one thing that happened. The workstation, the progress bar and --json all read the same
// events. A round runs from Planned to Idle, Stopped or Failed, unless a newer Planned cuts it short.
// Times in seconds count from the start of the round: the save, or the start of the program.
type Event interface {
	Kind() string // its name in JSON
}

// emitter passes events on one at a time.
type emitter struct {
	mu     sync.Mutex
	sink   func(Event)
	warned map[string]bool // by the last load
}

func (e *emitter) emit(event Event) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.sink(event)
}

// emitFor passes on an event of a round, unless that has been silenced.
func (e *emitter) emitFor(r *round, event Event) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if !r.silenced {
		switch event.(type) {
		case Planned:
			r.announced = true
		case Idle, Stopped:
			r.concluded = true
		}
		e.sink(event)
	}
}

// silence keeps the last events of a round that is being stopped from mixing with those of the next.
func (e *emitter) silence(r *round) {
	e.mu.Lock()
	defer e.mu.Unlock()
	r.silenced = true
}

// warnOfNew passes on the warnings of a load that the last one did not have.
func (e *emitter) warnOfNew(warnings []scene.Warning) {
	news := slices.DeleteFunc(slices.Clone(warnings), func(w scene.Warning) bool { return e.warned[w.Text] })
	for _, message := range project.Summarize(news) {
		e.emit(Warning{message})
	}
	e.warned = map[string]bool{}
	for _, w := range warnings {
		e.warned[w.Text] = true
	}
}

// Changed says that files were saved and have settled.
type Changed struct {
	At    time.Time `json:"at"`
	Files []string  `json:"files"` // from the project's folder
}

// Planned says that the world has been read, and what is to be done. It lists every chunk.
type Planned struct {
	Seconds   float64     `json:"seconds"`
	Edits     []string    `json:"edits"` // what differs from the last plan: "Crate_12 moved in docks.glb"
	Chunks    []ChunkPlan `json:"chunks"`
	ChunkSize float64     `json:"chunk_size"`
	Files     int         `json:"files"`
	Objects   int         `json:"objects"`
	Triangles int         `json:"triangles"`
	Lights    int         `json:"lights"`

	Placements []baked.Placement `json:"placements,omitempty"` // the copies of the prefabs among Chunks

	Config   *config.Config   `json:"-"`
	Lighting project.Lighting `json:"-"`
	Explain  Explainer        `json:"-"`
	// Stage and Prefabs are what the manifest will say, for showing live light before it does.
	Stage   baked.World    `json:"-"`
	Prefabs []baked.Prefab `json:"-"`
}

// ChunkState says how a chunk in baked/ stands to the scenes.
type ChunkState string

// The states that a plan finds chunks in.
const (
	Current  ChunkState = "current"
	Stale    ChunkState = "stale"    // it needs tracing, or its result from the cache
	Restitch ChunkState = "restitch" // its light holds, but a neighbour's or a name has changed
	Locked   ChunkState = "locked"   // stale, and kept as it is because kiln.toml locks it
)

// ChunkPlan is one chunk in a plan.
type ChunkPlan struct {
	ID     string     `json:"id"`
	State  ChunkState `json:"state"`
	Reason string     `json:"reason,omitempty"` // why it is not current
	Prefab string     `json:"prefab,omitempty"` // its name, if it is a prefab; its boxes are then in its own space

	Bounds    scene.Box `json:"bounds"`  // its own objects
	Guard     scene.Box `json:"guard"`   // with the guard band
	Context   scene.Box `json:"context"` // the rings
	Objects   int       `json:"objects"`
	Triangles int       `json:"triangles"` // with its context
	Lights    int       `json:"lights"`
	Texels    int       `json:"texels"` // an estimate, of the texels that are traced
	Memory    int64     `json:"memory"` // an estimate, of the bytes that its job holds

	// Measures are those of the chunk in baked/, if there is one, however stale.
	Measures *quality.Measures `json:"-"`
	Baked    baked.Settings    `json:"-"` // what that one was baked with, if it says
	// Scenarios has its measures in the scenarios after the first.
	Scenarios []baked.ScenarioMeasures `json:"-"`
}

// In returns the chunk with the measures of one scenario. Those of the first stand in for any that it lacks.
func (c ChunkPlan) In(scenario string) ChunkPlan {
	for i := range c.Scenarios {
		if c.Scenarios[i].Name == scenario {
			c.Measures = &c.Scenarios[i].Measures
		}
	}
	c.Scenarios = nil
	return c
}

// Progress comes a few times a second while there is work.
type Progress struct {
	Seconds float64 `json:"seconds"`
	Done    float64 `json:"done"`         // the share of the round's work
	Left    float64 `json:"seconds_left"` // 0 until it is known
	Paused  bool    `json:"paused"`

	Queued int             `json:"queued"` // chunks not yet started
	Active []ChunkProgress `json:"active"`

	RaysPerSecond float64      `json:"rays_per_second"`
	Workers       []WorkerLoad `json:"workers"`
	Memory        MemoryUse    `json:"memory"`
	Stages        []StageTime  `json:"stages"` // in the order in which a chunk goes through them
}

// StageTime is the time that this machine's threads have spent on one stage in a round, added up.
type StageTime struct {
	Stage   string  `json:"stage"` // a ChunkProgress's, live, write or measure
	Seconds float64 `json:"seconds"`
}

// ChunkProgress is a chunk that is being worked on.
type ChunkProgress struct {
	ID    string  `json:"id"`
	Stage string  `json:"stage"` // unwrap, tree, texels, trace, probes, denoise or stitch
	Done  float64 `json:"done"`
}

// WorkerLoad is one thread of the pool.
type WorkerLoad struct {
	Load   float64 `json:"load"`   // the share of the time since the last event that it was busy
	Tasks  uint64  `json:"tasks"`  // since the start
	Steals uint64  `json:"steals"` // since the start
}

// MemoryUse is in bytes.
type MemoryUse struct {
	Budget  int64 `json:"budget"`
	Process int64 `json:"process"` // resident, as the system counts it
	Jobs    int64 `json:"jobs"`    // set aside for the chunks in flight
	Assets  int64 `json:"assets"`  // meshes, textures and unwraps
	Results int64 `json:"results"` // traced chunks, kept for stitching
	Live    int64 `json:"live"`    // what a watch keeps for its next preview
}

// Baked says that a chunk was traced to final quality.
type Baked struct {
	Chunk   string  `json:"chunk"`
	Reason  string  `json:"reason"`
	Seconds float64 `json:"seconds"`
	Took    float64 `json:"took"` // seconds from the start of its job to the end
	Rays    uint64  `json:"rays"`
	Machine string  `json:"machine,omitempty"` // the worker that traced it, if it was not this machine
}

// Cached says that a stale chunk's light was found in the cache.
type Cached struct {
	Chunk   string  `json:"chunk"`
	Reason  string  `json:"reason"`
	Seconds float64 `json:"seconds"`
}

// Published says that a chunk has been stitched and is current in baked/.
type Published struct {
	Chunk   string  `json:"chunk"`
	Seconds float64 `json:"seconds"`
}

// Measured carries a chunk's figures. It follows Published, and comes again, with the border seams,
// once the chunk's neighbours are published too.
type Measured struct {
	Chunk    string            `json:"chunk"`
	Texels   quality.Texels    `json:"texels"`
	Border   quality.Spread    `json:"border_seam"` // as shipped
	Joint    quality.Spread    `json:"joint_seam"`
	Noise    float64           `json:"noise"`
	Memory   quality.Memory    `json:"memory"`
	Complete bool              `json:"complete"` // whether the border seams are in
	Measures *quality.Measures `json:"-"`
	// Scenarios has its measures in the scenarios after the first.
	Scenarios []baked.ScenarioMeasures `json:"-"`
}

// Warning is something that the user should know, which does not stop the bake.
type Warning struct {
	Message string `json:"message"`
}

// Failed ends a round that met bad input or could not finish. A watch goes on with the next save.
type Failed struct {
	Message string `json:"message"`
}

// Tally sums up a round.
type Tally struct {
	Seconds    float64 `json:"seconds"`
	FirstLight float64 `json:"first_light,omitempty"` // when the live folder first showed a change
	Traced     int     `json:"traced"`
	Cached     int     `json:"cached"`
	Published  int     `json:"published"`
}

// Idle ends a round after which baked/ is current, but for chunks that are locked or not asked for.
type Idle struct {
	Tally
	BakeStatus BakeStatus `json:"-"`
}

// Stopped ends a round that leaves baked/ stale: it was cancelled, or only live light was asked for.
type Stopped struct {
	Tally
	Reason string `json:"reason"`
}

func (Changed) Kind() string   { return "changed" }
func (Planned) Kind() string   { return "planned" }
func (Progress) Kind() string  { return "progress" }
func (Baked) Kind() string     { return "baked" }
func (Cached) Kind() string    { return "cached" }
func (Published) Kind() string { return "published" }
func (Measured) Kind() string  { return "measured" }
func (Warning) Kind() string   { return "warning" }
func (Failed) Kind() string    { return "failed" }
func (Idle) Kind() string      { return "idle" }
func (Stopped) Kind() string   { return "stopped" }
