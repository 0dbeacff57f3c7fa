package cluster

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"kiln/internal/base/cache"
	"kiln/internal/base/testtool"
	"kiln/internal/build"
)

// loseAWorker has a worker meet its end in the middle of a job, and another finish the bake.
func loseAWorker(s *team, r role, end func(*process)) {
	victim, p := s.worker(r), newCheckout(s.T)
	bake := s.bake(p, remoteOnly)
	// On a slow machine, one that is quick to give up may do so while it fetches.
	if r.Stall == 0 {
		victim.awaitNote(struck, 1)
	}
	end(victim)
	s.worker(role{Name: "heir"})
	bake.succeeds()
	p.isRight()
}

func TestAWorkerIsKilled(t *testing.T) {
	onEachServer(t, shortLease, func(s *team) { loseAWorker(s, role{Fault: holds}, (*process).kill) })
}

func TestAWorkerWhoseJobHangsGivesUp(t *testing.T) {
	t.Parallel()
	loseAWorker(newTeam(t, embedded, shortLease), role{Fault: hangs, Stall: shortLease / 2}, func(w *process) {
		w.says("made no progress")
		if w.status() != 1 {
			t.Errorf("its status is %d", w.status())
		}
	})
}

func TestAWorkerThatIsStoppedHandsItsJobBack(t *testing.T) {
	// No lease ends in this test, and the job outlives more workers than a poison one would.
	onEachServer(t, time.Hour, func(s *team) {
		p := newCheckout(s.T, "chunks.size=100")
		w := s.worker(role{Fault: holds})
		bake := s.bake(p, remoteOnly)
		for range maxCrashes {
			w.awaitNote(struck, 1)
			w.stop()
			w.awaitNote(HandedBack, 1)
			w = s.worker(role{Fault: holds})
		}
		w.release()
		bake.succeeds()
		p.isRight()
	})
}

func TestASlowJobKeepsItsLease(t *testing.T) {
	onEachServer(t, shortLease, func(s *team) {
		slow, p := s.worker(role{Fault: holds}), newCheckout(s.T, "chunks.size=100")
		bake := s.bake(p, remoteOnly)
		slow.awaitNote(struck, 1)
		// The test is an idle worker. A slow machine can let a lease end, but not every time.
		idle := sure(s.session().queue.Consumer(s.Context(), "workers-"+s.format))
		for tries := 1; ; tries++ {
			if _, err := idle.Next(jetstream.FetchMaxWait(2 * s.lease)); errors.Is(err, nats.ErrTimeout) {
				break
			} else if tries == 20 {
				s.Fatalf("the job keeps being offered to others (%v)", err)
			}
		}
		slow.release()
		bake.succeeds()
	})
}

func TestTheServerRestarts(t *testing.T) {
	for name, wiped := range map[string]bool{"with its store": false, "with nothing": true} {
		t.Run(name, func(t *testing.T) {
			onEachServer(t, 2*shortLease, func(s *team) {
				w, p := s.worker(role{Fault: holds}), newCheckout(s.T)
				bake := s.bake(p, remoteOnly)
				w.awaitNote(struck, 1)
				s.stopServer()
				if wiped {
					must(s, os.RemoveAll(s.store))
				}
				w.awaitNote(Warning, 1)
				w.release()
				s.startServer()
				bake.succeeds()
				p.isRight()
			})
		})
	}
}

func TestTheQueueIsDeleted(t *testing.T) {
	onEachServer(t, 2*shortLease, func(s *team) {
		w, p := s.worker(role{Fault: holds}), newCheckout(s.T)
		bake := s.bake(p, remoteOnly)
		w.awaitNote(struck, 1)
		must(s, s.session().js.DeleteStream(s.Context(), queueStream))
		w.release()
		bake.succeeds()
		p.isRight()
	})
}

func TestTheCoordinatorIsKilledAndRunAgain(t *testing.T) {
	onEachServer(t, longLease, func(s *team) {
		w, p := s.worker(role{Fault: holds, Chunk: "3_0"}), newCheckout(s.T)
		first := start(s.T, nil, testtool.Kiln(s), "bake", p.dir, "--cluster", s.access.URL, "--remote-only")
		w.awaitNote(struck, 1)
		first.kill()
		again := s.bake(p, remoteOnly)
		awaitEvent(again, 1, func(p build.Progress) bool { return len(p.Active) > 0 })
		w.release()
		again.succeeds()
		p.isRight()
		w.stop()
		if len(w.notes(Took)) != chunks {
			s.Errorf("work was lost or done twice: %v", w.notes(Took))
		}
	})
}

