package cluster

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"kiln/bake"
	"kiln/bake/plan"
	"kiln/internal/base/atomicfile"
	"kiln/internal/base/testtool"
)

// The workers of these tests are this program, started again with a role in this variable.
const roleVariable = "KILN_TEST_WORKER"

// role is a worker, and the fault that it is to have.
type role struct {
	Name, Format, Flavor, Cache string
	Access                      Access
	Lease, Stall                time.Duration
	Memory, CacheSize           int64
	// Fault strikes as tracing starts: on Chunk, or else on every job.
	Fault, Chunk string
}

// The faults.
const (
	holds  = "holds" // waits until it is told to go on
	hangs  = "hangs" // for ever, and deaf to being stopped
	dies   = "dies"
	panics = "panics"
)

// struck is the note that a worker gives as its fault strikes.
const struck NoteKind = "struck"

type line struct {
	Note
	Event NoteKind
}

// never is how long a test waits for what must come.
const never = 3 * time.Minute

func quickParams(lease time.Duration) params {
	const tick = 50 * time.Millisecond
	return params{
		format: ownFormat, heartbeat: tick, lease: lease, poll: tick, rollCall: shortLease, linger: tick, ackTimeout: min(lease, longLease/2), workerTimeout: never, stallTimeout: time.Hour,
	}
}

func TestMain(m *testing.M) {
	var r role
	if json.Unmarshal([]byte(os.Getenv(roleVariable)), &r) != nil {
		atomicfile.Inject(func(bool) error { return nil }) // so that no bake waits for the disk
		os.Exit(m.Run())
	}
	if err := r.play(); err != nil {
		fmt.Printf("%s\n", encode(line{Note{Message: err.Error()}, "failed"}))
		os.Exit(1)
	}
}

// play works until its input is closed. A line of input ends its holding.
func (r role) play() error {
	ctx, stop := context.WithCancel(context.Background())
	released := make(chan struct{})
	go func() {
		if _, err := fmt.Scanln(); err == nil {
			close(released)
			_, _ = io.Copy(io.Discard, os.Stdin)
		}
		stop()
	}()
	t := quickParams(r.Lease)
	t.format, t.stallTimeout = cmp.Or(r.Format, t.format), cmp.Or(r.Stall, t.stallTimeout)
	w, err := newWorker(ctx, WorkerOptions{
		Access: r.Access, Name: r.Name, Version: "v0." + t.format, Threads: 1, Memory: r.Memory, CacheDir: r.Cache, CacheSize: cmp.Or(r.CacheSize, 1<<30),
		Tell: func(n Note) { fmt.Printf("%s\n", encode(line{n, n.Kind})) },
	}, t)
	if err != nil {
		return err
	}
	w.flavors.Plain = cmp.Or(r.Flavor, w.flavors.Plain)
	w.trace = func(ctx context.Context, job *plan.Job, meter *bake.Meter) ([]byte, error) {
		if r.Fault != "" && cmp.Or(r.Chunk, job.ID) == job.ID {
			w.tell(Note{Kind: struck, Chunk: job.ID})
			switch r.Fault {
			case holds:
				select {
				case <-ctx.Done():
				case <-released:
				}
			case hangs:
				select {}
			case dies:
				os.Exit(3)
			case panics:
				panic("a flaw in the tracer")
			}
		}
		return w.traceJob(ctx, job, meter)
	}
	return w.run(ctx)
}

// journal keeps what happens, for a test to wait on and to count.
type journal[T any] struct {
	mu      sync.Mutex
	entries []T
	grown   chan struct{}
}

func (j *journal[T]) add(entry T) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.entries = append(j.entries, entry)
	if j.grown != nil {
		close(j.grown)
		j.grown = nil
	}
}

func (j *journal[T]) all() []T {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.entries)
}

