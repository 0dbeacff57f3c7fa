// Package cluster sends jobs to other machines and brings their results back, through NATS JetStream.
//
// A Coordinator puts a job and all that it names in a bucket of inputs, and a ticket in a work queue.
// A worker takes the ticket, puts the result in a bucket of results, which is also the team's cache,
// and publishes the outcome. Everything is named by its content, so any step may be done twice. Outcomes
// and workers' statuses may be lost: they only make a coordinator look at the buckets sooner.
package cluster

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/config"
	"kiln/internal/base/codec"
	"kiln/internal/build"
	"kiln/internal/build/machine"
	"kiln/internal/project/assets"
	"kiln/scene"
)

// Raise protocolVersion with any change to the messages in this file but workerStatus, which every
// version must be able to read.
const protocolVersion = 2

// ownFormat is the same in two programs that can share work. It is part of every name on the server,
// so that they never meet the jobs or results of any other.
var ownFormat = scene.HashOf(fmt.Append(nil, protocolVersion, plan.Revision,
	payloads.Schema(), skies.Schema(), codec.New[scene.Mesh]().Schema(), codec.New[bake.Raw]().Schema(),
)).String()[:12]

// The subjects. Those that end in a dot go on with a format, a dot and a job's key.
const (
	ticketSubject     = "kiln.job."
	outcomeSubject    = "kiln.verdict."
	withdrawalSubject = "kiln.withdrawal."
	statusSubject     = "kiln.report"
	rollCallSubject   = "kiln.rollcall"
)

// keyOf returns the job's key at the end of a subject.
func keyOf(subject string) (key scene.Hash, err error) {
	err = key.UnmarshalText([]byte(subject[strings.LastIndexByte(subject, '.')+1:]))
	return key, err
}

// params are the format and the timings that the machines of a cluster share.
type params struct {
	format        string
	heartbeat     time.Duration // between a worker's statuses
	lease         time.Duration // of silence, after which a worker is taken for dead
	poll          time.Duration // between looks at a job that no worker has, and between tries to connect
	rollCall      time.Duration // that workers have to answer a new coordinator
	linger        time.Duration // before a job is withdrawn, in which the next round may request it again
	ackTimeout    time.Duration // that the server has to take or drop a ticket, since the user may be waiting to quit
	workerTimeout time.Duration // without a worker, after which a request fails
	stallTimeout  time.Duration // without progress, after which a worker gives up
}

var defaultParams = params{
	format: ownFormat, heartbeat: time.Second, lease: 10 * time.Second, poll: 2 * time.Second,
	rollCall: 300 * time.Millisecond, linger: time.Second, ackTimeout: 3 * time.Second,
	workerTimeout: 30 * time.Second, stallTimeout: 10 * time.Minute,
}

func (p *params) subject(kind string, key scene.Hash) string { return kind + p.name(key) }

func (p *params) name(key scene.Hash) string { return p.format + "." + key.String() }

// maxCrashes is how many workers may vanish with a job before it is blamed for it.
const maxCrashes = 3

// payload is a job as it travels. Its skies, like its meshes and images, go once for all jobs.
type payload struct {
	Job   *plan.Job
	Sky   scene.Hash   // its key
	Skies []scene.Hash // those of its scenarios
}

// leftOut is all of a job that is not sent, since light does not depend on it. Any other field
// travels, with no need to name it.
var leftOut = []string{
	"plan.Job.Sky", "plan.Job.Skies", "plan.Job.Duplicates",
	"plan.Object.Name", "plan.Object.File", "plan.Object.Extras", "scene.Light.Extras",
	"plan.Object.shape", "plan.Object.proxy", "plan.Object.surface", // only planning reads these
}

var (
	payloads = codec.New[payload](leftOut...)
	skies    = codec.New[scene.Sky]()
)

func decodeSky(key scene.Hash, data []byte) (*plan.Sky, error) {
	sky, err := skies.Unmarshal(data)
	if err != nil {
		return nil, err
	}
	p := sky.Image
	if p != nil && (p.Width < 1 || p.Height < 1 || len(p.Pix)%p.Width != 0 || len(p.Pix)/p.Width != p.Height) {
		return nil, errors.New("the sky's image is not of its stated size")
	}
	if ready := plan.NewSky(*sky); ready.Key == key {
		return ready, nil
	}
	return nil, assets.ErrWrongHash
}

// ticket is a job's place in the queue.
type ticket struct {
	Chunk    string     `json:"chunk"`
	Payload  scene.Hash `json:"payload"`
	Denoiser string     `json:"denoiser"`          // which the flavor of its result depends on
	Avoid    []string   `json:"avoid,omitempty"`   // the workers that have failed at it
	Crashes  uint8      `json:"crashes,omitempty"` // before it was last handed back
}

// outcome is what became of a ticket.
type outcome struct {
	Worker  string `json:"worker"`
	Machine string `json:"machine"`
	Rays    uint64 `json:"rays,omitempty"`

	Error   string     `json:"error,omitempty"`
	Missing scene.Hash `json:"missing,omitzero"` // an input that was damaged or not there
	Poison  bool       `json:"poison,omitempty"` // no other worker is to try
}

// workerStatus is what a worker says of itself.
type workerStatus struct {
	build.Machine
	Format  string  `json:"format"`
	Flavors flavors `json:"flavors"`
	Leaving bool    `json:"leaving,omitempty"`
}

// flavors are a machine's: for jobs that use Open Image Denoise, and for the others.
type flavors struct {
	Plain string `json:"plain"`
	OIDN  string `json:"oidn"`
}

func ownFlavors() flavors { return flavors{machine.Flavor(""), machine.Flavor(config.DenoiseOIDN)} }

// result names what a machine of these flavors makes of a job.
func (f flavors) result(job scene.Hash, denoiser string) machine.ResultID {
	if denoiser == config.DenoiseOIDN {
		return machine.ResultID{Job: job, Flavor: f.OIDN}
	}
	return machine.ResultID{Job: job, Flavor: f.Plain}
}

func encode(message any) []byte {
	data, _ := json.Marshal(message) // they hold only text and finite numbers
	return data
}

func decode[T any](data []byte) (message T, err error) {
	const maxBytes = 64 << 10
	if len(data) > maxBytes {
		return message, errors.New("the message is too long")
	}
	err = json.Unmarshal(data, &message)
	return message, err
}

// firstLine returns the start of the first line of a text from another machine.
func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return fmt.Sprintf("%.300s", line)
}
