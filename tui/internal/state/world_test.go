package state

import (
	"testing"
	"time"

	"kiln/internal/build"
)

func apply(w *World, events ...build.Event) {
	for _, e := range events {
		w.Apply(e, time.Time{})
	}
}

func stale(ids ...string) (plan build.Planned) {
	plan.ChunkSize = 32
	for _, id := range ids {
		plan.Chunks = append(plan.Chunks, build.ChunkPlan{ID: id, State: build.Stale, Reason: "new"})
	}
	return plan
}

func TestAChunkFollowsItsEvents(t *testing.T) {
	w := New(time.Time{})
	working := build.Progress{Active: []build.ChunkProgress{{ID: "0_0"}}}
	for _, step := range []struct {
		event build.Event
		want  Status
	}{
		{stale("0_0"), Queued},
		{build.Live{Chunks: []string{"0_0"}, Seconds: 1}, Live},
		{working, Baking},
		{build.Baked{Chunk: "0_0", Took: 2}, Stitching},
		{build.Published{Chunk: "0_0", Seconds: 3}, Current},
		{working, Current},
		{stale("0_0"), Queued},
		{working, Baking},
		{build.Stopped{Reason: "cancelled"}, Stale},
	} {
		apply(w, step.event)
		if w.Chunk("0_0").Status() != step.want {
			t.Fatalf("after %T it is %v, want %v", step.event, w.Chunk("0_0").Status(), step.want)
		}
	}
	if got, want := *w.Rounds[0].Steps[0], (Step{"0_0", "new", 1, 3, "traced"}); got != want || w.Rounds[0].Outcome != "overtaken" {
		t.Errorf("the first round was %s, with the step %+v", w.Rounds[0].Outcome, got)
	}
}

func TestAFailureKeepsTheChunksUntilTheNextPlan(t *testing.T) {
	w := New(time.Time{})
	apply(w, stale("0_0", "1_0"), build.Idle{}, build.Changed{Files: []string{"a.glb"}}, build.Failed{Message: "cut short"})
	if w.Failure != "cut short" || len(w.Chunks) != 2 || w.Busy() {
		t.Fatalf("failure %q, %d chunks, busy %v", w.Failure, len(w.Chunks), w.Busy())
	}
	apply(w, build.Changed{}, stale("0_0"), build.Published{Chunk: "1_0"})
	if w.Failure != "" || len(w.Chunks) != 1 || len(w.Rounds) != 3 {
		t.Errorf("failure %q, %d chunks, %d rounds", w.Failure, len(w.Chunks), len(w.Rounds))
	}
}

func TestLightThatComesBeforeThePlanCounts(t *testing.T) {
	w := New(time.Time{})
	apply(w, stale("0_0"), build.Idle{}, build.Changed{}, build.Live{Chunks: []string{"0_0"}, Seconds: 0.5},
		stale("0_0", "1_0"), build.Live{Chunks: []string{"0_0"}, Seconds: 2})
	if r := w.Round(); r.Light != 0.5 || r.Steps[0].Light != 0.5 || w.Chunk("0_0").Status() != Live || w.Chunk("1_0").Status() != Queued {
		t.Errorf("the round is %+v, and the chunks are %v", r, w.Count())
	}
}

func TestAChunkStaysLiveThroughARoundThatAddsNoLight(t *testing.T) {
	w := New(time.Time{})
	lit := build.Live{Chunks: []string{"0_0", "1_0"}, Seconds: 1}
	apply(w, stale("0_0", "1_0"), build.Published{Chunk: "1_0"}, lit, build.Stopped{}, build.Changed{}, stale("0_0", "1_0"))
	if w.Chunk("0_0").Status() != Live || w.Chunk("1_0").Status() != Queued {
		t.Errorf("the chunks are %v and %v", w.Chunk("0_0").Status(), w.Chunk("1_0").Status())
	}
}

func TestChunksAreInOrderOfTheirNumbers(t *testing.T) {
	w := New(time.Time{})
	apply(w, stale("10_0", "2_0", "-1_3", "-1_-2"))
	for i, want := range []string{"-1_-2", "-1_3", "2_0", "10_0"} {
		if w.Chunks[i].ID != want {
			t.Errorf("chunk %d is %s, want %s", i, w.Chunks[i].ID, want)
		}
	}
}

func TestHistoryIsBounded(t *testing.T) {
	w := New(time.Time{})
	for range 2 * keptEntries {
		apply(w, build.Changed{}, build.Progress{})
	}
	if len(w.Log) != keptEntries || len(w.Rounds) != keptRounds || len(w.Samples) != keptSamples {
		t.Errorf("kept %d entries, %d rounds and %d samples", len(w.Log), len(w.Rounds), len(w.Samples))
	}
}

func TestAHeldKeyIsOneRoundAndAnEarlierRunIsLeftAsItWas(t *testing.T) {
	w := New(time.Time{})
	apply(w, stale("0_0"), build.Idle{})
	for _, edit := range []string{"Sun intensity 6 → 8", "Sun intensity 8 → 10", "Lamp intensity 10 → 12"} {
		plan := stale("0_0")
		plan.Edits = []string{edit}
		apply(w, build.Changed{}, plan)
	}
	next := New(time.Time{})
	next.Recall(w.History())
	apply(next, stale("0_0"))
	for _, each := range []*World{w, next} {
		if len(each.Rounds) != 3 || each.Rounds[1].Cause() != "Sun intensity 6 → 10" {
			t.Errorf("there are %d rounds, and the second is %q", len(each.Rounds), each.Rounds[1].Cause())
		}
	}
}

func TestASaveThatIsToldAgainAsItsRoundEndsLeavesThatRoundDone(t *testing.T) {
	w, plan := New(time.Time{}), stale("0_0")
	apply(w, plan, build.Idle{})
	plan.Edits = []string{"Sun intensity 6 → 8"}
	again := stale("0_0")
	again.Chunks[0].State = build.Current
	apply(w, build.Changed{}, plan, build.Published{Chunk: "0_0"}, build.Changed{}, again, build.Idle{})
	if last := w.Round(); len(w.Rounds) != 2 || last.Cause() != plan.Edits[0] || last.Outcome != "done" {
		t.Errorf("there are %d rounds, and the last is %+v", len(w.Rounds), last)
	}
}
