package scene

import "unsafe"

// Reserve is asked by a reader before it takes more memory, in bytes. An error ends the reading.
type Reserve func(bytes int64) error

// Unlimited is a Reserve that refuses nothing.
func Unlimited(int64) error { return nil }

// SizeOf returns the bytes that a slice's elements take.
func SizeOf[T any](values []T) int64 {
	var one T
	return int64(len(values)) * int64(unsafe.Sizeof(one))
}
