package tui

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	tea "charm.land/bubbletea/v2"

	"kiln/internal/build"
	"kiln/internal/project"
	"kiln/internal/render"
	"kiln/tui/internal/pane"
)

// mailbox stands between the baker and the update loop. Posting never waits for the interface, and
// routine news is delivered in batches, since every frame takes time from the bake.
type mailbox struct {
	viewers         *pane.Viewers
	scenarios       []*render.Viewer // those of the last plan
	routine, urgent chan struct{}
	interval        atomic.Int64                // between routine batches, as a time.Duration
	shown           weak.Pointer[project.World] // by the last live light

	mu    sync.Mutex
	batch batch
}

// batch is the news since the last one. It is empty if only a picture was finished.
type batch struct {
	events  []timedEvent
	redrawn bool // whether the events change any picture
}

type timedEvent struct {
	build.Event
	at time.Time
}

func newMailbox(viewers *pane.Viewers) *mailbox {
	return &mailbox{
		viewers: viewers, scenarios: viewers.SetScenarios(nil),
		routine: make(chan struct{}, 1), urgent: make(chan struct{}, 1),
	}
}

// setInterval spaces the batches by what a frame costs, which goes with the size of the screen.
func (b *mailbox) setInterval(cells int) {
	b.interval.Store(int64(max(200*time.Millisecond, time.Duration(cells)*35*time.Microsecond)))
}

func (b *mailbox) post(event build.Event) {
	shown := b.shown
	redrawn, urgent := b.tellViewers(event), false
	switch event.(type) {
	case build.Changed, build.Planned, build.Failed, build.Stopped, build.Idle:
		urgent = true
	case build.Live:
		urgent = b.shown != shown // the first light of an edit
	}
	b.mu.Lock()
	b.batch = batch{append(b.batch.events, timedEvent{event, time.Now()}), b.batch.redrawn || redrawn}
	b.mu.Unlock()
	b.wake(urgent)
}

// tellViewers passes on what an event says of the live folder, and reports whether pictures may have changed.
func (b *mailbox) tellViewers(event build.Event) bool {
	each := func(tell func(*render.Viewer)) {
		for _, v := range b.scenarios {
			tell(v)
		}
	}
	switch e := event.(type) {
	case build.Planned:
		plan := render.Plan{Stage: e.Stage, Prefabs: e.Prefabs, Placements: e.Placements}
		for _, c := range e.Chunks {
			plan.Chunks = append(plan.Chunks, render.PlannedChunk{
				ID: c.ID, Bounds: c.Bounds, Baked: c.Measures != nil,
			})
		}
		lightings := map[*render.Viewer]*render.Lighting{}
		if e.Config != nil {
			b.scenarios = b.viewers.SetScenarios(e.Config.ScenarioNames())
			b.viewers.Light(e.Lighting, e.Config, func(v *render.Viewer, l *render.Lighting) { lightings[v] = l })
		}
		for _, v := range b.scenarios {
			plan.Lighting = lightings[v]
			v.SetPlan(plan)
		}
	case build.Live:
		if e.World != nil && weak.Make(e.World) != b.shown {
			b.shown = weak.Make(e.World)
			b.viewers.Light(e.World.Lighting, e.World.Config, (*render.Viewer).SetLighting)
		}
		each(func(v *render.Viewer) { v.Reload(e.Chunks...) })
	case build.Measured:
		b.scenarios[0].SetSeams(e.Chunk, e.Measures)
		for i, v := range b.scenarios[1:min(len(b.scenarios), 1+len(e.Scenarios))] {
			v.SetSeams(e.Chunk, &e.Scenarios[i].Measures)
		}
	case build.Idle:
		each((*render.Viewer).Settle)
		each((*render.Viewer).EndRound)
	case build.Changed, build.Stopped, build.Failed:
		each((*render.Viewer).EndRound)
	default:
		return false
	}
	return true
}

// wake asks for a delivery: at once, or with the next routine one.
func (b *mailbox) wake(urgent bool) {
	signal := b.routine
	if urgent {
		signal = b.urgent
	}
	select {
	case signal <- struct{}{}:
	default:
	}
}

func (b *mailbox) take() (news batch) {
	b.mu.Lock()
	defer b.mu.Unlock()
	news, b.batch = b.batch, batch{}
	return news
}

// deliver sends batches until ctx ends. With no news it sleeps, and nothing else wakes the interface.
func (b *mailbox) deliver(ctx context.Context, send func(tea.Msg)) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-b.urgent:
		case <-b.routine:
			select {
			case <-ctx.Done():
			case <-b.urgent:
			case <-time.After(time.Duration(b.interval.Load())):
			}
		}
		send(b.take())
	}
}
