//go:build unix

package cluster

import (
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"kiln/internal/base/testtool"
)

func TestAWorkerStallsAndWakesLate(t *testing.T) {
	onEachServer(t, shortLease, func(s *team) {
		var sleeper *process
		loseAWorker(s, role{Fault: holds}, func(w *process) {
			sleeper = w
			must(s, w.Process.Signal(syscall.SIGSTOP))
		})
		must(s, sleeper.Process.Signal(syscall.SIGCONT))
		sleeper.release()
		sleeper.awaitNote(Traced, 1)

		p := newCheckout(s.T)
		if by := s.bake(p, remoteOnly).succeeds().tracedBy(); len(by) > 0 {
			s.Errorf("its late result has spoilt the cache: %v were traced again", by)
		}
		p.isRight()
	})
}

func TestAServerThatFreezesForAWhileFailsNoJob(t *testing.T) {
	t.Parallel()
	url, server := natsServer(t, "-js", "-sd", t.TempDir(), "-p", "-1")
	s := &team{T: t, params: quickParams(longLease), access: Access{URL: url}}
	w, p := s.worker(role{Fault: holds}), newCheckout(t, "chunks.size=100")
	bake := s.bake(p, remoteOnly)
	w.awaitNote(struck, 1)
	must(t, server.Process.Signal(syscall.SIGSTOP))
	w.release()
	time.Sleep(6 * time.Second) // longer than the client waits by default
	must(t, server.Process.Signal(syscall.SIGCONT))
	bake.succeeds()
	p.isRight()
}

func TestTheWorkerCommandHandsItsJobBackOnSIGTERM(t *testing.T) {
	t.Parallel()
	kiln, s := testtool.Kiln(t), newTeam(t, embedded, longLease)
	w := start(t, nil, kiln, "worker", "--json", "--cluster", s.access.URL, "--threads", "1", "--cache", t.TempDir())
	s.bake(newCheckout(t, "chunks.size=100", "trace.samples=65536", "trace.noise=0"), remoteOnly)
	w.awaitNote(Took, 1)
	must(t, w.Process.Signal(syscall.SIGTERM))
	if w.status() != 0 || len(w.notes(HandedBack)) != 1 || s.tickets() != 1 {
		t.Errorf("status %d, %d tickets, and %q", w.status(), s.tickets(), w.all())
	}
}

func TestWithoutAClusterNoSocketIsOpen(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("it reads /proc")
	}
	kiln, s := testtool.Kiln(t), newTeam(t, embedded, longLease)
	sockets := func(flags ...string) (count int) {
		watch := start(t, []string{"NATS_URL=" + s.access.URL}, kiln, append([]string{"watch", newCheckout(t).dir, "--json"}, flags...)...)
		watch.says(`"idle"`)
		for _, file := range sure(filepath.Glob("/proc/" + strconv.Itoa(watch.Process.Pid) + "/fd/*")) {
			if target, _ := os.Readlink(file); strings.HasPrefix(target, "socket:") {
				count++
			}
		}
		return count
	}
	if without, with := sockets(), sockets("--cluster", s.access.URL); without != 0 || with != 1 {
		t.Errorf("%d sockets without a cluster, and %d with one", without, with)
	}
}
