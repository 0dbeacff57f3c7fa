package cluster

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"kiln/bake/plan"
	"kiln/internal/build"
	"kiln/internal/build/machine"
	"kiln/scene"
)

// roster is the workers that a coordinator has heard from lately.
type roster struct {
	params
	mu      sync.Mutex
	workers map[string]rosterEntry
	flavors []flavors     // of every worker that could take jobs, whether or not it is still there
	joined  chan struct{} // closed when a worker joins that can take jobs
}

type rosterEntry struct {
	workerStatus
	at time.Time
}

func newRoster(t params) *roster {
	return &roster{params: t, workers: map[string]rosterEntry{}, joined: make(chan struct{})}
}

func (r *roster) onStatus(data []byte) {
	const maxWorkers, maxThreads, maxFlavors = 10_000, 4096, 64
	news, err := decode[workerStatus](data)
	if err != nil || news.ID == "" {
		return
	}
	news.Name, news.Version = firstLine(news.Name), firstLine(news.Version)
	news.Threads = min(max(news.Threads, 1), maxThreads)
	news.RaysPerSecond = min(max(news.RaysPerSecond, 0), 1e15)
	for i, job := range news.Jobs {
		news.Jobs[i].Chunk, news.Jobs[i].Stage = firstLine(job.Chunk), firstLine(job.Stage)
		news.Jobs[i].Done = min(max(job.Done, 0), 1)
	}
	news.Problem = ""
	if news.Format != r.format {
		news.Problem = fmt.Sprintf("it runs another version of Kiln (%s), which bakes differently", news.Version)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	_, known := r.workers[news.ID]
	if news.Leaving || !known && len(r.workers) >= maxWorkers {
		delete(r.workers, news.ID)
		return
	}
	r.workers[news.ID] = rosterEntry{news, time.Now()}
	if !known && news.Problem == "" {
		if !slices.Contains(r.flavors, news.Flavors) && len(r.flavors) < maxFlavors {
			r.flavors = append(r.flavors, news.Flavors)
		}
		close(r.joined)
		r.joined = make(chan struct{})
	}
}

// candidates returns the results that this machine, and then the workers, make of a job.
func (r *roster) candidates(job *plan.Job) []machine.ResultID {
	ids := []machine.ResultID{machine.OwnResult(job)}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range r.flavors {
		if id := f.result(job.Key, job.Settings.Trace.Denoise); !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

// arrival returns a channel that is closed when the next worker joins.
func (r *roster) arrival() <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.joined
}

// present returns the workers in order of their names.
func (r *roster) present() []rosterEntry {
	r.mu.Lock()
	defer r.mu.Unlock()
	maps.DeleteFunc(r.workers, func(_ string, w rosterEntry) bool { return time.Since(w.at) > r.lease })
	return slices.SortedFunc(maps.Values(r.workers), func(a, b rosterEntry) int {
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.ID, b.ID))
	})
}

// availability are how a job stands with the workers that can take it.
type availability struct {
	able    int  // the workers of this version
	untried int  // those that have not failed at it
	idle    bool // whether one of those has no job
	taken   bool // whether one has this job
}

func (r *roster) availability(key scene.Hash, avoid []string) (p availability) {
	for _, w := range r.present() {
		if w.Problem != "" {
			continue
		}
		p.able++
		if !slices.Contains(avoid, w.ID) {
			p.untried++
			p.idle = p.idle || len(w.Jobs) == 0
			p.taken = p.taken || slices.ContainsFunc(w.Jobs, func(job build.MachineJob) bool { return job.Key == key })
		}
	}
	return p
}
