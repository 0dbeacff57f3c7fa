package machine

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sort"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"kiln/internal/base/plain"
	"kiln/internal/project"
)

// The limits of what NewBudget takes.
const (
	MinMemory  = 128 << 20
	MaxThreads = 1024
)

// Budget is the threads that Kiln may use, and its memory in shares, in bytes. What the shares leave over is room for
// the plan and for garbage.
type Budget struct {
	Threads                  int
	Total, Heap              int64
	Assets, Unwraps, Results int64 // kept between jobs
	Live                     int64 // kept between a watch's previews
	Jobs                     int64 // in flight together
	LargestJob               int64 // alone
	Reading                  int64 // scene files, while no job runs
}

// NewBudget shares out some memory. Zero threads are every core, and zero memory is DefaultMemory.
func NewBudget(threads int, memory int64) (Budget, error) {
	b := shareOut(cmp.Or(memory, DefaultMemory()))
	b.Threads = cmp.Or(threads, runtime.GOMAXPROCS(0))
	switch {
	case threads < 0 || threads > MaxThreads:
		return b, project.BadInputf("--threads is %d: give 1 to %d, or 0 for every core", threads, MaxThreads)
	case b.Total < MinMemory:
		return b, project.BadInputf("--memory is %s, and Kiln needs at least %s",
			plain.Bytes(memory), plain.Bytes(MinMemory))
	}
	return b, nil
}

// DefaultMemory returns half of what the machine, or its container, has.
func DefaultMemory() int64 { return halfOfSmallest(memlimit.FromSystem, memlimit.FromCgroup) }

func halfOfSmallest(limits ...memlimit.Provider) int64 {
	var known []uint64
	for _, limit := range limits {
		if bytes, err := limit(); err == nil {
			known = append(known, bytes)
		}
	}
	if known == nil {
		return 4 << 30
	}
	return max(int64(slices.Min(known)/2), MinMemory)
}

func shareOut(total int64) Budget {
	const overhead = 48 << 20 // the program itself, its threads' stacks and the collector's metadata
	// The collector's limit is soft, and a burst of large slices overshoots it.
	heap := total - total/8 - overhead
	return Budget{
		Total: total, Heap: heap, Assets: heap / 6, Unwraps: heap / 16, Results: min(heap/10, 512<<20),
		Live: heap / 6, Jobs: heap * 4 / 10, LargestJob: heap * 6 / 10, Reading: heap * 3 / 4,
	}
}

// Limits returns the part of the budget that loading goes by.
func (b Budget) Limits() project.Limits {
	// Reading stops at a refusal, so the budget that it suggests has room for as much again.
	refuse := func(what string, need int64, remedy string) error {
		return fmt.Errorf("%s needs over %s, more than a budget of %s leaves for it: %s; or try --memory %dMiB",
			what, plain.Bytes(need), plain.Bytes(b.Total), remedy, MiBFor(2*need))
	}
	return project.Limits{Reading: b.Reading, Job: b.LargestJob, Refuse: refuse}
}

// MiBFor returns the smallest budget, in whole MiB, that has room for one job of the given bytes.
func MiBFor(job int64) int {
	return sort.Search(1<<38, func(mib int) bool { return shareOut(int64(mib)<<20).LargestJob >= job })
}
