package watch

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"
)

const patience = 20 * time.Second

// A bench is a watcher on the folder "root" of a scratch folder. Its paths are from that root.
type bench struct {
	*testing.T
	*Watcher
	root string
}

func skipBaked(path string, _ bool) bool { return filepath.Base(path) == "baked" }

func start(t *testing.T, o Options, files ...string) *bench {
	b := &bench{T: t, root: filepath.Join(t.TempDir(), "root")}
	b.must(os.Mkdir(b.root, 0o777))
	b.write(files...)
	b.open(o)
	return b
}

func (b *bench) open(o Options) {
	o.Skip = skipBaked
	w, err := New(b.root, o)
	b.must(err)
	b.Watcher = w
	b.Cleanup(w.Close)
}

func bothWays(t *testing.T, test func(*testing.T, Options)) {
	for name, poll := range map[string]time.Duration{"events": 0, "polling": 10 * time.Millisecond} {
		t.Run(name, func(t *testing.T) { test(t, Options{Poll: poll, settle: 15 * time.Millisecond}) })
	}
}

func (b *bench) must(err error) {
	b.Helper()
	if err != nil {
		b.Fatal(err)
	}
}

func (b *bench) path(rel string) string { return filepath.Join(b.root, rel) }

func (b *bench) write(files ...string) {
	for _, file := range files {
		b.must(os.MkdirAll(filepath.Dir(b.path(file)), 0o777))
		b.must(os.WriteFile(b.path(file), fmt.Append(nil, rand.Uint64()), 0o666))
	}
}

func (b *bench) move(from, to string) { b.must(os.Rename(b.path(from), b.path(to))) }
func (b *bench) remove(rel string)    { b.must(os.RemoveAll(b.path(rel))) }

func (b *bench) link(target, rel string) {
	if err := os.Symlink(target, b.path(rel)); err != nil {
		b.Skip("cannot make links here:", err)
	}
}

func (b *bench) receive() Change {
	b.Helper()
	select {
	case c := <-b.Changes():
		if !slices.IsSorted(c.Paths) || len(c.Paths) > 0 && c.At.IsZero() {
			b.Fatalf("malformed change %v", c)
		}
		return c
	case <-time.After(patience):
		b.Fatal("no change came")
		return Change{}
	}
}

// expect waits for these files, and fails on any other. A busy machine may split them up, or stall
// a write so that it is reported twice.
func (b *bench) expect(files ...string) {
	b.Helper()
	want, got := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		want[b.path(file)] = true
	}
	for len(got) < len(want) || b.willReport(want) {
		for _, path := range b.receive().Paths {
			got[path] = true
			if !want[path] {
				b.Fatalf("%s was reported; want only %.20q", path, files)
			}
		}
	}
}

// willReport gives late events time to arrive, and tells whether any of the paths is then due.
func (b *bench) willReport(paths map[string]bool) (due bool) {
	time.Sleep(15 * time.Millisecond)
	b.do(func() {
		b.tree.readEvents()
		if b.tree.polling {
			b.tree.rescan()
		}
		for _, path := range slices.AppendSeq(slices.Clone(b.next.Paths), maps.Keys(b.tree.pending.files)) {
			due = due || paths[path]
		}
	})
	return due
}

// until waits for the watcher's own state to pass a test.
func (b *bench) until(what string, test func() bool) {
	b.Helper()
	deadline := time.After(patience)
	for tick := time.Tick(2 * time.Millisecond); ; {
		var passed bool
		b.do(func() { passed = test() })
		if passed {
			return
		}
		select {
		case <-tick:
		case <-deadline:
			b.Fatal("gave up waiting until", what)
		}
	}
}

func TestFiles(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		b := start(t, o, "old", "a/b/deep", "baked/out")
		b.write("baked/out", "a/baked/new", "new", "a/b/deep")
		b.expect("new", "a/b/deep")
		b.remove("old")
		b.expect("old")
		b.do(func() { b.write("new.tmp"); b.move("new.tmp", "new") })
		b.expect("new")
		b.write("new")
		b.expect("new")
		b.do(func() { b.remove("new"); b.write("new/inside") })
		b.expect("new", "new/inside")
	})
}

func TestFolders(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		b := start(t, o, "../away/x/y")
		b.write("a/b/c/file")
		b.expect("a/b/c/file")
		b.move("../away", "in")
		b.expect("in/x/y")
		if runtime.GOOS == "windows" && o.Poll == 0 {
			t.Skip("Windows may refuse to rename a folder with watched folders in it")
		}
		b.move("in", "a/renamed")
		b.expect("in/x/y", "a/renamed/x/y")
		b.write("a/renamed/x/y")
		b.expect("a/renamed/x/y")
		b.move("a/renamed", "../away")
		b.expect("a/renamed/x/y")
		b.write("../away/x/y")
		b.remove("a")
		b.expect("a/b/c/file")
	})
}

