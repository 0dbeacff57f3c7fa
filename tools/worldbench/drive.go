package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"
)

// event is as much of kiln's --json as is needed here.
type event struct {
	Event, Chunk, Message string
	Edits                 []string
	Traced, Published     int
	URL, Input            string
	Bytes                 int64
}

// process is a running kiln.
type process struct {
	*exec.Cmd
	events *json.Decoder
}

func (b *bench) start(args ...string) *process {
	cmd := exec.Command(b.kiln, append(args, "--json")...)
	cmd.Stderr = os.Stderr
	p := &process{cmd, json.NewDecoder(must(cmd.StdoutPipe()))}
	check(cmd.Start())
	return p
}

// stop ends a process, unless it has ended.
func (p *process) stop() {
	_ = p.Process.Kill()
	_ = p.Wait()
}

// await reads up to the next event of one of some kinds.
func (p *process) await(kinds ...string) event {
	for {
		var e event
		if err := p.events.Decode(&e); err != nil {
			check(fmt.Errorf("kiln sent no %s event: %w", kinds[0], err))
		} else if e.Event == "failed" {
			check(errors.New(e.Message))
		} else if slices.Contains(kinds, e.Event) {
			return e
		}
	}
}

// cpu returns the seconds that an ended process used.
func (p *process) cpu() float64 {
	return (p.ProcessState.UserTime() + p.ProcessState.SystemTime()).Seconds()
}

// outcome is what one `kiln bake` did and took.
type outcome struct {
	seconds, cpu      float64
	peak              int64
	traced, published int
	edit              string
}

func (b *bench) bake() outcome {
	start := time.Now()
	p := b.start(append([]string{"bake", b.dir}, b.flags...)...)
	defer p.stop()
	plan := p.await("planned")
	idle := p.await("idle")
	check(p.Wait())
	return outcome{
		seconds: time.Since(start).Seconds(), cpu: p.cpu(), peak: peakMemory(p.ProcessState),
		traced: idle.Traced, published: idle.Published, edit: strings.Join(plan.Edits, "; "),
	}
}
