//go:build !unix

package main

import "os"

// peakMemory returns 0, since this system does not say how much an ended process had resident.
func peakMemory(*os.ProcessState) int64 { return 0 }
