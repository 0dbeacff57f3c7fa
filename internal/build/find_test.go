package build

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func (s *fixture) link(name, target string) {
	s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
	if err := os.Symlink(target, s.path(name)); err != nil {
		s.Skip("links cannot be made:", err)
	}
}

func (s *fixture) wantOwned(want string) {
	s.Helper()
	if s.owned() != want {
		s.Fatalf("the bake holds %q, want %q", s.owned(), want)
	}
}

func TestLinkedFoldersAreBakedOnce(t *testing.T) {
	s, library := newFixture(t), newFixture(t)
	s.save("home/west.glb", slab("West", 0, 0, 8, 8))
	s.bake()
	library.save("east/east.glb", slab("East", 40, 0, 8, 8))
	library.save("north/north.glb", slab("North", 0, 40, 8, 8))
	library.save("old/old.glb", slab("Old", 80, 0, 8, 8))
	library.link("east/north", "../north")
	library.link("north/east", "../east")
	library.link("east/project", s.dir)
	s.link("districts", library.path("east"))
	s.link("districts again", library.path("east"))
	s.link("alias", "home")
	s.link("itself", ".")
	s.link("output", "baked/chunks")
	s.link("old", library.path("old"))
	s.settings("[scene]\nexclude = [\"old\"]\n")
	if warnings := s.bake().warnings(); warnings != nil {
		t.Errorf("the warnings are %q", warnings)
	}
	s.wantOwned("0_0: West; 0_5: North; 5_0: East")
	world, err := s.read()
	s.must(err)
	var files []string
	for _, o := range world.Objects() {
		files = append(files, o.File)
	}
	if got := strings.Join(files, " "); got != "home/west.glb districts/east.glb districts/north/north.glb" {
		t.Errorf("the files are %s", got)
	}
}

func TestWatchFollowsLinkedFolders(t *testing.T) {
	for _, poll := range []time.Duration{0, 20 * time.Millisecond} {
		s, library := newFixture(t), newFixture(t)
		s.options.Poll = poll
		s.save("west.glb", slab("West", 0, 0, 8, 8))
		library.save("one/east.glb", slab("East", 40, 0, 8, 8))
		library.save("two/far.glb", slab("Far", 80, 0, 8, 8))
		v := s.watch()
		// One step may be told of in two parts.
		await := func(want string) {
			t.Helper()
			v.until(func(e Event) bool {
				if !is[Idle](e) {
					return false
				}
				var ids []string
				for _, entry := range s.output().Chunks() {
					ids = append(ids, entry.ID)
				}
				return strings.Join(ids, " ") == want
			})
		}
		await("0_0")
		s.link("districts", library.path("one"))
		await("0_0 5_0")
		library.save("one/east.glb", slab("East", 48, 0, 8, 8))
		await("0_0 6_0")
		library.save("one/new/north.glb", slab("North", 0, 40, 8, 8))
		await("0_0 0_5 6_0")

		s.link(".next", library.path("two"))
		s.must(os.Rename(s.path(".next"), s.path("districts")))
		await("0_0 10_0")
		s.must(os.Rename(library.path("two"), library.path("away")))
		v.until(is[Failed]) // and its chunks stay
		s.must(os.Rename(library.path("away"), library.path("two")))
		await("0_0 10_0")
		library.save("two/east.glb", slab("East", 40, 0, 8, 8))
		await("0_0 10_0 5_0")
		s.must(os.Remove(s.path("districts")))
		await("0_0")
		v.stop()
	}
}
