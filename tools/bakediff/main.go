// Bakediff says how far bakes are from a reference bake of the same world with the same layout:
//
//	bakediff REFERENCE BAKED...
//
// It reads the pages as an engine does, at points spread evenly over the surfaces that are not buried.
// A point's error is its difference over its luminance plus a tenth of the world's mean.
package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"

	"kiln/formats/baked"
	"kiln/scene"
)

func main() {
	if len(os.Args) < 3 {
		fmt.Fprintln(os.Stderr, "usage: bakediff REFERENCE BAKED...")
		os.Exit(2)
	}
	if err := compare(os.Args[1], os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, "bakediff:", err)
		os.Exit(1)
	}
}

// point is a place on one of a world's pages.
type point struct {
	page int
	at   scene.Vec2
}

func compare(reference string, others []string) error {
	truth, points, err := read(reference)
	if err != nil {
		return err
	}
	level, count := 0.0, float64(len(points))
	for _, p := range points {
		level += float64(truth[p.page].Bilinear(p.at).Luminance()) / count
	}
	for _, dir := range others {
		pages, _, err := read(dir)
		if err != nil {
			return err
		}
		if !slices.EqualFunc(truth, pages, func(a, b *scene.Page) bool { return a.Width == b.Width && a.Height == b.Height }) {
			return fmt.Errorf("%s is not laid out as %s is", dir, reference)
		}
		var mean, squares, bias float64
		for _, p := range points {
			want := truth[p.page].Bilinear(p.at)
			d := pages[p.page].Bilinear(p.at).Sub(want)
			bias += float64(d.Luminance()) / level
			d = d.Scale(1 / (want.Luminance() + float32(level/10)))
			square := float64(d.R*d.R+d.G*d.G+d.B*d.B) / 3
			mean, squares = mean+math.Sqrt(square), squares+square
		}
		fmt.Printf("%s: rms %.2f%%, mean %.2f%%, bias %+.2f%%\n", dir, 100*math.Sqrt(squares/count), 100*mean/count, 100*bias/count)
	}
	return nil
}

func read(dir string) (pages []*scene.Page, points []point, err error) {
	folder, err := baked.Open(dir)
	if err != nil {
		return nil, nil, err
	}
	random := rand.New(rand.NewPCG(1, 1))
	for _, entry := range folder.Entries() {
		chunk, _, err := folder.Chunk(entry.ID)
		if err != nil {
			return nil, nil, err
		}
		for _, r := range chunk.Renderers {
			if r.Page < 0 {
				continue
			}
			page := chunk.Pages[r.Page]
			for _, at := range scatter(&r, page, random) {
				if page.Coverage[min(int(at.Y), page.Height-1)*page.Width+min(int(at.X), page.Width-1)] != scene.Buried {
					points = append(points, point{len(pages) + r.Page, at})
				}
			}
		}
		pages = append(pages, chunk.Pages...)
	}
	return pages, points, nil
}

// scatter returns places on a page that are spread evenly over a renderer's surface.
func scatter(r *scene.Renderer, page *scene.Page, random *rand.Rand) (places []scene.Vec2) {
	const perSquareMetre = 16
	due := 0.0
	for t, corners := range r.Mesh.Triangles {
		a, b, c := r.Mesh.Corners(t)
		origin := a.Transformed(&r.Transform)
		area := b.Transformed(&r.Transform).Sub(origin).Cross(c.Transformed(&r.Transform).Sub(origin)).Len() / 2
		for due += area * perSquareMetre; due > 0; due-- {
			u, v := random.Float32(), random.Float32()
			if u+v > 1 {
				u, v = 1-u, 1-v
			}
			uv := r.Mesh.Lightmap[corners[0]].Scale(1 - u - v).Add(r.Mesh.Lightmap[corners[1]].Scale(u)).Add(r.Mesh.Lightmap[corners[2]].Scale(v))
			places = append(places, scene.Vec2{
				X: (uv.X*r.ScaleOffset[0] + r.ScaleOffset[2]) * float32(page.Width), Y: (uv.Y*r.ScaleOffset[1] + r.ScaleOffset[3]) * float32(page.Height),
			})
		}
	}
	return places
}
