package machine

import (
	"testing"

	"github.com/KimMachineGun/automemlimit/memlimit"
)

func TestDefaultBudgetHonoursAContainer(t *testing.T) {
	none := func() (uint64, error) { return 0, memlimit.ErrNoLimit }
	machine := memlimit.Limit(64 << 30)
	for want, container := range map[int64]memlimit.Provider{
		32 << 30: none, 1 << 30: memlimit.Limit(2 << 30), MinMemory: memlimit.Limit(200 << 20),
	} {
		if got := halfOfSmallest(machine, container); got != want {
			t.Errorf("the budget is %d, want %d", got, want)
		}
	}
}
