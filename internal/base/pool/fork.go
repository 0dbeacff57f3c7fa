package pool

// Do runs steps side by side. As in For, those that have not started are skipped once the root is cancelled.
func (t *Task) Do(steps ...func(*Task)) {
	t.For(len(steps), 1, func(t *Task, i, _ int) { steps[i](t) })
}

// ForSized visits items of unequal size in parallel. A tile ends as soon as their sizes add up to grain.
func (t *Task) ForSized(n, grain int, size func(i int) int, visit func(t *Task, i int)) {
	starts, sum := []int{0}, 0
	for i := range n {
		if sum += size(i); sum >= grain || i == n-1 {
			starts, sum = append(starts, i+1), 0
		}
	}
	t.For(len(starts)-1, 1, func(t *Task, tile, _ int) {
		for i := starts[tile]; i < starts[tile+1]; i++ {
			visit(t, i)
		}
	})
}

// Collect is For over tiles that each return a list. It joins the lists in order.
func Collect[T any](t *Task, n, grain int, body func(t *Task, from, to int) []T) []T {
	if n <= grain {
		return body(t, 0, n)
	}
	lists := make([][]T, (n-1)/grain+1)
	t.For(n, grain, func(t *Task, from, to int) { lists[from/grain] = body(t, from, to) })
	starts := make([]int, len(lists)+1)
	for i, list := range lists {
		starts[i+1] = starts[i] + len(list)
	}
	if t.Err() != nil || starts[len(lists)] == 0 {
		return nil
	}
	all := make([]T, starts[len(lists)])
	t.For(len(lists), 1, func(_ *Task, i, _ int) { copy(all[starts[i]:], lists[i]) })
	if t.Err() != nil {
		return nil
	}
	return all
}

// Isolate runs work that may hold a lock while it forks. A worker that waits inside it helps only with its tiles.
func (t *Task) Isolate(work func()) {
	if t != nil && t.region == nil {
		t.region = t
		defer func() { t.region = nil }()
	}
	work()
}

// admits reports whether a worker that waits for l may run a tile of another loop meanwhile.
func (l *loop) admits(other *loop) bool {
	return other.depth >= l.depth && (l.region == nil || other.region == l.region)
}
