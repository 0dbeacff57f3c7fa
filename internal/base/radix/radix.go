// Package radix sorts whole numbers in linear time.
package radix

import "slices"

// Sort puts keys in ascending order.
func Sort[K ~uint32 | ~uint64](keys []K) {
	const digitBits, worthwhile = 11, 1024
	const mask = 1<<digitBits - 1
	if len(keys) < worthwhile {
		slices.Sort(keys)
		return
	}
	var differing K
	for _, key := range keys {
		differing |= key ^ keys[0]
	}
	from, to := keys, make([]K, len(keys))
	for shift := uint(0); differing>>shift != 0; shift += digitBits {
		for differing>>shift&1 == 0 {
			shift++
		}
		var next [mask + 1]int
		for _, key := range from {
			next[key>>shift&mask]++
		}
		start := 0
		for digit, count := range &next {
			next[digit], start = start, start+count
		}
		for _, key := range from {
			at := &next[key>>shift&mask]
			to[*at] = key
			*at++
		}
		from, to = to, from
	}
	copy(keys, from)
}
