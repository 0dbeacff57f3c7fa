package build

import (
	"slices"
	"testing"
)

func anyTask(*task) bool { return true }

func startAll(s *scheduler) (started []*task) {
	for t := s.start(anyTask); t != nil; t = s.start(anyTask) {
		started = append(started, t)
	}
	return started
}

func TestSchedulerKeepsToThreadsAndDependencies(t *testing.T) {
	a, b, c, last := new(task), new(task), new(task), new(task)
	last.after(a)
	last.after(b)
	s := &scheduler{threads: 1, priority: func(*task) int { return 0 }, queue: []*task{last, a, b, c}}
	for i, step := range []struct {
		end  *task
		want []*task
	}{{nil, []*task{a, b}}, {a, []*task{c}}, {c, nil}, {b, []*task{last}}} {
		if step.end != nil {
			s.end(step.end)
		}
		if got := startAll(s); !slices.Equal(got, step.want) {
			t.Errorf("step %d started %p, want %p", i, got, step.want)
		}
	}
}

func TestALargeTaskIsNotPassedOverAndRunsAlone(t *testing.T) {
	first, large, small := &task{memory: 5}, &task{memory: 20}, &task{memory: 1}
	s := &scheduler{threads: 8, memory: 10, priority: func(*task) int { return 0 }, queue: []*task{first, large, small}}
	for i, want := range []*task{first, large, small} {
		if got := startAll(s); !slices.Equal(got, []*task{want}) || s.reserved != want.memory {
			t.Fatalf("step %d started %d tasks, with %d bytes", i, len(got), s.reserved)
		}
		s.end(want)
	}
}

func TestPriorityComesBeforeTheQueuesOrder(t *testing.T) {
	a, b, c, d := new(task), new(task), new(task), new(task)
	priorities := map[*task]int{a: 2, b: 1, c: 0, d: 1}
	s := &scheduler{threads: 8, priority: func(t *task) int { return priorities[t] }, queue: []*task{a, b, c, d}}
	if stolen := s.steal(anyTask); stolen != c || !slices.Equal(startAll(s), []*task{b, d, a}) {
		t.Error("the tasks came in another order")
	}
}
