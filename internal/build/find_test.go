package build

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func (s *studio) link(name, target string) {
	s.must(os.MkdirAll(filepath.Dir(s.path(name)), 0o777))
	if err := os.Symlink(target, s.path(name)); err != nil {
		s.Skip("links cannot be made:", err)
	}
}

func (s *studio) wantOwned(want string) {
	s.Helper()
	if s.owned() != want {
		s.Fatalf("the bake holds %q, want %q", s.owned(), want)
	}
}

func TestLinkedFoldersAreBakedOnce(t *testing.T) {
	s, library := newStudio(t), newStudio(t)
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
	for _, o := range world.objects {
		files = append(files, o.File)
	}
	if got := strings.Join(files, " "); got != "home/west.glb districts/east.glb districts/north/north.glb" {
		t.Errorf("the files are %s", got)
	}
}

func TestLinksThatAreNotFollowedAreNamed(t *testing.T) {
	for name, target := range map[string]string{"gone": "nowhere", "gone.glb": "nowhere.glb", "loop": "loop", "up": ".."} {
		s, _ := newStreet(t, 1)
		s.link(name, target)
		s.wantWarning(name + " is a link to")
		s.settings("[scene]\nexclude = [\"" + name + "\"]\n")
		s.wantWarning("")
	}
}

func TestPathsClimbOutOfALinkedFolderAsTheSystemDoes(t *testing.T) {
	s, library := newStudio(t), newStudio(t)
	library.write("models/sign.obj", []byte("mtllib ../paint.mtl\nusemtl red\nv 0 1 0\nv 0 1 1\nv 1 1 0\nf 1 2 3\n"))
	library.write("paint.mtl", []byte("newmtl red\nKd 1 0 0\n"))
	s.link("models", library.path("models"))
	s.wantWarning("")
}

func TestWatchFollowsLinkedFolders(t *testing.T) {
	for _, poll := range []time.Duration{0, 20 * time.Millisecond} {
		s, library := newStudio(t), newStudio(t)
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
