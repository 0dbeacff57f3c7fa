package sample

import "math/bits"

// Net is a Sobol (0,2)-sequence with random digit scrambling (Kollig and Keller, "Efficient Multidimensional
// Sampling", 2002). It is far cheaper than a Sequence,
// and as even for the few points that fall in one stratum.
type Net uint32

// NetPoints is how many points a Net has.
const NetPoints = 1 << 16

// netDigits holds what the low and the high byte of an index give: 16 bits of each coordinate.
var netDigits = func() (digits [2][256]uint32) {
	for half := range digits {
		for i := range digits[half] {
			index := uint32(i) << (8 * half)
			digits[half][i] = bits.Reverse32(index) | bits.Reverse32(pascal(index))>>16
		}
	}
	return digits
}()

// At returns the i-th point, in the unit square.
func (n Net) At(i int) (u, v float32) {
	both := uint32(n) ^ netDigits[0][uint8(i)] ^ netDigits[1][uint8(i>>8)]
	return (float32(int32(both>>16)) + 0.5) / NetPoints, (float32(int32(both&0xffff)) + 0.5) / NetPoints
}

// Net returns the texel's net for one stratum, independent of all others.
func (s Sequence) Net(stratum int) Net {
	return Net(Mix(s.seed ^ (s.first*0x9e3779b9 + uint32(stratum)*0x85ebca6b)))
}
