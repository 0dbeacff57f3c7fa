package meshopt

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
)

// unfilter restores values that were stored in a form that packs better.
func unfilter(data []byte, stride int, filter string) error {
	switch fourParts := stride == 4 || stride == 8; {
	case filter == "" || filter == "NONE":
	case filter == "EXPONENTIAL" && stride%4 == 0:
		for word := range slices.Chunk(data, 4) {
			v := int32(little.Uint32(word))
			little.PutUint32(word, math.Float32bits(float32(math.Ldexp(float64(v<<8>>8), int(v>>24)))))
		}
	case filter == "OCTAHEDRAL" && fourParts:
		eachElement(data, stride, octahedral)
	case filter == "QUATERNION" && stride == 8:
		eachElement(data, stride, quaternion)
	case filter == "COLOR" && fourParts:
		eachElement(data, stride, color)
	default:
		return fmt.Errorf("meshopt has no filter %.20q for elements of %d bytes", filter, stride)
	}
	return nil
}

// eachElement rewrites elements of four signed parts. ones has every bit of a part set.
func eachElement(data []byte, stride int, restore func(v [4]int, ones int) [4]float64) {
	ones := 1<<(2*stride) - 1
	for element := range slices.Chunk(data, stride) {
		var parts [4]int
		for i := range parts {
			parts[i] = int(int8(element[i]))
			if stride == 8 {
				parts[i] = int(int16(little.Uint16(element[2*i:])))
			}
		}
		for i, v := range restore(parts, ones) {
			if rounded := int(math.Round(v)); stride == 8 {
				little.PutUint16(element[2*i:], uint16(rounded))
			} else {
				element[i] = byte(rounded)
			}
		}
	}
}

// octahedral holds a unit vector as a place on an unfolded octahedron, and then its scale.
func octahedral(v [4]int, ones int) [4]float64 {
	x, y := float64(v[0]), float64(v[1])
	z := float64(v[2]) - math.Abs(x) - math.Abs(y)
	if z < 0 {
		x, y = x-math.Copysign(z, x), y-math.Copysign(z, y)
	}
	scale := float64(ones/2) / max(math.Sqrt(x*x+y*y+z*z), 1e-9)
	return [4]float64{x * scale, y * scale, z * scale, float64(v[3])}
}

// quaternion leaves out the largest part. The last number holds which that was, and the scale.
func quaternion(v [4]int, ones int) (q [4]float64) {
	largest, rest := v[3]&3, 1.0
	for i := range 3 {
		part := float64(v[i]) / float64(v[3]|3) / math.Sqrt2
		q[(largest+1+i)%4], rest = part*float64(ones/2), rest-float64(part*part)
	}
	q[largest] = math.Sqrt(max(rest, 0)) * float64(ones/2)
	return q
}

// color holds YCoCg and alpha. The highest set bit of alpha marks how many bits the parts have.
func color(v [4]int, ones int) [4]float64 {
	luma, orange, green, alpha := v[0]&ones, v[1], v[2], v[3]&ones
	full := 1<<bits.Len(uint(alpha|1)) - 1
	scale := float64(ones) / float64(full)
	return [4]float64{
		float64(luma+orange-green) * scale, float64(luma+green) * scale, float64(luma-orange-green) * scale,
		float64(alpha<<1&full|alpha&1) * scale,
	}
}
