package atomicfile

import (
	"errors"
	"io/fs"
	"testing"
	"testing/synctest"
)

func TestReadersAreWaitedFor(t *testing.T) {
	for name, c := range map[string]struct {
		readersBlock    bool
		fault           error
		refusals, tries int
	}{
		"a brief reader":   {true, fs.ErrPermission, 3, 4},
		"a lasting reader": {true, fs.ErrPermission, 99, 11},
		"a missing file":   {true, fs.ErrNotExist, 99, 1},
		"another system":   {false, fs.ErrPermission, 99, 1},
	} {
		synctest.Test(t, func(t *testing.T) {
			tries := 0
			err := patiently(c.readersBlock, func() error {
				tries++
				if tries <= c.refusals {
					return c.fault
				}
				return nil
			})
			if tries != c.tries || errors.Is(err, c.fault) != (c.tries <= c.refusals) {
				t.Errorf("%s: %d tries and %v, want %d tries", name, tries, err, c.tries)
			}
		})
	}
}
