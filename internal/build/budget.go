package build

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"sort"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"kiln/internal/base/plain"
)

const (
	leastMemory = 128 << 20
	// The program itself, its threads' stacks and the collector's books.
	overhead    = 48 << 20
	mostThreads = 1024
)

// budget shares out the memory that Kiln may use, in bytes. What the shares leave over is room for
// the plan and for garbage.
type budget struct {
	total, heap              int64
	assets, unwraps, results int64 // kept between jobs
	jobs                     int64 // in flight together
	largestJob               int64 // alone
	reading                  int64 // scene files, while no job runs
}

func newBudget(total int64) (budget, error) {
	if total == 0 {
		total = defaultMemory(memlimit.FromSystem, memlimit.FromCgroup)
	}
	if total < leastMemory {
		return budget{}, fmt.Errorf("--memory is %s, and Kiln needs at least %s", plain.Bytes(total), plain.Bytes(leastMemory))
	}
	return shareOut(total), nil
}

// defaultMemory returns half of the least of some limits, such as the machine's and its container's.
func defaultMemory(limits ...memlimit.Provider) int64 {
	var known []uint64
	for _, limit := range limits {
		if bytes, err := limit(); err == nil {
			known = append(known, bytes)
		}
	}
	if known == nil {
		return 4 << 30
	}
	return max(int64(slices.Min(known)/2), leastMemory)
}

func shareOut(total int64) budget {
	// The collector's limit is soft, and a burst of large slices overshoots it.
	heap := total - total/8 - overhead
	return budget{
		total: total, heap: heap, assets: heap / 6, unwraps: heap / 16, results: min(heap/10, 512<<20),
		jobs: heap * 4 / 10, largestJob: heap * 6 / 10, reading: heap * 3 / 4,
	}
}

// impose tells the collector of the budget, since garbage counts against it too.
func (b budget) impose() (restore func()) {
	limit, percent := debug.SetMemoryLimit(b.heap), debug.SetGCPercent(200)
	return func() {
		debug.SetMemoryLimit(limit)
		debug.SetGCPercent(percent)
	}
}

func threadCount(asked int) (int, error) {
	switch {
	case asked < 0 || asked > mostThreads:
		return 0, fmt.Errorf("--threads is %d: give 1 to %d, or 0 for every core", asked, mostThreads)
	case asked == 0:
		return runtime.GOMAXPROCS(0), nil
	default:
		return asked, nil
	}
}

// refuse says that something needs more memory than the budget has. Reading stops there, so the budget
// that it suggests has room for as much again.
func (b budget) refuse(what string, need int64, remedy string) error {
	return fmt.Errorf("%s needs over %s, more than a budget of %s leaves for it: %s; or try --memory %dMiB",
		what, plain.Bytes(need), plain.Bytes(b.total), remedy, enoughFor(2*need)>>20)
}

// enoughFor returns the least budget, in whole MiB, that has room for one job of the given size.
func enoughFor(need int64) int64 {
	const most = 1 << 38 // MiB
	return int64(sort.Search(most, func(mib int) bool { return shareOut(int64(mib)<<20).largestJob >= need })) << 20
}