// await returns the nth entry that matches, counting from 1.
func (j *journal[T]) await(t testing.TB, nth int, matches func(T) bool) T {
	t.Helper()
	for limit := time.After(never); ; {
		j.mu.Lock()
		found := slices.DeleteFunc(slices.Clone(j.entries), func(entry T) bool { return !matches(entry) })
		if j.grown == nil {
			j.grown = make(chan struct{})
		}
		grown := j.grown
		j.mu.Unlock()
		if len(found) >= nth {
			return found[nth-1]
		}
		select {
		case <-grown:
		case <-limit:
			t.Fatalf("it never came; there was only %.3000s", fmt.Sprintf("%+v", j.all()))
		}
	}
}

// process is a program that ends with its test.
type process struct {
	*exec.Cmd
	journal[string] // the lines of its output and its errors
	t               *testing.T
	input           io.WriteCloser
	ended           chan struct{}
}

func start(t *testing.T, env []string, program string, args ...string) *process {
	t.Helper()
	p := &process{Cmd: exec.Command(program, args...), t: t, ended: make(chan struct{})}
	p.Env = append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "NATS_") }), env...)
	p.Env = append(p.Env, "GORACE=atexit_sleep_ms=0")
	output, err := p.StdoutPipe()
	must(t, err)
	p.Stderr = p.Stdout
	p.input, err = p.StdinPipe()
	must(t, err)
	must(t, p.Start())
	go func() {
		for lines := bufio.NewScanner(output); lines.Scan(); {
			p.add(lines.Text())
		}
		_ = p.Wait()
		close(p.ended)
	}()
	t.Cleanup(func() {
		p.kill()
		if said := strings.Join(p.all(), "\n"); strings.Contains(said, "DATA RACE") {
			t.Error(said)
		}
	})
	return p
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (p *process) kill() {
	_ = p.Process.Kill()
	<-p.ended
}

// status waits for the process to end.
func (p *process) status() int {
	p.t.Helper()
	select {
	case <-p.ended:
	case <-time.After(never):
		p.t.Fatalf("it does not end; it said %q", p.all())
	}
	return p.ProcessState.ExitCode()
}

func (p *process) says(text string) string {
	p.t.Helper()
	return p.await(p.t, 1, func(line string) bool { return strings.Contains(line, text) })
}

func noteIn(text string) (l line) {
	_ = json.Unmarshal([]byte(text), &l)
	return l
}

func (p *process) awaitNote(kind NoteKind, nth int) Note {
	p.t.Helper()
	return noteIn(p.await(p.t, nth, func(text string) bool { return noteIn(text).Event == kind })).Note
}

func (p *process) notes(kind NoteKind) (notes []Note) {
	for _, text := range p.all() {
		if l := noteIn(text); l.Event == kind {
			notes = append(notes, l.Note)
		}
	}
	return notes
}

func (p *process) release() {
	_, err := fmt.Fprintln(p.input)
	must(p.t, err)
}

// stop stops a worker cleanly, after which all its notes are in.
func (p *process) stop() {
	p.t.Helper()
	_ = p.input.Close()
	if p.status() != 0 {
		p.t.Fatalf("the worker failed: %q", p.all())
	}
}

// A serverKind starts a server on a loopback port, which is any free one if it is 0.
type serverKind func(t *testing.T, dir, port string) (url string, stop func())

func embedded(t *testing.T, dir, port string) (string, func()) {
	s, err := Serve(ServerOptions{Listen: port, Dir: dir, Limits: DefaultLimits, Warn: func(string) {}})
	must(t, err)
	stop := sync.OnceFunc(func() { _ = s.Close() })
	t.Cleanup(stop)
	return s.URL, stop
}

func installed(t *testing.T, dir, port string) (string, func()) {
	url, p := natsServer(t, "-js", "-sd", dir, "-p", map[bool]string{true: "-1", false: port}[port == "0"])
	return url, p.kill
}

func natsServer(t *testing.T, flags ...string) (string, *process) {
	p := start(t, nil, testtool.Program(t, "nats-server"), append([]string{"-a", "127.0.0.1"}, flags...)...)
	_, address, _ := strings.Cut(p.says("Listening for client connections"), "connections on ")
	p.says("Server is ready")
	return "nats://" + address, p
}