func TestRootComesBack(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		b := start(t, o, "file")
		b.remove(".")
		b.expect("file")
		b.write("sub/again")
		b.expect("sub/again")
		b.write("later")
		b.expect("later")
	})
}

func TestLinks(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		b := &bench{T: t, root: filepath.Join(t.TempDir(), "root")}
		b.write("../one/sub/file", "../two/other", "../library/tree")
		b.link("one", ".")
		b.link("../library/tree", "tree")
		b.link(".", "loop")
		b.link("self", "self")
		b.open(o)
		b.write("../one/sub/file")
		b.expect("sub/file")
		b.write("../library/tree")
		b.expect("tree")
		b.link("two", "../next")
		b.move("../next", ".")
		b.expect("sub/file", "tree", "loop", "self", "other")
		b.write("../one/sub/file", "../library/tree", "other")
		b.expect("other")
	})
}

func TestEnteredLinks(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		b := start(t, o, "../library/sub/file", "own/file")
		b.link("../library", "shared")
		b.link("own", "alias")
		b.expect("shared", "alias")
		b.Enter(b.path("shared"))
		b.Enter(b.path("alias"))
		b.write("../library/sub/file", "../library/new/file", "own/file")
		b.expect("shared/sub/file", "shared/new/file", "own/file", "alias/file")
		b.remove("shared")
		b.remove("alias")
		b.expect("shared", "shared/sub/file", "shared/new/file", "alias", "alias/file")
		b.write("../library/sub/file", "own/file")
		b.expect("own/file")
	})
}

func TestFollow(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		b := start(t, o, "../out/sky", "baked/texture", "own")
		b.Follow([]string{b.path("../out/sky"), "baked/texture", b.path("../not/yet/here"), b.path("own")})
		b.write("../out/other", "../out/sky.tmp", "baked/texture", "baked/other")
		b.move("../out/sky.tmp", "../out/sky")
		b.expect("../out/sky", "baked/texture")
		for range 2 {
			b.write("../not/yet/here")
			b.expect("../not/yet/here")
			b.remove("../not")
			b.expect("../not/yet/here")
		}
		b.Follow(nil)
		b.write("../out/sky", "baked/texture", "own")
		b.expect("own")
		b.until("the anchors are freed", func() bool { return len(b.tree.system.anchors.users) == 0 && len(b.tree.files) == 1 })
	})
}

func TestBusyReaderGetsOneMergedChange(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		b := start(t, o)
		var afterFirst time.Time
		for i, file := range []string{"c", "a", "b"} {
			b.write("c", file)
			b.until("it has settled", func() bool { return len(b.next.Paths) == i+1 })
			if i == 0 {
				afterFirst = time.Now()
			}
		}
		c := b.receive()
		if want := []string{b.path("a"), b.path("b"), b.path("c")}; !slices.Equal(c.Paths, want) || c.At.After(afterFirst) {
			t.Errorf("got %v, want %v from before %v", c, want, afterFirst)
		}
	})
}

func TestEndlessWriterStarvesNobody(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		b := start(t, o)
		log, err := os.Create(b.path("log"))
		b.must(err)
		defer func() { b.must(log.Close()) }()
		b.write("scene")
		deadline := time.After(patience)
		for tick := time.Tick(time.Millisecond); ; {
			select {
			case <-tick:
				_, err := log.WriteString("more")
				b.must(err)
			case c := <-b.Changes():
				if slices.Contains(c.Paths, b.path("scene")) {
					return
				}
			case <-deadline:
				t.Fatal("the scene was never reported")
			}
		}
	})
}

func TestSettling(t *testing.T) {
	at := func(tenths int) time.Time { return time.Unix(0, 0).Add(time.Duration(tenths) * time.Second / 10) }
	for name, c := range map[string]struct {
		noise func(step int) string
		want  int
	}{
		"alone":          {func(int) string { return "" }, 10},
		"short burst":    {func(i int) string { return map[bool]string{true: fmt.Sprint(i)}[i <= 300] }, 310},
		"endless writer": {func(int) string { return "log" }, 10 * restlessAfter},
		"endless burst":  {func(i int) string { return fmt.Sprint(i) }, 10 * longestWait},
	} {
		p := pending{time.Second, map[string]activity{}}
		p.touch("scene", true, at(0))
		step := 0
		for ; step < 1000; step++ {
			if file := c.noise(step); file != "" {
				p.touch(file, true, at(step))
			}
			if settled := p.settled(at(step)); len(settled) > 0 {
				if !slices.Contains(settled, "scene") || slices.Contains(settled, c.noise(step)) {
					t.Errorf("%s: settled %v", name, settled)
				}
				break
			}
		}
		if step != c.want {
			t.Errorf("%s: settled at step %d, want %d", name, step, c.want)
		}
	}
}

