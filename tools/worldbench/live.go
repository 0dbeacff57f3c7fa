package main

import (
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"kiln/internal/base/plain"
)

// live opens a baked project, and moves the target again and again. Each move cuts the last one's round short.
func (b *bench) live() {
	const moves, rest = 5, 5 * time.Second
	moved := findTarget(b.dir, b.object)
	at, shared := moved.bounds.Center(), b.flags
	if r := b.reach; r > 0 {
		b.flags = append(slices.Clip(shared), fmt.Sprintf("--only=%g,%g:%g,%g", at[0]-r, at[2]-r, at[0]+r, at[2]+r))
	}
	fmt.Printf("baked        %d chunks round %s\n", b.bake().published, moved.name)

	focus := fmt.Sprintf("--focus=%g,%g,%g", at[0], at[1], at[2])
	p := b.start(append([]string{"watch", b.dir, focus}, shared...)...)
	defer p.stop()
	saves, times := make(chan time.Time, 1), make(chan float64, moves)
	var working atomic.Bool // whether the last move has been planned
	go func() {             // it reads all the time, so that kiln never waits for the pipe
		defer close(times)
		defer working.Store(true)
		for changed := false; ; {
			var e event
			if p.events.Decode(&e) != nil || e.Event == "failed" {
				return
			}
			if changed && e.Event == "live" {
				times <- time.Since(<-saves).Seconds()
			}
			working.Store(e.Event == "planned" || working.Load() && e.Event != "changed")
			changed = e.Event == "changed" || changed && e.Event != "live"
		}
	}()
	var all []float64
	time.Sleep(2 * rest) // for loading
	for range moves {
		moved.move(b.metres / moves)
		saves <- time.Now()
		seconds, shown := <-times
		if !shown {
			check(errors.New("the watch failed before it showed the move"))
		}
		all = append(all, seconds)
		time.Sleep(rest)
	}
	for !working.Load() { // the peak must include the plan and the final bake
		time.Sleep(rest)
	}
	time.Sleep(4 * rest)
	p.stop()
	fmt.Printf("first light  %.2f s, the median of %.2f\n", slices.Sorted(slices.Values(all))[moves/2], all)
	fmt.Printf("peak RSS     %s\n", plain.Bytes(peakMemory(p.ProcessState)))
}