func TestMessagesArriveTwice(t *testing.T) {
	onEachServer(t, longLease, func(s *team) {
		w, p, own := s.worker(role{}), newCheckout(s.T), s.session()
		tickets, outcomes := s.overhear(ticketSubject+">"), s.overhear(outcomeSubject+">")
		_, err := own.conn.Subscribe(outcomeSubject+">", func(m *nats.Msg) {
			if m.Header == nil {
				_ = own.conn.PublishMsg(&nats.Msg{Subject: m.Subject, Data: m.Data, Header: nats.Header{"Echo": {"yes"}}})
			}
		})
		must(s, err)
		must(s, own.conn.Flush())
		bake := s.bake(p, remoteOnly).succeeds()
		p.isRight()

		outcomes.await(s.T, 2*chunks, anyMessage)
		before, first := len(outcomes.all()), tickets.await(s.T, 1, anyMessage)
		_, err = own.js.Publish(s.Context(), first.Subject, first.Data)
		must(s, err)
		outcomes.await(s.T, before+1, anyMessage)
		w.stop()
		if len(w.notes(Traced)) != chunks || len(eventsOf[build.Baked](bake)) != chunks {
			s.Errorf("the worker traced %v, and the bake says %v", w.notes(Traced), bake.tracedBy())
		}
	})
}

// spoil rewrites every object in a bucket.
func spoil(s *team, bucket *bucket, change func(name string, object, another []byte) []byte) {
	list, err := bucket.objects.List(s.Context())
	must(s, err)
	objects := make([][]byte, len(list))
	for i, info := range list {
		objects[i], err = bucket.objects.GetBytes(s.Context(), info.Name)
		must(s, err)
	}
	for i, info := range list {
		_, err := bucket.objects.PutBytes(s.Context(), info.Name, change(info.Name, objects[i], objects[(i+1)%len(list)]))
		must(s, err)
	}
}

func TestObjectsAreCorrupt(t *testing.T) {
	onEachServer(t, longLease, func(s *team) {
		own := s.session()
		flip := func(_ string, object, _ []byte) []byte {
			return append([]byte{object[0], object[1] ^ 1}, object[2:]...)
		}
		swap := func(_ string, _, another []byte) []byte { return another }
		forge := func(name string, _, _ []byte) []byte {
			return cache.Pack([]byte(name), []byte("well sealed, and not what it says"))
		}
		lose := func() {
			must(s, own.inputs.stream.Purge(s.Context(), jetstream.WithPurgeSubject("$O."+inputsBucket+".C.>")))
			must(s, own.results.stream.Purge(s.Context(), jetstream.WithPurgeSubject("$O."+resultsBucket+".C.>")))
		}
		both := func(change func(string, []byte, []byte) []byte) func() {
			return func() {
				spoil(s, own.inputs, change)
				spoil(s, own.results, change)
			}
		}
		for i, damage := range []func(){func() {}, both(flip), both(swap), both(forge), lose} {
			damage()
			w, p := s.worker(role{}), newCheckout(s.T)
			if bake := s.bake(p, remoteOnly).succeeds(); len(eventsOf[build.Baked](bake)) != chunks {
				s.Errorf("after damage %d, only %v were traced", i, bake.tracedBy())
			}
			p.isRight()
			w.stop()
			if i > 0 && len(w.notes(Refused)) == 0 {
				s.Errorf("the worker did not meet damage %d", i)
			}
		}
	})
}

func TestAWorkerHasAnotherVersion(t *testing.T) {
	onEachServer(t, longLease, func(s *team) {
		s.workerTimeout, s.rollCall = shortLease/2, shortLease/2
		old, p := s.worker(role{Name: "old", Format: "other"}), newCheckout(s.T)
		c := s.join()
		for len(c.Machines().Workers) == 0 {
			pause(s.Context(), s.heartbeat)
		}
		bake := p.launch(build.Options{Cluster: c, RemoteOnly: true}, (*build.Workspace).Bake)
		bake.failsWith("no worker of this version")
		bake.warnedOnce("worker old is left out: it runs another version of Kiln (v0.other)")

		s.workerTimeout = never
		s.worker(role{})
		s.bake(p, remoteOnly).succeeds()
		p.isRight()
		old.stop()
		if len(old.notes(Took))+len(old.notes(Refused)) > 0 {
			s.Errorf("the old worker said %q", old.all())
		}
	})
}

func TestAJobKillsEveryWorkerThatTakesIt(t *testing.T) {
	onEachServer(t, shortLease, func(s *team) {
		var workers []*process
		for range maxCrashes + 1 {
			workers = append(workers, s.worker(role{Fault: dies, Chunk: "1_0"}))
		}
		s.lease = longLease // for the coordinator alone
		s.bake(newCheckout(s.T), remoteOnly).failsWith("chunk 1_0: 3 workers died or stalled while they had it")
		dead := 0
		for _, w := range workers {
			dead += len(w.notes(struck))
		}
		if dead < 1 || dead > maxCrashes {
			s.Errorf("%d workers died", dead)
		}
	})
}