func TestGrowthWithoutEventsHoldsAFileBack(t *testing.T) {
	b := start(t, Options{Poll: time.Hour, settle: time.Hour})
	var early, late []string
	b.do(func() {
		age := func() { b.tree.pending.touch(b.path("big"), false, time.Now().Add(-2*time.Hour)) }
		b.write("big")
		b.tree.rescan()
		age()
		b.write("big")
		b.release()
		early = b.next.Paths
		age()
		b.release()
		late = b.next.Paths
	})
	if len(early) != 0 || len(late) != 1 {
		t.Errorf("reported %v while it grew and %v after", early, late)
	}
}

func TestRewriteWithTheSameSizeAndTime(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		b := start(t, o)
		serverTime := time.Now().Add(-time.Hour)
		for _, content := range []string{"one", "two"} {
			b.do(func() {
				b.must(os.WriteFile(b.path("file"), []byte(content), 0o666))
				b.must(os.Chtimes(b.path("file"), serverTime, serverTime))
			})
			b.expect("file")
		}
	})
}

func TestOverflowRescans(t *testing.T) {
	b := start(t, Options{settle: 15 * time.Millisecond}, "same", "gone", "a/file")
	b.do(func() {
		s := b.tree.system
		s.inside.close()
		b.remove("gone")
		b.move("a", "b")
		s.inside.lost = true
		b.tree.readEvents()
	})
	b.expect("gone", "a/file", "b/file")
	b.write("b/file")
	b.expect("b/file")
}

func TestWatchLimitTurnsToPolling(t *testing.T) {
	b := start(t, Options{settle: 15 * time.Millisecond})
	b.do(func() { b.tree.system.err = refusal(b.root, syscall.ENOSPC) })
	if c := b.receive(); !strings.Contains(c.Warning, "--poll") || !strings.Contains(c.Warning, "max_user_watches") {
		t.Errorf("the warning is %q", c.Warning)
	}
	b.write("new/file")
	b.expect("new/file")
}

func TestBadRoot(t *testing.T) {
	b := start(t, Options{}, "file")
	for _, root := range []string{"file", "missing"} {
		if _, err := New(b.path(root), Options{}); err == nil || !strings.Contains(err.Error(), root) {
			t.Errorf("%s: got %v", root, err)
		}
	}
}

// contents reads every file under the root.
func (b *bench) contents() map[string]string {
	files := map[string]string{}
	b.must(filepath.WalkDir(b.root, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			data, _ := os.ReadFile(path)
			files[path] = string(data)
		}
		return err
	}))
	return files
}

// A copy that is updated from the reports alone must come to equal the disk.
func TestRandomEditsAreAllReported(t *testing.T) {
	bothWays(t, func(t *testing.T, o Options) {
		b, rng, mirror := start(t, o), rand.New(rand.NewPCG(1, 2)), map[string]string{}
		folder := func() string {
			return filepath.Join(strings.Split(fmt.Sprintf("%03b", rng.IntN(8)), "")[:1+rng.IntN(3)]...)
		}
		catchUp := func() {
			for want := b.contents(); !maps.Equal(mirror, want); {
				for _, path := range b.receive().Paths {
					delete(mirror, path)
					if want[path] != "" {
						mirror[path] = want[path]
					}
				}
			}
		}
		for range 12 {
			for range 40 {
				switch rng.IntN(8) {
				case 0:
					_ = os.RemoveAll(b.path(folder()))
				case 1, 2, 3, 4:
					_ = os.Rename(b.path(folder()), b.path(folder()))
				default:
					b.write(filepath.Join(folder(), "file"))
				}
			}
			catchUp()
			for path := range mirror {
				b.write(strings.TrimPrefix(path, b.root))
			}
			catchUp()
		}
	})
}

func TestNothingLeaks(t *testing.T) {
	goroutines := runtime.NumGoroutine()
	b := start(t, Options{settle: 5 * time.Millisecond})
	b.Follow([]string{"../outside"})
	for round := range 3 {
		for i := range 50 {
			b.write(fmt.Sprintf("%d/%d/sub/file", round, i))
		}
		b.until("the folders are seen", func() bool { return len(b.tree.files) == 50 })
		b.remove(fmt.Sprint(round))
		b.until("all is forgotten", func() bool {
			tr := b.tree
			return len(tr.files)+len(tr.pending.files) == 0 && len(tr.folders) == 1 &&
				len(tr.system.watched) == 1 && len(tr.system.inside.watcher.WatchList()) == 1
		})
	}
	b.Close()
	b.Follow(nil)
	if _, open := <-b.Changes(); open {
		t.Error("the channel is still open")
	}
	deadline := time.After(patience)
	for tick := time.Tick(time.Millisecond); runtime.NumGoroutine() > goroutines; {
		select {
		case <-tick:
		case <-deadline:
			t.Fatalf("%d goroutines are left over", runtime.NumGoroutine()-goroutines)
		}
	}
}
