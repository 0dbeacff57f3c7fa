package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"kiln/internal/base/plain"
	"kiln/scene"
)

// record keeps the events of a server or a worker. The function that it returns stops the process and gives them.
func (p *process) record() (stop func() []event) {
	var events []event
	var reader sync.WaitGroup
	reader.Go(func() {
		for e := (event{}); p.events.Decode(&e) == nil; e = (event{}) {
			events = append(events, e)
		}
	})
	return func() []event {
		_ = p.Process.Kill() // it may have ended
		reader.Wait()        // before Wait closes the pipe
		p.stop()
		return events
	}
}

// bakeCopy bakes a fresh checkout, and returns the hashes of its output.
func (b *bench) bakeCopy(dir string, flags ...string) (outcome, map[string]scene.Hash) {
	checkout := bench{kiln: b.kiln, dir: dir, flags: slices.Concat(b.flags, []string{"--threads", "2"}, flags)}
	copyProject(b.dir, dir)
	done := checkout.bake()
	files, output := map[string]scene.Hash{}, os.DirFS(filepath.Join(dir, "baked"))
	check(fs.WalkDir(output, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[name] = scene.HashOf(must(fs.ReadFile(output, name)))
		}
		return err
	}))
	return done, files
}

func (b *bench) cluster() {
	in := func(name string) string { return filepath.Join(b.scratch, name) }
	local, want := b.bakeCopy(in("local"))
	row := func(what string, o outcome) {
		fmt.Printf("%-16s %7.2f s  %5.3f×  %d traced, %.2f s of its own CPU\n",
			what, o.seconds, o.seconds/local.seconds, o.traced, o.cpu)
	}
	row("two threads", local)

	server := b.start("serve", "--listen", "127.0.0.1:0", "--store", in("server"))
	defer server.stop()
	url := server.await("serving").URL
	stopServer := server.record()
	var workers [2]*process
	var stopWorker [2]func() []event
	for i, name := range []string{"first", "second"} {
		workers[i] = b.start("worker", "--cluster", url, "--threads", "1", "--name", name, "--cache", in(name))
		defer workers[i].stop()
		workers[i].await("connected")
		stopWorker[i] = workers[i].record()
	}
	shared, got := b.bakeCopy(in("shared"), "--cluster", url, "--remote-only")
	row("two workers", shared)
	traffic := [][]event{stopWorker[0](), stopWorker[1]()}
	colleague, fetched := b.bakeCopy(in("colleague"), "--cluster", url, "--remote-only")
	row("second checkout", colleague)
	stopServer()

	printTraffic(traffic, shared.traced)
	each := 1000 / float64(max(shared.traced, 1))
	fmt.Printf("CPU a job: %.0f ms on a worker, %.1f ms on the coordinator, %.1f ms on the server (both checkouts)\n",
		each*(workers[0].cpu()+workers[1].cpu()), each*shared.cpu, each*server.cpu())
	if !maps.Equal(got, want) || !maps.Equal(fetched, want) {
		check(errors.New("the output differs from the local bake's"))
	}
	fmt.Printf("all three bakes wrote the same %d files\n", len(want))
}

func printTraffic(workers [][]event, jobs int) {
	total := map[string]int64{}
	for i, events := range workers {
		var traced, maxFetches int
		var bytes int64
		fetches := map[string]int{}
		for _, e := range events {
			total[e.Event] += e.Bytes
			switch e.Event {
			case "traced":
				traced++
			case "fetched":
				bytes += e.Bytes
				fetches[e.Input]++
				maxFetches = max(maxFetches, fetches[e.Input])
			}
		}
		fmt.Printf("worker %d: %s; %d meshes, images and skies in %s, none fetched more than %s\n",
			i+1, plain.Count(traced, "job"), len(fetches), plain.Bytes(bytes), plain.Count(maxFetches, "time"))
	}
	each := int64(max(jobs, 1))
	fmt.Printf("on the wire for each job: %s out, %s back\n",
		plain.Bytes(total["took"]/each), plain.Bytes(total["traced"]/each))
}
