//go:build !amd64

package trace

var aimRays = aimPortable
