package atlas

import (
	"cmp"
	"math"
	"slices"

	"kiln/internal/base/unionfind"
)

// Pack puts rectangles on as few and as small pages as it can, unturned and padding texels apart.
// With a mipLevel above 0 they are aligned to that level's texels, and far enough apart that no two
// read the same one. A page's sides are multiples of 4 and of 2^mipLevel, unless that would take
// them past pageSize. A rectangle larger than pageSize gets a page of its own size.
func Pack(sizes [][2]int, pageSize, padding, mipLevel int) (places []Place, pages [][2]int) {
	p := packer{sizes: sizes, pageSize: pageSize, block: 1 << min(max(mipLevel, 0), 15), gap: max(padding, 0)}
	if p.block > 1 {
		p.gap = max(2, ceilDiv(p.gap, p.block)) * p.block
	}
	places = make([]Place, len(sizes))
	for left := p.sorted(unionfind.New(len(sizes)), tallest); len(left) > 0; {
		var page packedPage
		if first := sizes[left[0]]; max(first[0], first[1]) > pageSize {
			page, left = packedPage{items: left[:1], corners: make([][2]int, 1), size: first}, left[1:]
		} else {
			page, left = p.fill(left, pageSize)
			page = p.shuffle(p.shrink(page))
		}
		for i, item := range page.items {
			places[item] = Place{len(pages), page.corners[i][0], page.corners[i][1]}
		}
		pages = append(pages, page.size)
	}
	return places, pages
}

type packer struct {
	sizes                [][2]int
	pageSize, block, gap int
}

// packedPage is a page and the rectangles on it.
type packedPage struct {
	items   []int32
	corners [][2]int
	size    [2]int
}

func (s *packedPage) area() int { return s.size[0] * s.size[1] }

// The orders in which rectangles are tried.
func tallest(s [2]int) int { return s[1]<<24 + s[0] }
func widest(s [2]int) int  { return s[0]<<24 + s[1] }
func largest(s [2]int) int { return s[0] * s[1] }

func (p *packer) sorted(items []int32, rank func([2]int) int) []int32 {
	items = slices.Clone(items)
	slices.SortFunc(items, func(a, b int32) int { return cmp.Or(rank(p.sizes[b])-rank(p.sizes[a]), int(a-b)) })
	return items
}

// stride returns how far from a rectangle's start the next one may begin.
func (p *packer) stride(length int) int { return ceilDiv(max(length, 1), p.block)*p.block + p.gap }

// pageSide rounds a length up to one that a page may have.
func (p *packer) pageSide(length int) int {
	step := max(4, p.block)
	return min(ceilDiv(max(length, 1), step)*step, p.pageSize)
}

// fill places what it can of items, in order and each as high as it will go, on a page of the given
// width. It returns those left over.
func (p *packer) fill(items []int32, width int) (page packedPage, left []int32) {
	// least[i] is the least width and height among the items from i on.
	least := make([][2]int, len(items)+1)
	least[len(items)] = [2]int{math.MaxInt32, math.MaxInt32}
	for i, item := range slices.Backward(items) {
		least[i] = [2]int{min(least[i+1][0], p.sizes[item][0]), min(least[i+1][1], p.sizes[item][1])}
	}
	free := maxRects{free: []freeRect{{0, 0, p.stride(width), p.stride(p.pageSize)}}}
	for i, item := range items {
		if len(free.free) == 0 {
			left = append(left, items[i:]...)
			break
		}
		size := p.sizes[item]
		w, h := p.stride(size[0]), p.stride(size[1])
		x, y, ok := free.find(w, h, width-size[0], p.pageSize-size[1])
		if !ok {
			left = append(left, item)
			continue
		}
		free.take(freeRect{x, y, x + w, y + h}, p.stride(least[i+1][0]), p.stride(least[i+1][1]))
		page.items, page.corners = append(page.items, item), append(page.corners, [2]int{x, y})
		page.size = [2]int{max(page.size[0], p.pageSide(x+size[0])), max(page.size[1], p.pageSide(y+size[1]))}
	}
	return page, left
}

// shrink searches widths and orders for the least page that holds a page's rectangles. The fewer
// they are, the more that matters and the more it tries.
func (p *packer) shrink(best packedPage) packedPage {
	if len(best.items) == 1 {
		return best
	}
	need, narrowest := 0, 0
	for _, item := range best.items {
		size := p.sizes[item]
		need, narrowest = need+p.stride(size[0])*p.stride(size[1]), max(narrowest, size[0])
	}
	square := int(math.Sqrt(float64(need)))
	lo := max(narrowest, square/2, need/p.stride(p.pageSize)-p.gap)
	hi := max(lo, min(p.pageSize, max(2*square, 2*narrowest+p.gap)))
	tries := min(64, 1+2000/len(best.items), 1+400_000/(len(p.sizes)*len(best.items)))
	orders := []func([2]int) int{tallest, widest, largest}
	if tries == 1 {
		orders, lo = orders[:1], max(lo, min(square+square/16, hi))
	}
	for _, order := range orders {
		items, last := p.sorted(best.items, order), 0
		for i := range tries {
			width := p.pageSide(lo + (hi-lo)*i/tries)
			if width == last {
				continue
			}
			last = width
			if page, left := p.fill(items, width); len(left) == 0 && page.area() < best.area() {
				best = page
			}
		}
	}
	return best
}

// shuffle improves a page of few rectangles by swapping two at a time in the order of placing.
func (p *packer) shuffle(best packedPage) packedPage {
	n := len(best.items)
	if n < 3 {
		return best
	}
	random := uint64(n)
	for range min(4*n*n, 200_000/(len(p.sizes)*n)) {
		random = mix(random, 1)
		i, j, wider := int(random>>8&0xffff)%n, int(random>>24&0xffff)%n, int(random>>40&0xffff)%9-4
		items := slices.Clone(best.items)
		items[i], items[j] = items[j], items[i]
		if page, left := p.fill(items, p.pageSide(best.size[0]+4*wider)); len(left) == 0 && page.area() <= best.area() {
			best = page
		}
	}
	return best
}
