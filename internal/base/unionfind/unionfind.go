// Package unionfind keeps disjoint sets of indices.
package unionfind

// Sets has the parent of each member.
type Sets []int32

// New returns n sets of one member each.
func New(n int) Sets {
	s := make(Sets, n)
	for i := range s {
		s[i] = int32(i)
	}
	return s
}

// Find returns the least member of the set that holds i.
func (s Sets) Find(i int32) int32 {
	for s[i] != i {
		s[i] = s[s[i]]
		i = s[i]
	}
	return i
}

// Join merges the sets that hold a and b.
func (s Sets) Join(a, b int32) {
	a, b = s.Find(a), s.Find(b)
	s[max(a, b)] = min(a, b)
}

// Number returns the index of each member's set, and how many sets there are.
func (s Sets) Number() (index []int32, count int) {
	index = make([]int32, len(s))
	for i := range s {
		if root := s.Find(int32(i)); root == int32(i) {
			index[i] = int32(count)
			count++
		} else {
			index[i] = index[root]
		}
	}
	return index, count
}
