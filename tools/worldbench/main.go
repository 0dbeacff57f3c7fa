// Command worldbench times a built kiln on a copy of a project.
//
//	worldbench rebake [flags] DIR   a cold bake and, as shares of it, an unchanged run, a rebake and a draft
//	worldbench memory [flags] DIR   peak memory and time per chunk of a cold bake
//	worldbench cluster [flags] DIR  two one-thread workers beside a local two-thread bake, and a second checkout
package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"kiln/internal/base/plain"
)

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "worldbench:", err)
		os.Exit(1)
	}
}

// bench is a kiln and the copy of a project that it works on.
type bench struct {
	kiln, dir string
	flags     []string // passed on to kiln
	object    string
	metres    float64
}

func run(args []string) error {
	var b bench
	flags := flag.NewFlagSet("worldbench rebake|memory|cluster [flags] DIR", flag.ExitOnError)
	flags.StringVar(&b.kiln, "kiln", "./kiln", "the `program` to time")
	flags.StringVar(&b.object, "object", "", "the `name` of the node to move (default the tallest near the middle)")
	flags.Float64Var(&b.metres, "move", 1.5, "how far to move it along X, in its parent's `units`")
	for _, name := range []string{"set", "memory", "threads"} {
		flags.Func(name, "a `value` for kiln's flag of this name", func(value string) error {
			b.flags = append(b.flags, "--"+name, value)
			return nil
		})
	}
	var measure func() error
	if len(args) > 0 {
		measure = map[string]func() error{"rebake": b.rebake, "memory": b.memory, "cluster": b.cluster}[args[0]]
		_ = flags.Parse(args[1:]) // it exits on an error
	}
	if measure == nil || flags.NArg() != 1 {
		flags.Usage()
		return errors.New("give rebake, memory or cluster, then any flags, then a project's folder")
	}
	var err error
	if b.dir, err = os.MkdirTemp("", "worldbench-"); err != nil {
		return err
	}
	err = copyProject(flags.Arg(0), b.dir)
	if err == nil {
		err = measure()
	}
	return errors.Join(err, os.RemoveAll(b.dir))
}

// copyProject leaves out the output and the cache, so that the first bake is cold.
func copyProject(from, to string) error {
	project := os.DirFS(from)
	return fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", from, err)
		case entry.IsDir() && (name == "baked" || name == ".kiln" || name == ".git"):
			return fs.SkipDir
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o777)
		}
		data, err := fs.ReadFile(project, name)
		if err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(to, name), data, 0o666)
	})
}

func (b *bench) memory() error {
	cold, err := b.bake()
	if err != nil {
		return err
	}
	fmt.Printf("cold bake  %8.2f s  %d chunks\n", cold.seconds, cold.traced)
	fmt.Printf("per chunk  %8.4f s  %.4f s of CPU\n", cold.seconds/float64(cold.traced), cold.cpu/float64(cold.traced))
	fmt.Printf("peak RSS   %s\n", plain.Bytes(cold.peak))
	return nil
}

func (b *bench) rebake() error {
	moved, err := findTarget(b.dir, b.object)
	if err != nil {
		return err
	}
	cold, err := b.bake()
	if err != nil {
		return err
	}
	row := func(what string, seconds float64, note string) {
		fmt.Printf("%-10s %8.2f s %6.2f%%  %s\n", what, seconds, 100*seconds/cold.seconds, note)
	}
	row("cold bake", cold.seconds, fmt.Sprintf("%d chunks traced, peak RSS %s", cold.traced, plain.Bytes(cold.peak)))
	same, err := b.bake()
	if err != nil {
		return err
	}
	row("unchanged", same.seconds, fmt.Sprintf("%d traced", same.traced))
	if err := moved.move(b.metres); err != nil {
		return err
	}
	again, err := b.bake()
	if err != nil {
		return err
	}
	row("moved", again.seconds, fmt.Sprintf("%d traced, %d published: %s", again.traced, again.published, again.edit))
	seconds, chunk, err := b.draft(moved)
	if err != nil {
		return err
	}
	row("draft", seconds, "from the save to the draft of chunk "+chunk)
	return nil
}
