package pane

import (
	"encoding/hex"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/internal/base/plain"
	"kiln/scene"
)

const minKelvin, maxKelvin = 1500, 25000

// blackbody returns the linear colour of a temperature, whose brightest channel is 1. It follows Planck's law at
// one wavelength for each channel, balanced so that 6500 K is white.
func blackbody(kelvin float64) scene.RGB {
	const secondRadiationConstant = 14388 // µm K
	channel := func(micrometres float64) float32 {
		return float32(math.Expm1(secondRadiationConstant/(micrometres*6500)) /
			math.Expm1(secondRadiationConstant/(micrometres*kelvin)))
	}
	c := scene.RGB{R: channel(0.64), G: channel(0.54), B: channel(0.44)}
	return rounded(c.Scale(1 / c.Peak()))
}

func rounded(c scene.RGB) scene.RGB {
	channel := func(v float32) float32 {
		short, _ := strconv.ParseFloat(plain.Figure(float64(v)), 32) // it has just been written
		return float32(short)
	}
	return scene.RGB{R: channel(c.R), G: channel(c.G), B: channel(c.B)}
}

// temperature returns the one that has a colour's balance of red and blue, and whether the colour is just that.
func temperature(c scene.RGB) (kelvin float64, exact bool) {
	low, high := float64(minKelvin), float64(maxKelvin)
	for range 16 {
		kelvin = math.Sqrt(low * high)
		if b := blackbody(kelvin); b.B*c.R < c.B*b.R {
			low = kelvin
		} else {
			high = kelvin
		}
	}
	apart := blackbody(kelvin).Sub(c.Scale(1 / c.Peak()))
	return kelvin, apart.Mul(apart).Peak() < 1e-5
}

// warmer moves a colour along the temperatures by steps that look equal, and keeps its peak and any tint.
func warmer(c scene.RGB, steps float64) scene.RGB {
	const mireds = 25
	if c.Peak() == 0 {
		return c
	}
	from, _ := temperature(c)
	to := 1e6 / mgl64.Clamp(1e6/from+steps*mireds, 1e6/maxKelvin, 1e6/minKelvin)
	was, is := blackbody(from), blackbody(to)
	moved := c.Mul(scene.RGB{R: is.R / was.R, G: is.G / was.G, B: is.B / was.B})
	return rounded(moved.Scale(c.Peak() / moved.Peak()))
}

func colourText(c scene.RGB) string {
	if kelvin, exact := temperature(c); exact {
		return fmt.Sprintf("%.0f K", math.Round(kelvin/50)*50)
	}
	return fmt.Sprintf("%.2g %.2g %.2g", c.R, c.G, c.B)
}

// parseColour reads a temperature, an sRGB colour in hex, or three linear numbers.
func parseColour(typed string) (scene.RGB, error) {
	text := strings.ToLower(strings.TrimSpace(typed))
	if bytes, err := hex.DecodeString(strings.TrimPrefix(text, "#")); err == nil && len(bytes) == 3 {
		linear := &scene.FromSRGBByte
		return rounded(scene.RGB{R: linear[bytes[0]], G: linear[bytes[1]], B: linear[bytes[2]]}), nil
	}
	var numbers []float32
	for _, word := range strings.FieldsFunc(strings.TrimSuffix(text, "k"), func(r rune) bool {
		return strings.ContainsRune(" \t,;[]()", r)
	}) {
		n, err := strconv.ParseFloat(word, 32)
		if err != nil || !(n >= 0 && n < 1e9) {
			numbers = nil
			break
		}
		numbers = append(numbers, float32(n))
	}
	switch {
	case len(numbers) == 3:
		return scene.RGB{R: numbers[0], G: numbers[1], B: numbers[2]}, nil
	case len(numbers) != 1:
		return scene.RGB{}, fmt.Errorf("%q is not a colour: write 2700K, #ffa060 or 1 0.6 0.3", typed)
	case numbers[0] < minKelvin || numbers[0] > maxKelvin:
		return scene.RGB{}, fmt.Errorf("a temperature must be from %d to %d K", minKelvin, maxKelvin)
	}
	return blackbody(float64(numbers[0])), nil
}
