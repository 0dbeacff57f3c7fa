package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"text/tabwriter"
	"time"

	"kiln/internal/base/ledger"
	"kiln/internal/project"
)

// profile is where --profile writes, and the times that a command's workspace leaves for it, by stage.
type profile struct {
	dir        string
	work, path map[string]time.Duration
}

// profiled calls run, and writes its profiles if they are asked for.
func (a *app) profiled(ctx context.Context, run func(context.Context) error) error {
	dir := a.profile.dir
	if dir == "" {
		return run(ctx)
	}
	folder := ledger.Open(dir, "profile")
	if err := cmp.Or(os.MkdirAll(dir, 0o777), folder.Check("cpu.pprof", "heap.pprof", "stages.txt")); err != nil {
		return project.BadInputf("--profile: %w", err)
	}
	var cpu, heap bytes.Buffer
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		return err
	}
	err := run(ctx)
	pprof.StopCPUProfile()
	runtime.GC() // the heap's profile is as of the last collection
	err = cmp.Or(err, pprof.WriteHeapProfile(&heap))
	files := []ledger.File{{Name: "cpu.pprof", Data: cpu.Bytes()}, {Name: "heap.pprof", Data: heap.Bytes()}}
	if a.profile.work != nil {
		files = append(files, ledger.File{Name: "stages.txt", Data: a.profile.stages()})
	}
	return cmp.Or(err, folder.Write(files...))
}

// stages returns a table of each stage's work and its part of the critical path, the longest part first.
func (p *profile) stages() []byte {
	var text bytes.Buffer
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(name string, work, path time.Duration) {
		_, _ = fmt.Fprintf(table, "%s\t%7.3f s\t%7.3f s\n", name, work.Seconds(), path.Seconds())
	}
	_, _ = fmt.Fprintln(table, "stage\t     work\tcritical path")
	var work, path time.Duration
	for _, stage := range slices.SortedFunc(maps.Keys(p.work), func(a, b string) int {
		return cmp.Or(cmp.Compare(p.path[b], p.path[a]), cmp.Compare(a, b))
	}) {
		row(cmp.Or(stage, "other"), p.work[stage], p.path[stage])
		work, path = work+p.work[stage], path+p.path[stage]
	}
	row("total", work, path)
	_ = table.Flush() // a buffer cannot fail
	fmt.Fprintf(&text, "\nWork over critical path: %.1f\n", work.Seconds()/path.Seconds())
	return text.Bytes()
}
