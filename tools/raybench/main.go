// Raybench times Kiln's ray kernels on one thread: raybench TRIANGLES RAYS HITS.
//
// The files are little-endian float32: nine for a triangle; eight for a ray (origin, near, direction,
// far); and, written, one for a hit (its distance, or +Inf). It prints the best of three passes as JSON.
package main

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"runtime"
	"time"

	"kiln/bake/bvh"
)

// batch is the number of rays in a call, of the order that a bake uses.
const batch = 64

type report struct {
	Build    float64 `json:"build_s"`
	Closest  float64 `json:"closest_s"`
	Occluded float64 `json:"occluded_s"`
	Blocked  int     `json:"blocked"`
}

func main() {
	runtime.GOMAXPROCS(1) // the collector gets no core of its own
	if err := run(os.Args[1:], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "raybench:", err)
		os.Exit(2)
	}
}

func run(args []string, out io.Writer) error {
	if len(args) != 3 {
		return errors.New("usage: raybench TRIANGLES RAYS HITS")
	}
	triangles, err := load[bvh.Triangle](args[0])
	if err != nil {
		return err
	}
	rays, err := load[bvh.Ray](args[1])
	if err != nil {
		return err
	}
	result, distances := measure(triangles, rays)
	data, err := binary.Append(nil, binary.LittleEndian, distances)
	if err != nil {
		return err
	}
	if err := os.WriteFile(args[2], data, 0o666); err != nil {
		return err
	}
	return json.NewEncoder(out).Encode(result)
}

func load[T any](path string) ([]T, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	size := binary.Size(new(T))
	if len(data)%size != 0 {
		return nil, fmt.Errorf("%s: %d bytes is not a whole number of %d-byte records", path, len(data), size)
	}
	records := make([]T, len(data)/size)
	return records, binary.Read(bytes.NewReader(data), binary.LittleEndian, records)
}

func measure(triangles []bvh.Triangle, rays []bvh.Ray) (result report, distances []float32) {
	var tree *bvh.Tree
	result.Build = bestOfThree(func() { tree = bvh.Build(nil, triangles) })

	distances = make([]float32, len(rays))
	result.Closest = bestOfThree(func() {
		var hits [batch]bvh.Hit
		for from := 0; from < len(rays); from += batch {
			some := rays[from:min(from+batch, len(rays))]
			tree.Closest(some, hits[:])
			for i := range some {
				distances[from+i] = hits[i].Distance
			}
		}
	})

	blocked := make([]bool, len(rays))
	result.Occluded = bestOfThree(func() {
		for from := 0; from < len(rays); from += batch {
			tree.Occluded(rays[from:min(from+batch, len(rays))], blocked[from:])
		}
	})
	for _, b := range blocked {
		if b {
			result.Blocked++
		}
	}
	return result, distances
}

func bestOfThree(work func()) (seconds float64) {
	seconds = math.Inf(1)
	for range 3 {
		runtime.GC()
		start := time.Now()
		work()
		seconds = min(seconds, time.Since(start).Seconds())
	}
	return seconds
}
