package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"kiln/internal/base/plain"
	"kiln/scene"
)

// service is a server or a worker, whose events are kept until it is stopped.
type service struct {
	*process
	ready event
	heard []event
	ended chan struct{}
}

func (b *bench) serve(ready string, args ...string) (*service, error) {
	p, err := b.launch(args...)
	if err != nil {
		return nil, err
	}
	s := &service{process: p, ended: make(chan struct{})}
	s.ready, err = p.await(ready)
	go func() {
		defer close(s.ended)
		for e := (event{}); p.events.Decode(&e) == nil; e = (event{}) {
			s.heard = append(s.heard, e)
		}
		_ = p.Wait() // it is killed
	}()
	if err != nil {
		s.stop()
	}
	return s, err
}

func (s *service) stop() {
	_ = s.Process.Kill() // it may have ended
	<-s.ended
}

// bakeCopy bakes a fresh checkout, and returns the hashes of its output.
func (b *bench) bakeCopy(dir string, flags ...string) (outcome, map[string]scene.Hash, error) {
	checkout := bench{kiln: b.kiln, dir: dir, flags: slices.Concat(b.flags, []string{"--threads", "2"}, flags)}
	if err := copyProject(b.dir, dir); err != nil {
		return outcome{}, nil, err
	}
	done, err := checkout.bake()
	files, output := map[string]scene.Hash{}, os.DirFS(filepath.Join(dir, "baked"))
	return done, files, cmp.Or(err, fs.WalkDir(output, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(output, name)
		files[name] = scene.HashOf(data)
		return err
	}))
}

func (b *bench) cluster() error {
	scratch, err := os.MkdirTemp("", "worldbench-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	in := func(name string) string { return filepath.Join(scratch, name) }

	local, want, err := b.bakeCopy(in("local"))
	if err != nil {
		return err
	}
	row := func(what string, o outcome) {
		fmt.Printf("%-16s %7.2f s  %5.3f×  %d traced, %.2f s of its own CPU\n", what, o.seconds, o.seconds/local.seconds, o.traced, o.cpu)
	}
	row("two threads", local)

	server, err := b.serve("serving", "serve", "--listen", "127.0.0.1:0", "--store", in("server"))
	if err != nil {
		return err
	}
	defer server.stop()
	var workers []*service
	for _, name := range []string{"first", "second"} {
		w, err := b.serve("connected", "worker", "--cluster", server.ready.URL, "--threads", "1", "--name", name, "--cache", in(name))
		if err != nil {
			return err
		}
		defer w.stop()
		workers = append(workers, w)
	}
	remote := []string{"--cluster", server.ready.URL, "--remote-only"}
	shared, got, err := b.bakeCopy(in("shared"), remote...)
	if err != nil {
		return err
	}
	row("two workers", shared)
	for _, w := range workers {
		w.stop()
	}
	colleague, fetched, err := b.bakeCopy(in("colleague"), remote...)
	if err != nil {
		return err
	}
	row("second checkout", colleague)
	server.stop()

	tellTraffic(workers, shared.traced)
	each := 1000 / float64(max(shared.traced, 1))
	fmt.Printf("CPU for each job: %.0f ms on a worker, %.1f ms on the coordinator, %.1f ms on the server (both checkouts)\n",
		each*(workers[0].cpu()+workers[1].cpu()), each*shared.cpu, each*server.cpu())
	if !maps.Equal(got, want) || !maps.Equal(fetched, want) {
		return errors.New("the output differs from the local bake's")
	}
	fmt.Printf("all three bakes wrote the same %d files\n", len(want))
	return nil
}

func tellTraffic(workers []*service, jobs int) {
	total := map[string]int64{}
	for i, w := range workers {
		count, bytes, crossings, most := map[string]int{}, map[string]int64{}, map[string]int{}, 0
		for _, e := range w.heard {
			count[e.Event]++
			bytes[e.Event] += e.Bytes
			total[e.Event] += e.Bytes
			if e.Event == "fetched" {
				crossings[e.Input]++
				most = max(most, crossings[e.Input])
			}
		}
		fmt.Printf("worker %d: %s; %d meshes, images and skies in %s, none fetched more than %s\n",
			i+1, plain.Count(count["traced"], "job"), len(crossings), plain.Bytes(bytes["fetched"]), plain.Count(most, "time"))
	}
	each := int64(max(jobs, 1))
	fmt.Printf("on the wire for each job: %s out, %s back\n", plain.Bytes(total["took"]/each), plain.Bytes(total["traced"]/each))
}
