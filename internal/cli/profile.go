package cli

import (
	"bytes"
	"cmp"
	"os"
	"runtime"
	"runtime/pprof"

	"kiln/internal/base/ledger"
)

// profiled calls run, and leaves cpu.pprof and heap.pprof in dir unless that is empty.
func profiled(dir string, run func() error) error {
	if dir == "" {
		return run()
	}
	folder := ledger.Open(dir, "profile")
	if err := cmp.Or(os.MkdirAll(dir, 0o777), folder.Check("cpu.pprof", "heap.pprof")); err != nil {
		return badInput("--profile: %w", err)
	}
	var cpu, heap bytes.Buffer
	if err := pprof.StartCPUProfile(&cpu); err != nil {
		return err
	}
	err := run()
	pprof.StopCPUProfile()
	runtime.GC() // the heap's profile is as of the last collection
	err = cmp.Or(err, pprof.WriteHeapProfile(&heap))
	files := []ledger.File{{Name: "cpu.pprof", Data: cpu.Bytes()}, {Name: "heap.pprof", Data: heap.Bytes()}}
	return cmp.Or(err, folder.Write(files...))
}
