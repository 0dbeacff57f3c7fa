package pool

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// withPool runs test on a fake clock, which moves only while every worker sleeps. So a worker that
// spins, or that misses a wake-up, fails the test, and tiles that sleep have exact lengths.
func withPool(t *testing.T, workers int, test func(*testing.T, *Pool)) {
	synctest.Test(t, func(t *testing.T) {
		p := New(workers)
		defer p.Close()
		test(t, p)
	})
}

// begin starts a root, and returns once it is under way or queued.
func begin(ctx context.Context, p *Pool, root func(*Task)) <-chan error {
	result := make(chan error, 1)
	go func() {
		result <- p.Run(ctx, func(t *Task) error {
			root(t)
			return nil
		})
	}()
	synctest.Wait()
	return result
}

func expect(t *testing.T, result <-chan error, want error) {
	t.Helper()
	if err := <-result; !errors.Is(err, want) {
		t.Errorf("got %v, want %v", err, want)
	}
}

// seconds returns a root of n tiles that take a second each, and count themselves.
func seconds(n int, done *atomic.Int32) func(*Task) {
	return func(t *Task) {
		t.For(n, 1, func(*Task, int, int) {
			time.Sleep(time.Second)
			done.Add(1)
		})
	}
}

func TestTilesAreFixed(t *testing.T) {
	check := func(task *Task) {
		for _, c := range [][2]int{{0, 4}, {1, 4}, {8, 4}, {1001, 7}, {5, 0}} {
			n, grain := c[0], max(c[1], 1)
			visits := make([]int, n)
			task.For(n, c[1], func(task *Task, from, to int) {
				if from%grain != 0 || to != min(from+grain, n) || task.Worker() >= task.Workers() || task.Err() != nil {
					t.Errorf("%v: tile %d to %d on worker %d", c, from, to, task.Worker())
				}
				for i := from; i < to; i++ {
					visits[i]++
				}
			})
			if !slices.Equal(visits, slices.Repeat([]int{1}, n)) {
				t.Errorf("%v: visits %v", c, visits)
			}
		}
	}
	check(nil)
	for _, workers := range []int{0, 1, 5} {
		withPool(t, workers, func(t *testing.T, p *Pool) { expect(t, begin(t.Context(), p, check), nil) })
	}
}

// nest counts 5^depth tiles, and fails if a worker enters a loop that it is already in.
func nest(t *Task, depth int) (tiles int) {
	if depth == 0 {
		return 1
	}
	inside, counts := make([]bool, t.Workers()), make([]int, t.Workers())
	t.For(5, 1, func(t *Task, _, _ int) {
		if inside[t.Worker()] {
			panic("two tiles of a loop on one worker")
		}
		inside[t.Worker()] = true
		counts[t.Worker()] += nest(t, depth-1)
		inside[t.Worker()] = false
	})
	for _, n := range counts {
		tiles += n
	}
	return tiles
}

func TestManyNestedRootsWithPausesAndCancellations(t *testing.T) {
	p := New(6)
	defer p.Close()
	var callers sync.WaitGroup
	for i := range 200 {
		callers.Go(func() {
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			if i%3 == 0 {
				go cancel()
			}
			p.SetPaused(true)
			p.Stats()
			p.SetPaused(false)
			tiles := 0
			err := p.Run(ctx, func(t *Task) error {
				tiles = nest(t, 4)
				return nil
			})
			if err == nil && tiles != 625 || err != nil && (i%3 != 0 || !errors.Is(err, context.Canceled)) {
				t.Errorf("root %d: %d tiles, error %v", i, tiles, err)
			}
		})
	}
	callers.Wait()
}

func TestWorkIsSharedAndMeasured(t *testing.T) {
	withPool(t, 4, func(t *testing.T, p *Pool) {
		start := time.Now()
		result := begin(t.Context(), p, seconds(40, new(atomic.Int32)))
		time.Sleep(time.Second / 2)
		if busy := p.Stats()[0].Busy; busy != time.Second/2 {
			t.Errorf("busy for %v, half a second into a tile", busy)
		}
		expect(t, result, nil)
		if took := time.Since(start); took != 10*time.Second {
			t.Errorf("took %v", took)
		}
		time.Sleep(time.Hour)
		var sum Stats
		for _, s := range p.Stats() {
			sum = Stats{sum.Tasks + s.Tasks, sum.Steals + s.Steals, sum.Busy + s.Busy}
		}
		if sum.Tasks != 41 || sum.Steals < 3 || sum.Busy != 40*time.Second {
			t.Errorf("totals %+v", sum)
		}
	})
}

func TestRootsStartInOrder(t *testing.T) {
	withPool(t, 1, func(t *testing.T, p *Pool) {
		var order []int
		var last <-chan error
		p.SetPaused(true)
		for i := range 5 {
			last = begin(t.Context(), p, func(*Task) { order = append(order, i) })
		}
		p.SetPaused(false)
		expect(t, last, nil)
		if !slices.Equal(order, []int{0, 1, 2, 3, 4}) {
			t.Errorf("order %v", order)
		}
	})
}

func TestTilesComeBeforeNewRoots(t *testing.T) {
	withPool(t, 2, func(t *testing.T, p *Pool) {
		var done atomic.Int32
		begin(t.Context(), p, seconds(20, &done))
		expect(t, begin(t.Context(), p, func(*Task) {
			if done.Load() < 19 {
				t.Errorf("started after %d tiles", done.Load())
			}
		}), nil)
	})
}

