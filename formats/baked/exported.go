package baked

import (
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"

	"kiln/formats/exr"
	"kiln/formats/texture"
	"kiln/scene"
)

// coding is what an export's manifest says of its pages. A bake has the zero coding.
type coding struct {
	Target   string  `json:"target"`
	Encoding string  `json:"encoding"`
	Decode   string  `json:"decode"`
	Range    float32 `json:"range"`
}

// IsExport reports whether a folder holds an export, rather than a bake or nothing.
func IsExport(dir string) bool {
	c, err := readJSON[coding](filepath.Join(dir, ManifestName))
	return err == nil && c.Target != ""
}

// Shipped reads a chunk of a bake or of an export, with its light decoded as an engine would. Of an export it reads
// no cubemaps, and takes a texel to be mapped if its centre is on a surface.
func (f *Folder) Shipped(id string) (*scene.Chunk, map[scene.Hash][]byte, error) {
	r, err := f.record(id)
	if err != nil {
		return nil, nil, err
	}
	if !slices.ContainsFunc(r.Pages, func(p pageFile) bool { return p.Coverage == "" || p.Color == "" }) {
		return f.Chunk(id)
	}
	c, err := readJSON[coding](f.ManifestPath())
	if err != nil {
		return nil, nil, err
	}
	if c.Target != "gltf" && c.Target != "unity" {
		return nil, nil, fmt.Errorf("%s is an export for %q, which cannot be drawn: draw the bake", f.dir, c.Target)
	}
	var pages []*scene.Page
	for _, file := range r.Pages {
		page, err := f.exportedPage(id, file, c)
		if err != nil {
			return nil, nil, err
		}
		pages = append(pages, page)
	}
	for i := range r.Renderers {
		if at := &r.Renderers[i].ScaleOffset; c.Target == "unity" { // it counts rows from the bottom
			at[3] = 1 - at[1] - at[3]
		}
	}
	r.Reflections = nil
	chunk, images, err := f.chunk(id, r, pages)
	for i := 0; err == nil && i < len(chunk.Renderers); i++ {
		if renderer := &chunk.Renderers[i]; renderer.Page >= 0 {
			markMapped(pages[renderer.Page], renderer)
		}
	}
	return chunk, images, err
}

func (f *Folder) exportedPage(id string, file pageFile, c *coding) (*scene.Page, error) {
	if kind := path.Ext(file.Color); kind != ".exr" && kind != ".png" {
		return nil, fmt.Errorf("%s is an export for %s as %s, and only EXR, RGBM and dLDR pages in EXR or PNG files "+
			"can be drawn: draw the bake, or export one of those", f.dir, c.Target, c.Encoding)
	}
	read := func(name string) (pixels []scene.RGBA, err error) {
		return readWith(f.path(id, name), func(data []byte) ([]scene.RGBA, error) {
			width, height, pixels, err := decodeRGBA(name, data)
			if err == nil && (width != file.Width || height != file.Height) {
				err = errPageSize
			}
			return pixels, err
		})
	}
	stored, err := read(file.Color)
	if err != nil {
		return nil, err
	}
	page := scene.NewPage(file.Width, file.Height)
	for i, texel := range stored {
		page.Pix[i] = c.light(texel)
	}
	file.Groups = nil // the colour is their sum
	maps, names := file.maps()
	for i, name := range names {
		if maps[i].Pix, err = read(name); err != nil {
			return nil, err
		}
		if kind := maps[i].Kind; c.Target == "unity" && (kind == scene.DirectionMap || kind == scene.SkyMap) {
			for k := range maps[i].Pix {
				maps[i].Pix[k].R = 1 - maps[i].Pix[k].R
			}
		}
	}
	page.Maps = maps
	return page, nil
}

// decodeRGBA returns the numbers that a file stores, with those of a PNG from 0 to 1.
func decodeRGBA(name string, data []byte) (width, height int, pixels []scene.RGBA, err error) {
	if path.Ext(name) == ".exr" {
		return exr.DecodeRGBA(data)
	}
	b, err := texture.Decode(data)
	if err != nil {
		return 0, 0, nil, err
	}
	for p := range slices.Chunk(b.Pix, 4) {
		rgb := scene.RGB{R: float32(p[0]), G: float32(p[1]), B: float32(p[2])}
		pixels = append(pixels, scene.RGBA{RGB: rgb.Scale(1.0 / 255), A: float32(p[3]) / 255})
	}
	return b.Width, b.Height, pixels, nil
}

func (c *coding) light(stored scene.RGBA) scene.RGB {
	if c.Decode == "linear" {
		return stored.RGB
	}
	gain := float64(c.Range)
	if c.Decode == "rgbm" {
		gain *= math.Pow(float64(stored.A), 2.2)
	}
	channel := func(v float32) float32 { return float32(gain * scene.FromSRGB(float64(v))) }
	return scene.RGB{R: channel(stored.R), G: channel(stored.G), B: channel(stored.B)}
}

func markMapped(page *scene.Page, r *scene.Renderer) {
	for _, triangle := range r.Mesh.Triangles {
		var p [3]scene.Vec2
		for i, vertex := range triangle {
			uv, s := r.Mesh.Lightmap[vertex], r.ScaleOffset
			p[i] = scene.Vec2{X: (uv.X*s[0] + s[2]) * float32(page.Width), Y: (uv.Y*s[1] + s[3]) * float32(page.Height)}
		}
		left, right := max(int(min(p[0].X, p[1].X, p[2].X)), 0), min(int(max(p[0].X, p[1].X, p[2].X)), page.Width-1)
		top, bottom := max(int(min(p[0].Y, p[1].Y, p[2].Y)), 0), min(int(max(p[0].Y, p[1].Y, p[2].Y)), page.Height-1)
		for y := top; y <= bottom; y++ {
			for x := left; x <= right; x++ {
				centre := scene.Vec2{X: float32(x) + 0.5, Y: float32(y) + 0.5}
				side := func(i int) float32 { return p[(i+1)%3].Sub(p[i]).Cross(centre.Sub(p[i])) }
				if a, b, c := side(0), side(1), side(2); min(a, b, c) >= 0 || max(a, b, c) <= 0 {
					page.Coverage[y*page.Width+x] = scene.Mapped
				}
			}
		}
	}
}
