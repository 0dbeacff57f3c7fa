package lru

import (
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"kiln/scene"
)

func key(n int) scene.Hash { return scene.Hash{byte(n)} }
func size(n int) int64     { return int64(n) }

func TestTheLeastRecentlyUsedGoesFirst(t *testing.T) {
	var evicted []int
	c := New[scene.Hash](10, size, func(_ scene.Hash, n int) { evicted = append(evicted, n) })
	for _, n := range []int{2, 3, 4, 2} {
		c.Put(key(n), n)
	}
	if got, err := c.Get(key(3), nil); got != 3 || err != nil || c.Bytes() != 9 {
		t.Fatalf("got %d and %v, from %d bytes", got, err, c.Bytes())
	}
	c.Put(key(6), 6)
	if !slices.Equal(evicted, []int{4, 2}) || c.Bytes() != 9 {
		t.Errorf("evicted %v, leaving %d bytes", evicted, c.Bytes())
	}
	c.Retain(func(k scene.Hash) bool { return k == key(6) })
	if len(evicted) != 2 || c.Bytes() != 6 {
		t.Errorf("after Retain, evicted %v, leaving %d bytes", evicted, c.Bytes())
	}
}

func TestAValueTooLargeToKeepIsStillReturned(t *testing.T) {
	c := New[scene.Hash](10, size, nil)
	if got, err := c.Get(key(1), func() (int, error) { return 11, nil }); got != 11 || err != nil || c.Bytes() != 0 {
		t.Errorf("got %d and %v, leaving %d bytes", got, err, c.Bytes())
	}
}

func TestAFailureIsNotKept(t *testing.T) {
	c, failure := New[scene.Hash](10, size, nil), errors.New("no")
	if _, err := c.Get(key(1), func() (int, error) { return 1, failure }); !errors.Is(err, failure) {
		t.Errorf("the error is %v", err)
	}
	if got, err := c.Get(key(1), func() (int, error) { return 2, nil }); got != 2 || err != nil {
		t.Errorf("the second try got %d and %v", got, err)
	}
}

func TestCallersShareOneBuild(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// The cache holds nothing, so only sharing can save a build.
		c, release := New[scene.Hash](0, size, nil), make(chan struct{})
		var builds atomic.Int32
		var callers sync.WaitGroup
		for range 8 {
			callers.Go(func() {
				if got, _ := c.Get(key(1), func() (int, error) { builds.Add(1); <-release; return 7, nil }); got != 7 {
					t.Errorf("got %d", got)
				}
			})
		}
		synctest.Wait()
		close(release)
		callers.Wait()
		if builds.Load() != 1 {
			t.Errorf("it was built %d times", builds.Load())
		}
	})
}
