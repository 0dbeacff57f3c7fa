package demo

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
)

// pattern gives the sRGB colour of a texture at a place from 0 to 1. Most are pale, and take their
// colour from a material.
type pattern func(u, v float64) color.NRGBA

func (p pattern) encode() []byte {
	const side = 256
	picture := image.NewNRGBA(image.Rect(0, 0, side, side))
	for y := range side {
		for x := range side {
			picture.SetNRGBA(x, y, p((float64(x)+0.5)/side, (float64(y)+0.5)/side))
		}
	}
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture) // a buffer takes any write
	return file.Bytes()
}

// hash01 returns a number from 0 to 1 that is fixed by its keys.
func hash01(keys ...int) float64 {
	h := uint32(0x2545F491)
	for _, key := range keys {
		h = (h ^ uint32(key)) * 0x9E3779B1
		h = (h ^ h>>15) * 0x85EBCA77
		h ^= h >> 13
	}
	return float64(h) / (1 << 32)
}

// shade returns a grey, leaning to red or to blue by warmth.
func shade(level, warmth float64) color.NRGBA {
	channel := func(v float64) uint8 { return uint8(255 * min(max(v, 0), 1)) }
	return color.NRGBA{channel(level * (1 + warmth)), channel(level), channel(level * (1 - warmth)), 255}
}

// course finds a place in rows of bricks: which brick it is in, and where, from −1 to 1.
func course(u, v float64, columns, rows int) (brick int, x, y float64) {
	row, y := math.Modf(v * float64(rows))
	column, x := math.Modf(u*float64(columns) + row/2)
	return int(row)*columns + int(column)%columns, 2*x - 1, 2*y - 1
}

func cobbles(u, v float64) color.NRGBA {
	stone, x, y := course(u, v, 8, 12)
	if math.Pow(x, 6)+math.Pow(y, 4) > 0.72 {
		return shade(0.74, 0)
	}
	return shade(0.86+0.12*hash01(stone), 0.05*(hash01(stone, 1)-0.5))
}

func masonry(u, v float64) color.NRGBA {
	stone, x, y := course(u, v, 4, 8)
	if math.Abs(x) > 0.96 || math.Abs(y) > 0.9 {
		return shade(0.76, 0)
	}
	return shade(0.86+0.13*hash01(stone), 0.04*(hash01(stone, 1)-0.5))
}

func shingles(u, v float64) color.NRGBA {
	tile, x, y := course(u, v, 10, 10)
	if y > 0.95-0.55*x*x*x*x {
		return shade(0.64, 0)
	}
	return shade(0.8+0.13*hash01(tile)+0.06*y, 0.08*(hash01(tile, 1)-0.5))
}

func planks(u, v float64) color.NRGBA {
	board, x, y := course(v, u, 1, 8)
	if math.Abs(y) > 0.88 || math.Abs(x) > 0.99 {
		return shade(0.68, 0)
	}
	return shade(0.86+0.13*hash01(board), 0)
}

// valueNoise is smooth noise from 0 to 1 that repeats with the texture.
func valueNoise(u, v float64, columns, rows int) float64 {
	i, x := math.Modf(u * float64(columns))
	j, y := math.Modf(v * float64(rows))
	x, y = x*x*(3-2*x), y*y*(3-2*y)
	at := func(di, dj int) float64 { return hash01((int(i)+di)%columns, (int(j)+dj)%rows) }
	return (at(0, 0)*(1-x)+at(1, 0)*x)*(1-y) + (at(0, 1)*(1-x)+at(1, 1)*x)*y
}

func turf(u, v float64) color.NRGBA {
	if hash01(int(u*96), int(v*96)) > 0.995 {
		return color.NRGBA{255, 255, 255, 255}
	}
	return shade(0.72+0.1*valueNoise(u, v, 5, 5)+0.08*valueNoise(u, v, 40, 40), 0.14*(valueNoise(v, u, 3, 3)-0.5))
}

func ripples(u, v float64) color.NRGBA {
	swell := 0.55*valueNoise(u, v, 4, 14) + 0.45*valueNoise(u, v, 9, 30)
	if swell > 0.74 {
		return shade(1, 0)
	}
	return shade(0.66+0.2*swell, -0.04)
}

// stripes returns a canvas of cream and one colour.
func stripes(c color.NRGBA) pattern {
	return func(u, _ float64) color.NRGBA {
		if int(u*4)%2 == 0 {
			return c
		}
		return color.NRGBA{238, 228, 206, 255}
	}
}

func glazingBar(u, v float64) bool {
	return math.Abs(u-0.5) < 0.035 || math.Abs(v-1.0/3) < 0.022 || math.Abs(v-2.0/3) < 0.022
}

func darkPanes(u, v float64) color.NRGBA {
	if glazingBar(u, v) {
		return color.NRGBA{226, 220, 204, 255}
	}
	return color.NRGBA{uint8(78 - 40*v), uint8(104 - 50*v), uint8(132 - 56*v), 255}
}

func litPanes(u, v float64) color.NRGBA {
	if glazingBar(u, v) {
		return shade(0.25, 0.2)
	}
	return shade(0.78+0.22*v, 0.1*(1-v))
}

func clockFace(u, v float64) color.NRGBA {
	x, y := 2*u-1, 1-2*v
	radius, hour := math.Hypot(x, y), math.Atan2(x, y)*6/math.Pi
	hand := func(hour, length float64) bool {
		sin, cos := math.Sincos(hour * math.Pi / 6)
		along := x*sin + y*cos
		return along > -0.12 && along < length && math.Abs(x*cos-y*sin) < 0.045
	}
	mark := radius > 0.66 && radius < 0.82 && math.Abs(hour-math.Round(hour)) < 0.1
	c := color.NRGBA{244, 234, 208, 255}
	if radius > 0.88 || mark || hand(7.17, 0.45) || hand(2, 0.68) {
		c = color.NRGBA{44, 52, 66, 255}
	}
	if radius > 1 {
		c.A = 0
	}
	return c
}

// foliage is a spray of pointed leaves, with nothing between them.
func foliage() pattern {
	type leaf struct{ u, v, sin, cos, level float64 }
	leaves := make([]leaf, 46)
	for i := range leaves {
		angle, radius := 2.4*float64(i), 0.39*math.Sqrt(1-float64(i)/float64(len(leaves)))
		sin, cos := math.Sincos(angle + 1.6*(hash01(i)-0.5))
		leaves[i] = leaf{0.5 + radius*math.Cos(angle), 0.5 + radius*math.Sin(angle), sin, cos, 0.8 + 0.2*hash01(i, 1)}
	}
	return func(u, v float64) color.NRGBA {
		c := color.NRGBA{230, 230, 230, 0}
		for _, l := range leaves {
			along, across := ((u-l.u)*l.cos+(v-l.v)*l.sin)/0.1, ((v-l.v)*l.cos-(u-l.u)*l.sin)/0.048
			if math.Abs(across) < 1-along*along {
				c = shade(l.level, 0)
			}
		}
		return c
	}
}
