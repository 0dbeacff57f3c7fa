package main

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/gif"
	"slices"
	"time"

	"golang.org/x/image/font"
	"golang.org/x/image/font/inconsolata"
	"golang.org/x/image/math/fixed"
)

// encode returns the GIF of some shots, which ends at a given time.
func encode(frames []*image.RGBA, shots []shot, end time.Duration) []byte {
	const tick = 10 * time.Millisecond
	var samples []color.RGBA
	for i, frame := range frames {
		caption(frame, shots[i].caption)
		for at := 0; at < len(frame.Pix); at += 4 * 37 {
			samples = append(samples, color.RGBA{frame.Pix[at], frame.Pix[at+1], frame.Pix[at+2], 255})
		}
	}
	palette := append(color.Palette{color.Transparent, color.White}, medianCut(samples, 254)...)
	var film gif.GIF
	var last []uint8
	for i, frame := range frames {
		indexed := image.NewPaletted(frame.Rect, palette)
		draw.Draw(indexed, frame.Rect, frame, image.Point{}, draw.Src)
		whole := slices.Clone(indexed.Pix)
		for at, index := range last {
			if whole[at] == index {
				indexed.Pix[at] = 0 // the last frame shows through, which takes far fewer bytes
			}
		}
		until := end
		if i+1 < len(shots) {
			until = shots[i+1].at
		}
		last = whole
		film.Image = append(film.Image, indexed)
		film.Delay = append(film.Delay, max(int(until/tick-shots[i].at/tick), 2))
	}
	var file bytes.Buffer
	_ = gif.EncodeAll(&file, &film) // a buffer takes all
	return file.Bytes()
}

func caption(frame *image.RGBA, text string) {
	bar := image.Rect(0, frame.Rect.Dy()-26, frame.Rect.Dx(), frame.Rect.Dy())
	draw.Draw(frame, bar, image.NewUniform(color.Gray{Y: 24}), image.Point{}, draw.Src)
	pen := font.Drawer{Dst: frame, Src: image.White, Face: inconsolata.Bold8x16, Dot: fixed.P(10, bar.Max.Y-8)}
	pen.DrawString(text)
}

// medianCut returns a number of colours that stand for many (Heckbert, 1982).
func medianCut(colors []color.RGBA, count int) color.Palette {
	channel := func(c color.RGBA, k int) int { return int([3]uint8{c.R, c.G, c.B}[k]) }
	var sums, spreads [3]int
	for k := range sums {
		least, most := 255, 0
		for _, c := range colors {
			sums[k], least, most = sums[k]+channel(c, k), min(least, channel(c, k)), max(most, channel(c, k))
		}
		spreads[k] = most - least
	}
	if n := len(colors); count == 1 {
		return color.Palette{color.RGBA{uint8(sums[0] / n), uint8(sums[1] / n), uint8(sums[2] / n), 255}}
	}
	widest := slices.Index(spreads[:], slices.Max(spreads[:]))
	slices.SortFunc(colors, func(a, b color.RGBA) int { return channel(a, widest) - channel(b, widest) })
	cut := len(colors) * (count / 2) / count
	return append(medianCut(colors[:cut], count/2), medianCut(colors[cut:], count-count/2)...)
}
