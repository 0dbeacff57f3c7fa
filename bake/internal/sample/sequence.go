// Package sample makes the numbers that rays are aimed by. They depend on a texel's place alone,
// never on a thread or the time.
package sample

import "math/bits"

// Sequence is one texel's share of an Owen-scrambled Sobol sequence (Burley, "Practical Hash-based Owen Scrambling",
// 2020; Ahmed and Wonka, "Screen-Space Blue-Noise Diffusion of Monte Carlo Sampling Error", 2020). Texels take
// consecutive runs of it along a Morton curve, so a block of texels is as well stratified as one texel with all their
// samples, and what error remains is of the fine grain that a filter removes best.
type Sequence struct{ first, seed uint32 }

// ForTexel returns the sequence of texel (x, y) of the object with the given seed, with room for
// count samples.
func ForTexel(object uint32, x, y, count int) Sequence {
	const blockBits = 5
	morton := interleave(uint32(x)%(1<<blockBits)) | interleave(uint32(y)%(1<<blockBits))<<1
	return Sequence{
		first: morton << bits.Len(uint(count-1)),
		seed:  Mix(object ^ Mix(uint32(x>>blockBits)<<16|uint32(y>>blockBits))),
	}
}

func interleave(x uint32) uint32 {
	x = (x | x<<4) & 0x0f0f
	x = (x | x<<2) & 0x3333
	return (x | x<<1) & 0x5555
}

// Stream returns a sequence that is independent of s and of its other streams.
func (s Sequence) Stream(n uint32) Sequence {
	return Sequence{s.first, Mix(s.seed + 0x9e3779b9*(n+1))}
}

// At returns the i-th point, in the unit square.
func (s Sequence) At(i int) (u, v float32) {
	index := bits.Reverse32(owenScramble(bits.Reverse32(s.first+uint32(i)), s.seed))
	x := owenScramble(index, s.seed*0x2c9277b5+1)
	y := owenScramble(pascal(index), s.seed*0x5f356495+2)
	return unit(bits.Reverse32(x)), unit(bits.Reverse32(y))
}

// pascal multiplies by Pascal's triangle modulo two, which is Sobol's second generator matrix.
func pascal(x uint32) uint32 {
	x ^= x >> 1 & 0x55555555
	x ^= x >> 2 & 0x33333333
	x ^= x >> 4 & 0x0f0f0f0f
	x ^= x >> 8 & 0x00ff00ff
	return x ^ x>>16
}

// owenScramble flips each bit by a hash of the bits below it: an Owen scramble of the reversed number.
func owenScramble(x, seed uint32) uint32 {
	x ^= x * 0x3d20adea
	x += seed
	x *= seed>>16 | 1
	x ^= x * 0x05526c56
	return x ^ x*0x53a22864
}

// Mix returns a hash of x.
func Mix(x uint32) uint32 {
	x = (x ^ x>>16) * 0x7feb352d
	x = (x ^ x>>15) * 0x846ca68b
	return x ^ x>>16
}

func unit(x uint32) float32 { return float32(int32(x>>8)) * (1.0 / (1 << 24)) }

// Random is a linear congruential generator with Knuth's MMIX constants, for the choices that gain nothing from
// stratifying.
type Random struct{ state uint64 }

// Random returns the texel's stream of independent numbers.
func (s Sequence) Random() Random {
	return Random{uint64(s.seed)<<32 | uint64(Mix(s.first^s.seed))}
}

// Next returns a number from 0 up to 1.
func (r *Random) Next() float32 {
	r.state = r.state*6364136223846793005 + 1442695040888963407
	return unit(uint32(r.state >> 32))
}