func TestThievesPreferTheOldestRoot(t *testing.T) {
	withPool(t, 3, func(t *testing.T, p *Pool) {
		var done [2]atomic.Int32
		for i := range done {
			begin(t.Context(), p, func(task *Task) {
				time.Sleep(time.Second)
				seconds(100, &done[i])(task)
			})
		}
		begin(t.Context(), p, func(*Task) { time.Sleep(2 * time.Second) })
		time.Sleep(12500 * time.Millisecond)
		if older, newer := done[0].Load(), done[1].Load(); older != 21 || newer != 11 {
			t.Errorf("%d tiles of the older root, %d of the newer", older, newer)
		}
	})
}

func TestAWaitingWorkerHelps(t *testing.T) {
	withPool(t, 2, func(t *testing.T, p *Pool) {
		start := time.Now()
		expect(t, begin(t.Context(), p, func(task *Task) {
			task.For(2, 1, func(task *Task, i, _ int) { seconds(1+18*i, new(atomic.Int32))(task) })
		}), nil)
		if took := time.Since(start); took != 10*time.Second {
			t.Errorf("took %v", took)
		}
	})
}

func TestCancellation(t *testing.T) {
	withPool(t, 2, func(t *testing.T, p *Pool) {
		var done atomic.Int32
		first, cancelFirst := context.WithCancel(t.Context())
		second, cancelSecond := context.WithCancel(t.Context())
		running := begin(first, p, seconds(100, &done))
		queued := begin(second, p, func(*Task) { t.Error("a cancelled root ran") })
		cancelSecond()
		expect(t, queued, context.Canceled)
		if done.Load() != 0 {
			t.Error("a root that had not started waited for a tile")
		}
		cancelFirst()
		expect(t, running, context.Canceled)
		if done.Load() != 2 {
			t.Errorf("%d tiles ran", done.Load())
		}
	})
}

func TestPause(t *testing.T) {
	for _, want := range []error{nil, context.Canceled, ErrClosed} {
		withPool(t, 2, func(t *testing.T, p *Pool) {
			var done atomic.Int32
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			running := begin(ctx, p, seconds(10, &done))
			p.SetPaused(true)
			queued := begin(ctx, p, seconds(10, &done))
			time.Sleep(time.Hour)
			if done.Load() != 2 || p.Stats()[0].Busy != time.Second {
				t.Errorf("while paused: %d tiles, %+v", done.Load(), p.Stats())
			}
			map[error]func(){nil: func() { p.SetPaused(false) }, context.Canceled: cancel, ErrClosed: p.Close}[want]()
			expect(t, running, want)
			expect(t, queued, want)
			expect(t, begin(ctx, p, func(*Task) {}), want)
			if (done.Load() == 20) != (want == nil) {
				t.Errorf("%d tiles ran before %v", done.Load(), want)
			}
		})
	}
}

func explode(*Task) { panic("boom") }

func TestErrorsAndPanicsComeBack(t *testing.T) {
	withPool(t, 3, func(t *testing.T, p *Pool) {
		inTiles := func(task *Task) { task.For(50, 1, func(task *Task, _, _ int) { explode(task) }) }
		for _, root := range []func(*Task){explode, inTiles} {
			err := <-begin(t.Context(), p, root)
			if err == nil || !strings.Contains(err.Error(), "boom") || !strings.Contains(err.Error(), "pool.explode") {
				t.Errorf("got %v", err)
			}
		}
		want := errors.New("no luck")
		if err := p.Run(t.Context(), func(*Task) error { return want }); !errors.Is(err, want) {
			t.Errorf("got %v", err)
		}
	})
}

func BenchmarkTile(b *testing.B) {
	p := New(2)
	defer p.Close()
	if err := p.Run(b.Context(), func(t *Task) error {
		t.For(b.N, 1, func(*Task, int, int) {})
		return nil
	}); err != nil {
		b.Fatal(err)
	}
}

func TestTimeGoesToTheStageOfEachTilesRoot(t *testing.T) {
	withPool(t, 3, func(t *testing.T, p *Pool) {
		staged := func(first, second string) <-chan error {
			return begin(t.Context(), p, func(task *Task) {
				task.Stage(first)
				seconds(7, new(atomic.Int32))(task)
				task.Stage(second)
				time.Sleep(time.Second)
			})
		}
		one, other := staged("a", "b"), staged("c", "a")
		expect(t, one, nil)
		expect(t, other, nil)
		if spent := p.Stages(); spent["a"] != 8*time.Second || spent["b"] != time.Second || spent["c"] != 7*time.Second || spent[""] != 0 {
			t.Errorf("got %v", spent)
		}
	})
}

func TestTheCriticalPathIsWhatEnoughWorkersWouldTake(t *testing.T) {
	bake := func(t *testing.T, p *Pool) {
		time.Sleep(time.Second)
		short := begin(t.Context(), p, func(task *Task) {
			task.Stage("beside")
			seconds(3, new(atomic.Int32))(task)
		})
		long := begin(t.Context(), p, func(task *Task) {
			task.Stage("nested")
			time.Sleep(2 * time.Second)
			task.For(4, 1, func(task *Task, i, _ int) {
				time.Sleep(time.Duration(i) * time.Second)
				seconds(5, new(atomic.Int32))(task)
			})
		})
		expect(t, short, nil)
		expect(t, long, nil)
		expect(t, begin(t.Context(), p, func(task *Task) {
			task.Stage("after")
			seconds(20, new(atomic.Int32))(task)
		}), nil)
	}
	want := map[string]time.Duration{"": 0, Outside: time.Second, "nested": 6 * time.Second, "after": time.Second}
	for _, workers := range []int{2, 3, 64} {
		withPool(t, workers, func(t *testing.T, p *Pool) {
			start := time.Now()
			bake(t, p)
			if path := p.CriticalPath(); !maps.Equal(path, want) {
				t.Errorf("%d workers: got %v", workers, path)
			}
			if took := time.Since(start); workers == 64 && took != length(want) {
				t.Errorf("64 workers took %v", took)
			}
		})
	}
}
