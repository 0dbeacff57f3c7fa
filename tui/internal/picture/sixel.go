package picture

import (
	"bytes"
	"cmp"
	"fmt"
	"image"
	"slices"

	"github.com/charmbracelet/x/ansi"
	"golang.org/x/image/draw"
)

// sixelOf returns img as a Sixel sequence that fills some cells. The colours are chosen before the
// image is enlarged, and only once for each of its pixels, which keeps orbiting quick: the
// encoder of x/ansi/sixel takes over ten times as long.
func (t Terminal) sixelOf(img *image.RGBA, size image.Point) string {
	// Sixel's own transparency would leave the last picture showing through.
	flat := image.NewRGBA(img.Rect)
	draw.Draw(flat, flat.Rect, image.NewUniform(t.Background), image.Point{}, draw.Src)
	draw.Draw(flat, flat.Rect, img, img.Rect.Min, draw.Over)
	palette, indices := quantise(flat, cmp.Or(t.registers, 256))

	// Whole bands of six rows only, so that none spills into the cells below.
	width, height := size.X*t.cellSize().X, size.Y*t.cellSize().Y
	out := fmt.Appendf(nil, `"1;1;%d;%d`, width, height/6*6)
	for i, c := range palette {
		out = fmt.Appendf(out, "#%d;2;%d;%d;%d", i, (c[0]*100+127)/255, (c[1]*100+127)/255, (c[2]*100+127)/255)
	}
	band := make([]byte, len(palette)*width) // six bits for each colour and column
	for top := 0; top+6 <= height; top += 6 {
		clear(band)
		for bit := range 6 {
			row := indices[(top+bit)*flat.Rect.Dy()/height*flat.Rect.Dx():]
			for x := range width {
				band[int(row[x*flat.Rect.Dx()/width])*width+x] |= 1 << bit
			}
		}
		if top > 0 {
			out = append(out, '-')
		}
		for i := range palette {
			if columns := bytes.TrimRight(band[i*width:][:width], "\x00"); len(columns) > 0 {
				out = append(appendRuns(fmt.Appendf(out, "#%d", i), columns), '$')
			}
		}
	}
	return ansi.SixelGraphics(0, 1, 0, out)
}

func appendRuns(out, columns []byte) []byte {
	for len(columns) > 0 {
		run := 1
		for run < len(columns) && columns[run] == columns[0] {
			run++
		}
		if run > 3 {
			out = fmt.Appendf(out, "!%d%c", run, '?'+columns[0])
		} else {
			for range run {
				out = append(out, '?'+columns[0])
			}
		}
		columns = columns[run:]
	}
	return out
}

// bin is the pixels that share their top six bits of each channel.
type bin struct {
	key, count int
	sum        [3]int
}

func (b bin) channel(c int) int { return b.key >> (6 * c) & 63 }

func (b *bin) add(count int, sum [3]int) {
	b.count += count
	b.sum = [3]int{b.sum[0] + sum[0], b.sum[1] + sum[1], b.sum[2] + sum[2]}
}

func binOf(p []uint8) int { return int(p[0]>>2) | int(p[1]>>2)<<6 | int(p[2]>>2)<<12 }

// box is some bins, with the channel that they spread along most and their squared error along it.
type box struct {
	bins    []bin
	channel int
	error   float64
}

func boxOf(bins []bin) box {
	b := box{bins: bins}
	for c := range 3 {
		var n, sum, squares float64
		for _, each := range bins {
			v, count := float64(each.channel(c)), float64(each.count)
			n, sum, squares = n+count, sum+v*count, squares+v*v*count
		}
		if e := squares - sum*sum/n; e > b.error && len(bins) > 1 {
			b.channel, b.error = c, e
		}
	}
	return b
}

// quantise finds at most so many colours by median cut, and the one that each pixel takes.
func quantise(img *image.RGBA, colours int) (palette [][3]int, indices []uint8) {
	var bins []bin
	place := make([]int32, 1<<18) // each key's place in bins, plus one; later, its colour
	for p := range slices.Chunk(img.Pix, 4) {
		key := binOf(p)
		if place[key] == 0 {
			bins = append(bins, bin{key: key})
			place[key] = int32(len(bins))
		}
		bins[place[key]-1].add(1, [3]int{int(p[0]), int(p[1]), int(p[2])})
	}
	boxes := []box{boxOf(bins)}
	for len(boxes) < colours {
		slices.SortFunc(boxes, func(a, b box) int { return cmp.Compare(b.error, a.error) })
		worst := boxes[0]
		if worst.error == 0 {
			break
		}
		slices.SortFunc(worst.bins, func(a, b bin) int { return a.channel(worst.channel) - b.channel(worst.channel) })
		half := len(worst.bins) / 2
		boxes = append(boxes[1:], boxOf(worst.bins[:half]), boxOf(worst.bins[half:]))
	}
	for i, b := range boxes {
		var all bin
		for _, each := range b.bins {
			place[each.key] = int32(i)
			all.add(each.count, each.sum)
		}
		palette = append(palette, [3]int{all.sum[0] / all.count, all.sum[1] / all.count, all.sum[2] / all.count})
	}
	indices = make([]uint8, 0, len(img.Pix)/4)
	for p := range slices.Chunk(img.Pix, 4) {
		indices = append(indices, uint8(place[binOf(p)]))
	}
	return palette, indices
}
