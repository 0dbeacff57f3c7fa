package cluster

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/nats-io/nats.go"

	"kiln/internal/build"
	"kiln/scene"
)

func TestWorkersBakeTheSameBytesAndTheTeamSharesThem(t *testing.T) {
	onEachServer(t, longLease, func(s *team) {
		// Each holds its first job, so that both get one.
		workers := []*process{s.worker(role{Name: "a", Fault: holds}), s.worker(role{Name: "b", Fault: holds})}
		p := newCheckout(s.T)
		r := s.bake(p, remoteOnly)
		awaitEvent(r, 1, func(m build.Machines) bool {
			return len(m.Workers) == 2 && len(m.Workers[0].Jobs) == 1 && len(m.Workers[1].Jobs) == 1 && m.Workers[1].Received > 0
		})
		awaitEvent(r, 1, func(p build.Progress) bool { return len(p.Active) == 2 && p.Queued == chunks-2 })
		for _, w := range workers {
			w.release()
		}
		if by := r.succeeds().tracedBy(); by[""] > 0 || len(eventsOf[build.Baked](r)) != chunks {
			s.Errorf("traced by %v", by)
		}
		p.isRight()
		traced := 0
		for _, w := range workers {
			w.stop()
			traced += len(w.notes(Traced))
			fetched := map[scene.Hash]bool{}
			for _, n := range w.notes(Fetched) {
				fetched[n.Input] = true
			}
			if len(fetched) != 4 || len(w.notes(Fetched)) != 4 {
				s.Errorf("two meshes, an image and a sky should cross once each: %v", w.notes(Fetched))
			}
		}
		if traced != chunks || s.tickets() != 0 {
			s.Errorf("%d jobs were traced, and %d tickets are left", traced, s.tickets())
		}

		colleague := newCheckout(s.T)
		r = s.bake(colleague, remoteOnly).succeeds()
		if len(r.tracedBy()) > 0 || len(eventsOf[build.Cached](r)) != chunks || len(eventsOf[build.Warning](r)) > 0 {
			s.Errorf("a second checkout: %+v", r.all())
		}
		colleague.isRight()
	})
}

func TestAWorkersCacheOutlastsItAndKeepsToItsSize(t *testing.T) {
	t.Parallel()
	s, cache := newTeam(t, embedded, longLease), t.TempDir()
	bake := func(samples string, size int64) (fetched int) {
		w, p := s.worker(role{Cache: cache, CacheSize: size}), newCheckout(t, "trace.samples="+samples)
		s.bake(p, remoteOnly).succeeds()
		p.isRight()
		w.stop()
		return len(w.notes(Fetched))
	}
	if first, second := bake("2", 0), bake("3", 0); first != 4 || second != 1 {
		t.Errorf("it fetched %d inputs, and after a restart %d rather than the sky alone", first, second)
	}
	const small = 600
	bake("4", small)
	var total int64
	must(t, filepath.WalkDir(cache, func(_ string, entry fs.DirEntry, err error) error {
		if info, _ := entry.Info(); !entry.IsDir() {
			total += info.Size()
		}
		return err
	}))
	if total > small {
		t.Errorf("its cache holds %d bytes", total)
	}
}

func TestThisMachineWorksTooAndTakesBackWhatNoWorkerHasStarted(t *testing.T) {
	t.Parallel()
	s, p := newTeam(t, embedded, longLease), newCheckout(t)
	for i := range p.objects {
		p.objects[i].Transform = mgl64.Translate3D(-80, 0, 0).Mul4(p.objects[i].Transform)
	}
	p.save()
	// The worker is busy with another project, and never starts on this one.
	w := s.worker(role{Fault: holds})
	s.bake(newCheckout(t), remoteOnly)
	w.awaitNote(struck, 1)
	tickets := s.overhear(ticketSubject + ">")
	bake, goOn := s.slowBake(p)
	tickets.await(t, 1, func(m *nats.Msg) bool { return strings.Contains(string(m.Data), `"chunk":"-`) })
	goOn()
	if by := bake.succeeds().tracedBy(); len(by) != 1 || by[""] != chunks {
		t.Errorf("traced by %v", by)
	}
	p.isRight()
}

