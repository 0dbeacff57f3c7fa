//go:build !amd64

package filter

var average = averagePortable
