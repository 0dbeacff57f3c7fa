package build

import "slices"

// scheduler says which task starts next, as their turn, their inputs and the memory for them come. Of a task it reads
// only its memory and what it waits for.
type scheduler struct {
	threads  int
	memory   int64           // for the running tasks together
	priority func(*task) int // 0 is the most urgent; among equals, the queue's order decides

	queue    []*task
	running  []*task
	reserved int64
}

// after makes the task wait for another, which may be nil.
func (t *task) after(earlier *task) {
	if earlier != nil {
		earlier.next = append(earlier.next, t)
		t.waiting++
	}
}

// start takes the task to run now, among those that are allowed, or returns nil.
func (s *scheduler) start(allowed func(*task) bool) *task {
	// The pool finishes its oldest chunk first, so one more than its threads keeps them all busy.
	if len(s.running) > s.threads {
		return nil
	}
	t := s.first(func(t *task) bool { return t.waiting == 0 && allowed(t) })
	// A task that must wait for memory lets no other by, or a large chunk would wait for ever.
	if t == nil || len(s.running) > 0 && s.reserved+t.memory > s.memory {
		return nil
	}
	s.queue = without(s.queue, t)
	s.running = append(s.running, t)
	s.reserved += t.memory
	return t
}

// steal takes a task to be run elsewhere, whatever it waits for here, or returns nil.
func (s *scheduler) steal(allowed func(*task) bool) *task {
	t := s.first(allowed)
	s.queue = without(s.queue, t)
	return t
}

// giveBack puts a stolen task at the head of the queue.
func (s *scheduler) giveBack(t *task) { s.queue = slices.Insert(s.queue, 0, t) }

// end frees what a task held here, and the tasks that waited for it.
func (s *scheduler) end(t *task) {
	if slices.Contains(s.running, t) {
		s.running = without(s.running, t)
		s.reserved -= t.memory
	}
	for _, later := range t.next {
		later.waiting--
	}
}

func (s *scheduler) first(allowed func(*task) bool) (best *task) {
	for _, t := range s.queue {
		if allowed(t) && (best == nil || s.priority(t) < s.priority(best)) {
			best = t
			if s.priority(t) == 0 {
				break
			}
		}
	}
	return best
}

func without(tasks []*task, t *task) []*task {
	if at := slices.Index(tasks, t); at >= 0 {
		return slices.Delete(tasks, at, at+1)
	}
	return tasks
}