func TestWhatWasBakedAloneIsSharedOnceThereIsACluster(t *testing.T) {
	t.Parallel()
	s, p := newTeam(t, embedded, longLease), newCheckout(t)
	p.launch(build.Options{}, (*build.Workspace).Bake).succeeds()
	s.bake(p, localToo).succeeds()
	if by := s.bake(newCheckout(t), localToo).succeeds().tracedBy(); len(by) > 0 {
		t.Errorf("a colleague traced %v", by)
	}
}

func TestAWatchPreviewsHereAndWithdrawsStaleJobs(t *testing.T) {
	onEachServer(t, longLease, func(s *team) {
		w, p := s.worker(role{Fault: holds}), newCheckout(s.T)
		tickets, withdrawals := s.overhear(ticketSubject+">"), s.overhear(withdrawalSubject+">")
		r := s.launch(p, remoteOnly, (*build.Workspace).Watch)
		awaitEvent(r, chunks, func(e build.Live) bool { return len(e.Chunks) > 0 })
		w.awaitNote(struck, 1)
		tickets.await(s.T, chunks, anyMessage)

		p.write("kiln.toml", []byte(settings+"color = [1, 0, 0]\n"))
		w.awaitNote(Withdrawn, 1)
		withdrawals.await(s.T, chunks, anyMessage)
		w.release()
		awaitEvent[build.Idle](r, 1, nil)
		p.isRight()
		awaitEvent(r, 1, func(m build.Machines) bool { return len(m.Workers) == 1 && m.Workers[0].Traced >= chunks })

		// A rebake that is asked for is not answered from the team's cache.
		r.Rebake("1_0")
		awaitEvent[build.Idle](r, 2, nil)
		w.stop()
		if len(w.notes(Traced)) <= chunks || len(eventsOf[build.Baked](r)) != chunks+1 || r.tracedBy()[""] > 0 {
			s.Errorf("the worker traced %v, and the watch says %v", w.notes(Traced), r.tracedBy())
		}
		// The watch hears of its going between rounds.
		awaitEvent(r, 1, func(m build.Machines) bool { return len(m.Workers) == 0 })
	})
}

func TestAJobThatTheNextRoundStillWantsIsLeftRunning(t *testing.T) {
	t.Parallel()
	s := newTeam(t, embedded, longLease)
	s.linger = never
	w, p := s.worker(role{Fault: holds}), newCheckout(t)
	r := s.launch(p, remoteOnly, (*build.Workspace).Watch)
	w.awaitNote(struck, 1)
	p.objects[1].Name = "Renamed"
	p.save()
	awaitEvent[build.Planned](r, 2, nil)
	w.release()
	awaitEvent[build.Idle](r, 1, nil)
	w.stop()
	if len(w.notes(Took)) != chunks || len(w.notes(Withdrawn)) > 0 {
		t.Errorf("the worker said %q", w.all())
	}
}

func TestAnInterruptedBakeLeavesNoJobs(t *testing.T) {
	onEachServer(t, longLease, func(s *team) {
		s.linger = never
		w := s.worker(role{Fault: holds})
		tickets := s.overhear(ticketSubject + ">")
		r := s.bake(newCheckout(s.T), remoteOnly)
		w.awaitNote(struck, 1)
		tickets.await(s.T, chunks, anyMessage)
		r.interrupt()
		w.awaitNote(Withdrawn, 1)
		if s.tickets() != 0 {
			s.Errorf("%d tickets are left", s.tickets())
		}
	})
}