func TestThisMachineFinishesWhenItsLastWorkerDies(t *testing.T) {
	t.Parallel()
	s, p := newTeam(t, embedded, shortLease), newCheckout(t)
	w := s.worker(role{Fault: dies})
	bake, goOn := s.slowBake(p)
	w.awaitNote(struck, 1)
	goOn()
	if by := bake.succeeds().tracedBy(); by[""] != chunks {
		t.Errorf("traced by %v", by)
	}
	p.isRight()
}

func TestAJobThatPanicsIsTracedHereOrNamed(t *testing.T) {
	t.Parallel()
	s, p := newTeam(t, embedded, longLease), newCheckout(t)
	w := s.worker(role{Name: "shaky", Fault: panics})
	s.bake(p, remoteOnly).failsWith("worker shaky: panic: a flaw in the tracer")

	p = newCheckout(t, "trace.samples=3")
	bake, goOn := s.slowBake(p)
	awaitEvent(bake, 1, func(w build.Warning) bool {
		return strings.HasSuffix(w.Message, "in the tracer; tracing it on this machine")
	})
	goOn()
	bake.succeeds()
	p.isRight()
	w.stop() // it has lived through them all
}

func TestAJobTooLargeForOneWorkerGoesToAnother(t *testing.T) {
	t.Parallel()
	s := newTeam(t, embedded, longLease)
	small := s.worker(role{Name: "small", Memory: 128 << 20})
	large := []string{"chunks.size=100", "lightmap.texels_per_meter=16", "lightmap.page_size=1024", "trace.samples=1", "trace.denoise=off"}
	s.bake(newCheckout(t, large...), remoteOnly).failsWith("raise the worker's --memory")

	// The large worker is busy at first, so the small one must get the job.
	must(t, small.input.Close())
	w := s.worker(role{Name: "large", Fault: holds})
	s.bake(newCheckout(t, "chunks.size=100"), remoteOnly)
	w.awaitNote(struck, 1)
	small = s.worker(role{Name: "small", Memory: 128 << 20})
	bake := s.bake(newCheckout(t, large...), remoteOnly)
	small.awaitNote(Refused, 1)
	w.release()
	bake.succeeds()
	small.stop()
	if len(small.notes(Refused)) != 1 || len(small.notes(Traced)) > 0 {
		t.Errorf("the small worker said %q", small.all())
	}
}

func TestTwoProjectsAndTwoCheckoutsShareAServer(t *testing.T) {
	onEachServer(t, longLease, func(s *team) {
		w := s.worker(role{Fault: holds})
		// Their chunks have the same names, and their meshes the same hashes.
		projects := []*checkout{newCheckout(s.T), newCheckout(s.T), newCheckout(s.T, "sky.intensity=3")}
		tickets := s.overhear(ticketSubject + ">")
		quitter := s.bake(newCheckout(s.T), remoteOnly)
		var bakes []*run
		for _, p := range projects {
			bakes = append(bakes, s.bake(p, remoteOnly))
		}
		tickets.await(s.T, 4*chunks, anyMessage)
		quitter.interrupt() // which withdraws jobs that others want
		w.release()
		for i, p := range projects {
			bakes[i].succeeds()
			p.isRight()
		}
		w.stop()
		if len(w.notes(Traced)) > 2*chunks {
			s.Errorf("the worker traced %v", w.notes(Traced))
		}
	})
}

func TestThereIsNoWorkerOrNoServer(t *testing.T) {
	t.Parallel()
	s := newTeam(t, embedded, longLease)
	s.workerTimeout, s.rollCall = shortLease/5, shortLease/5
	for i, lack := range []string{"there is no worker at " + s.access.URL, "there is no server at " + s.access.URL} {
		p := newCheckout(t, []string{"trace.samples=2", "trace.samples=3"}[i])
		s.bake(p, remoteOnly).failsWith(lack)
		s.bake(p, localToo).succeeds().warnedOnce(lack + "; going on with this machine alone")
		p.isRight()
		s.stopServer()
	}
}

func TestAWorkerWaitsForItsServer(t *testing.T) {
	t.Parallel()
	s := newTeam(t, embedded, longLease)
	s.stopServer()
	w := start(t, []string{roleVariable + "=" + string(encode(role{Access: s.access, Cache: t.TempDir(), Lease: s.lease}))}, os.Args[0])
	w.says("there is no server")
	bake := s.bake(newCheckout(t), remoteOnly)
	s.startServer()
	bake.succeeds()
}
