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

	"kiln/scene"
)

// event is as much of kiln's --json as is needed here.
type event struct {
	Event, Chunk, Message string
	Edits                 []string
	Chunks                []struct {
		ID, State string
		Bounds    scene.Box
	}
	Traced, Published int
	URL, Input        string
	Bytes             int64
}

// process is a running kiln.
type process struct {
	*exec.Cmd
	events *json.Decoder
}

func (b *bench) start(command string) (*process, error) {
	return b.launch(slices.Concat([]string{command, b.dir}, b.flags)...)
}

func (b *bench) launch(args ...string) (*process, error) {
	cmd := exec.Command(b.kiln, append(args, "--json")...)
	cmd.Stderr = os.Stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	return &process{cmd, json.NewDecoder(out)}, cmd.Start()
}

// await reads up to the next event of one of some kinds.
func (p *process) await(kinds ...string) (event, error) {
	for {
		var e event
		switch err := p.events.Decode(&e); {
		case err != nil:
			return e, fmt.Errorf("kiln sent no %s event: %w", kinds[0], err)
		case e.Event == "failed":
			return e, errors.New(e.Message)
		case slices.Contains(kinds, e.Event):
			return e, nil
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

func (b *bench) bake() (outcome, error) {
	start := time.Now()
	p, err := b.start("bake")
	if err != nil {
		return outcome{}, err
	}
	var idle event
	plan, err := p.await("planned")
	if err == nil {
		idle, err = p.await("idle")
	}
	if err := errors.Join(err, p.Wait()); err != nil {
		return outcome{}, err
	}
	return outcome{
		seconds: time.Since(start).Seconds(), cpu: p.cpu(), peak: peakMemory(p.ProcessState),
		traced: idle.Traced, published: idle.Published, edit: strings.Join(plan.Edits, "; "),
	}, nil
}

// draft moves the target on under a watch, and times the draft of the chunk that holds it.
func (b *bench) draft(moved *target) (seconds float64, chunk string, err error) {
	p, err := b.start("watch")
	if err != nil {
		return 0, "", err
	}
	defer func() { _, _ = p.Process.Kill(), p.Wait() }() // a watch has no end of its own
	if _, err := p.await("idle"); err != nil {
		return 0, "", err
	}
	// Half a step back is a place that the cache has not seen, and still in one of the two chunks.
	if err := moved.move(-b.metres / 2); err != nil {
		return 0, "", err
	}
	saved := time.Now()
	plan, err := p.await("planned")
	chunk = moved.chunkIn(plan)
	for err == nil {
		var e event
		e, err = p.await("drafted", "idle")
		switch {
		case e.Event == "idle":
			err = fmt.Errorf("the watch sent no draft of chunk %s", chunk)
		case err == nil && e.Chunk == chunk:
			return time.Since(saved).Seconds(), chunk, nil
		}
	}
	return 0, "", err
}
