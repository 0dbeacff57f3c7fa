// Command worldbench times a built kiln on a copy of a project.
//
//	worldbench rebake [flags] DIR   a cold bake and, as shares of it, an unchanged run and a rebake
//	worldbench live [flags] DIR     the time from a save to its first live light, and peak memory
//	worldbench memory [flags] DIR   peak memory and time per chunk of a cold bake
//	worldbench cluster [flags] DIR  two one-thread workers beside a local two-thread bake, and a second checkout
//	worldbench scenarios [flags] DIR  a cold bake with three scenarios, beside one with none
package main

import (
	"flag"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"kiln/internal/base/atomicfile"
	"kiln/internal/base/plain"
)

func main() {
	defer func() {
		cause := recover()
		if f, ok := cause.(failure); ok {
			log.Fatal(f.error)
		} else if cause != nil {
			panic(cause)
		}
	}()
	run(os.Args[1:])
}

// failure ends the run by a panic, so that deferred calls stop its processes and remove its copies.
type failure struct{ error }

func check(err error) {
	if err != nil {
		panic(failure{err})
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

// bench is a kiln and the copy of a project that it works on.
type bench struct {
	kiln, dir string
	scratch   string   // a temporary folder, which holds dir
	flags     []string // passed on to kiln
	object    string
	metres    float64
	reach     float64
}

func run(args []string) {
	var b bench
	flags := flag.NewFlagSet("worldbench rebake|live|memory|cluster|scenarios [flags] DIR", flag.ExitOnError)
	flags.StringVar(&b.kiln, "kiln", "./kiln", "the `program` to time")
	flags.StringVar(&b.object, "object", "", "a `pattern` for the name of the node to move, near the middle")
	flags.Float64Var(&b.metres, "move", 1.5, "how far to move it along X, in its parent's `units`")
	flags.Float64Var(&b.reach, "reach", 0, "for live, bake only this many `metres` round the node first (default all)")
	for _, name := range []string{"set", "memory", "threads"} {
		flags.Func(name, "a `value` for kiln's flag of this name", func(value string) error {
			b.flags = append(b.flags, "--"+name, value)
			return nil
		})
	}
	var measure func()
	if len(args) > 0 {
		measure = map[string]func(){
			"rebake": b.rebake, "live": b.live, "memory": b.memory, "cluster": b.cluster, "scenarios": b.scenarios,
		}[args[0]]
		_ = flags.Parse(args[1:]) // it exits on an error
	}
	if measure == nil || flags.NArg() != 1 {
		flags.Usage()
		log.Fatal("give rebake, live, memory, cluster or scenarios, then any flags, then a project's folder")
	}
	b.scratch = must(os.MkdirTemp("", "worldbench-"))
	defer func() { check(os.RemoveAll(b.scratch)) }()
	b.dir = filepath.Join(b.scratch, "project")
	copyProject(flags.Arg(0), b.dir)
	measure()
}

// copyProject leaves out the output and the cache, so that the first bake is cold.
func copyProject(from, to string) {
	project := os.DirFS(from)
	check(fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", from, err)
		case !entry.IsDir():
			return atomicfile.Write(filepath.Join(to, name), must(fs.ReadFile(project, name)))
		case name == "baked" || name == ".kiln" || name == ".git":
			return fs.SkipDir
		}
		return nil
	}))
}

func (b *bench) memory() {
	cold := b.bake()
	chunks := float64(cold.traced)
	fmt.Printf("cold bake  %8.2f s  %d chunks\n", cold.seconds, cold.traced)
	fmt.Printf("per chunk  %8.4f s  %.4f s of CPU\n", cold.seconds/chunks, cold.cpu/chunks)
	fmt.Printf("peak RSS   %s\n", plain.Bytes(cold.peak))
}

func (b *bench) rebake() {
	moved := findTarget(b.dir, b.object)
	cold := b.bake()
	row := func(what string, seconds float64, note string) {
		fmt.Printf("%-10s %8.2f s %6.2f%%  %s\n", what, seconds, 100*seconds/cold.seconds, note)
	}
	row("cold bake", cold.seconds, fmt.Sprintf("%d chunks traced, peak RSS %s", cold.traced, plain.Bytes(cold.peak)))
	same := b.bake()
	row("unchanged", same.seconds, fmt.Sprintf("%d traced", same.traced))
	moved.move(b.metres)
	again := b.bake()
	row("moved", again.seconds, fmt.Sprintf("%d traced, %d published: %s", again.traced, again.published, again.edit))
}
