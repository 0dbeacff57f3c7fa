package radix

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestItSortsAsComparisonDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, mask := range []uint64{0, 1, 1 << 63, 0xff0000ff00, 1<<64 - 1} {
		for _, count := range []int{0, 10, 5000} {
			keys := make([]uint64, count)
			for i := range keys {
				keys[i] = random.Uint64()&mask | 4
			}
			want := slices.Sorted(slices.Values(keys))
			if Sort(keys); !slices.Equal(keys, want) {
				t.Errorf("%d keys of the bits %x are out of order", count, mask)
			}
		}
	}
}
