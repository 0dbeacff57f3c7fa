package pool

import (
	"slices"
	"sync/atomic"
	"testing"
	"time"
)

func TestForksCoverEveryItemInOrder(t *testing.T) {
	withPool(t, 4, func(t *testing.T, p *Pool) {
		<-begin(t.Context(), p, func(task *Task) {
			for _, n := range []int{0, 1, 7, 100} {
				var want []int
				for i := 0; i < n; i += 3 {
					want = append(want, i)
				}
				got := Collect(task, n, 7, func(_ *Task, from, to int) (thirds []int) {
					for i := (from + 2) / 3 * 3; i < to; i += 3 {
						thirds = append(thirds, i)
					}
					return thirds
				})
				visits := make([]int, n)
				task.ForSized(n, 10, func(i int) int { return i % 13 }, func(_ *Task, i int) { visits[i]++ })
				if !slices.Equal(got, want) || !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
					t.Errorf("of %d items it collected %v and visited %v", n, got, visits)
				}
			}
		})
	})
}

func TestAnIsolatedWorkerRunsNothingElseWhileItWaits(t *testing.T) {
	withPool(t, 3, func(t *testing.T, p *Pool) {
		var inside [3]atomic.Int32 // by worker
		isolated := begin(t.Context(), p, func(task *Task) {
			task.Isolate(func() {
				inside[task.Worker()].Add(1)
				defer inside[task.Worker()].Add(-1)
				task.Do(func(*Task) { time.Sleep(time.Second) }, func(*Task) { time.Sleep(time.Minute) })
			})
		})
		other := begin(t.Context(), p, func(task *Task) {
			task.For(20, 1, func(task *Task, _, _ int) {
				if inside[task.Worker()].Load() > 0 {
					t.Error("a tile ran on top of the isolated work")
				}
				time.Sleep(time.Second)
			})
		})
		<-isolated
		<-other
	})
}
