// Package cluster sends jobs to other machines and brings their results back, through NATS JetStream.
//
// A Coordinator puts a job and all that it names on a shelf of inputs, and a ticket in a work queue.
// A worker takes the ticket, puts the result on a shelf of results, which is also the team's cache,
// and gives its verdict. Everything is named by its content, so any step may be done twice. Verdicts
// and workers' reports may be lost: they only make a coordinator look at the shelves sooner.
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
	"kiln/scene"
)

// Raise protocolVersion with any change to the messages in this file but report, which every version
// must be able to read.
const protocolVersion = 2

// ownFormat is the same in two programs that can share work. It is part of every name on the server,
// so that they never meet the jobs or results of any other.
var ownFormat = scene.HashOf(fmt.Append(nil, protocolVersion, plan.Revision,
	payloads.Schema(), skies.Schema(), codec.New[scene.Mesh]().Schema(), codec.New[bake.Raw]().Schema())).String()[:12]

// The subjects. Those that end in a dot go on with a format, a dot and a job's key.
const (
	ticketSubject     = "kiln.job."
	verdictSubject    = "kiln.verdict."
	withdrawalSubject = "kiln.withdrawal."
	reportSubject     = "kiln.report"
	rollCallSubject   = "kiln.rollcall"
)

// keyOf returns the job's key at the end of a subject.
func keyOf(subject string) (key scene.Hash, err error) {
	err = key.UnmarshalText([]byte(subject[strings.LastIndexByte(subject, '.')+1:]))
	return key, err
}

// terms are what the machines of a cluster agree on.
type terms struct {
	format   string
	beat     time.Duration // between a worker's reports
	lease    time.Duration // of silence, after which a worker is taken for dead
	look     time.Duration // between looks at a job that no worker has, and between tries to connect
	rollCall time.Duration // that workers have to answer a new coordinator
	linger   time.Duration // before a job is withdrawn, in which the next round may order it again
	hurry    time.Duration // that the server has to take a ticket back, since the user may be waiting to quit
	patience time.Duration // without a worker, after which an order fails
	stall    time.Duration // without progress, after which a worker gives up
}

var usualTerms = terms{
	format: ownFormat, beat: time.Second, lease: 10 * time.Second, look: 2 * time.Second, rollCall: 300 * time.Millisecond,
	linger: time.Second, hurry: 3 * time.Second, patience: 30 * time.Second, stall: 10 * time.Minute,
}

func (t *terms) subject(kind string, key scene.Hash) string { return kind + t.name(key) }

func (t *terms) name(key scene.Hash) string { return t.format + "." + key.String() }

// mostDeaths is how many workers may vanish with a job before it is blamed for it.
const mostDeaths = 3

// ticket is a job's place in the queue.
type ticket struct {
	Chunk    string     `json:"chunk"`
	Payload  scene.Hash `json:"payload"`
	Denoiser string     `json:"denoiser"`         // which the flavor of its result depends on
	Avoid    []string   `json:"avoid,omitempty"`  // the workers that have failed at it
	Deaths   uint8      `json:"deaths,omitempty"` // before it was last handed back
}

// verdict is what became of a ticket.
type verdict struct {
	Worker  string `json:"worker"`
	Machine string `json:"machine"`
	Rays    uint64 `json:"rays,omitempty"`

	Error   string     `json:"error,omitempty"`
	Missing scene.Hash `json:"missing,omitzero"` // an input that was damaged or not there
	Deadly  bool       `json:"deadly,omitempty"` // no other worker is to try
}

// report is what a worker says of itself.
type report struct {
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
	const mostBytes = 64 << 10
	if len(data) > mostBytes {
		return message, errors.New("the message is too long")
	}
	err = json.Unmarshal(data, &message)
	return message, err
}

// brief returns the start of the first line of a text from another machine.
func brief(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return fmt.Sprintf("%.300s", line)
}