func TestTheTeamsCacheDropsItsOldest(t *testing.T) {
	t.Parallel()
	server, err := Serve(ServerOptions{Listen: "0", Dir: t.TempDir(), Limits: Limits{Size: minCache, Age: time.Hour}, Warn: func(string) {}})
	must(t, err)
	defer func() { must(t, server.Close()) }()
	results := (&team{T: t, access: Access{URL: server.URL}}).session().results
	results.piece = 16 << 10
	noise := func(seed byte) (data []byte) {
		for h := scene.HashOf([]byte{seed}); len(data) < 300<<10; h = scene.HashOf(h[:]) {
			data = append(data, h[:]...)
		}
		return data
	}
	var kept []bool
	for i := range byte(4) {
		_, err := results.offer(t.Context(), string('a'+i), func() ([]byte, error) { return noise(i), nil })
		must(t, err)
	}
	// The first has gone, and the second has lost its start.
	for i := range byte(4) {
		_, _, err := results.get(t.Context(), string('a'+i), 1<<20, func(data []byte) error {
			if !slices.Equal(data, noise(i)) {
				t.Errorf("object %d has changed", i)
			}
			return nil
		})
		kept = append(kept, err == nil)
	}
	if config := results.stream.CachedInfo().Config; !slices.Equal(kept, []bool{false, false, true, true}) || config.MaxAge != time.Hour {
		t.Errorf("kept %v for %v", kept, config.MaxAge)
	}
}

func TestAServerTakesNewLimitsAndResultsGrowOld(t *testing.T) {
	t.Parallel()
	s := newTeam(t, embedded, longLease)
	_, err := s.session().results.offer(t.Context(), "a", func() ([]byte, error) { return []byte("light"), nil })
	must(t, err)
	s.stopServer()
	server, err := Serve(ServerOptions{Listen: "0", Dir: s.store, Limits: Limits{Size: minCache, Age: time.Second}, Warn: func(string) {}})
	must(t, err)
	defer func() { must(t, server.Close()) }()
	s.access.URL = server.URL
	ctx, cancel := context.WithTimeout(t.Context(), never)
	defer cancel()
	for results, there := s.session().results, true; there; pause(ctx, s.poll) {
		there, err = results.has(ctx, "a")
		must(t, err)
	}
}

func TestAnotherKindOfMachineServesButNeverPassesForThisOne(t *testing.T) {
	t.Parallel()
	s, p := newTeam(t, embedded, longLease), newCheckout(t)
	w := s.worker(role{Name: "farm", Flavor: "another kernel"})
	wantTraced := func(what string, r *run, want map[string]int) {
		t.Helper()
		if got := r.succeeds().tracedBy(); !maps.Equal(got, want) {
			t.Errorf("%s: traced by %v, want %v", what, got, want)
		}
	}
	wantTraced("the first bake", s.bake(p, remoteOnly), map[string]int{"farm": chunks})
	wantTraced("a colleague", s.bake(newCheckout(t), remoteOnly), nil)

	// This machine keeps the farm's results, and offers them again as the farm's.
	must(t, s.session().results.stream.Purge(t.Context()))
	must(t, os.RemoveAll(filepath.Join(p.dir, "baked")))
	wantTraced("with the team's cache emptied", s.bake(p, remoteOnly), nil)
	wantTraced("a colleague after that", s.bake(newCheckout(t), remoteOnly), nil)

	w.stop()
	s.rollCall = s.heartbeat
	wantTraced("a colleague with no farm", s.bake(newCheckout(t), localToo), map[string]int{"": chunks})
	must(t, os.RemoveAll(filepath.Join(p.dir, "baked")))
	wantTraced("with no cluster", p.launch(build.Options{}, (*build.Workspace).Bake), map[string]int{"": chunks})
}

func TestAWorkerBakesScenariosAndVertexLight(t *testing.T) {
	t.Parallel()
	s, p := newTeam(t, embedded, longLease), newCheckout(t)
	s.worker(role{})
	p.write("kiln.toml", []byte(settings+`
[[object]]
name = "Crate_1"
receive = "vertices"
[[scenario]]
name = "day"
[[scenario]]
name = "night"
sky = {model = "gradient", intensity = 0.1}
light = [{type = "point", position = [9, 3, 2], intensity = 5}]
`))
	if by := s.bake(p, remoteOnly).succeeds().tracedBy(); by[""] > 0 || len(by) != 1 {
		t.Errorf("traced by %v", by)
	}
	p.isRight()
	if _, ok := p.output()["chunks/1_0/scenario-night.vertex-light.bin"]; !ok {
		t.Errorf("it wrote %v", slices.Sorted(maps.Keys(p.output())))
	}
}
