package build

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/png"
	"math"
	"os"
	"path/filepath"
	"testing"

	"kiln/formats/gltf"
	"kiln/scene"
)

// gravel returns small crates that fill a square of four chunks, however many they are.
func gravel(count int) *scene.Scene {
	side := int(math.Ceil(math.Sqrt(float64(count))))
	pitch := 16 / float64(side)
	s, o := &scene.Scene{}, crate("", 0, 0, float32(pitch/2), float32(pitch/2))
	for i := range count {
		s.Objects = append(s.Objects, o)
		s.Objects[i].Name = fmt.Sprint("Stone_", i)
		nudge(&s.Objects[i], float64(i%side)*pitch, 0, float64(i/side)*pitch)
	}
	return s
}

// changed returns gravel with each object changed.
func changed(change func(s *scene.Scene, i int)) func(int) *scene.Scene {
	return func(count int) *scene.Scene {
		s := gravel(count)
		s.Images = map[scene.Hash][]byte{}
		for i := range count {
			change(s, i)
		}
		return s
	}
}

func giveTexture(s *scene.Scene, i int) {
	var file bytes.Buffer
	picture := &image.Gray{Pix: []uint8{uint8(i), uint8(i >> 8)}, Stride: 2, Rect: image.Rect(0, 0, 2, 1)}
	_ = png.Encode(&file, picture) // a buffer takes all
	hash := scene.HashOf(file.Bytes())
	s.Objects[i].Materials, s.Images[hash] = textured(), file.Bytes()
	s.Objects[i].Materials[0].BaseTexture.Image = hash
}

func giveDetail(s *scene.Scene, i int) {
	coarse := s.Objects[i]
	s.Objects[i].Name, coarse.Name = "Stone_LOD0", "Stone_LOD1"
	s.Objects = append(s.Objects, coarse)
}

// BenchmarkScale bakes a world from nothing, and then plans it again as kiln check does.
func BenchmarkScale(b *testing.B) {
	for _, c := range []struct {
		name  string
		count int
		scene func(count int) *scene.Scene
		rule  string // for each object, with its number
	}{
		{name: "props", count: 4000, scene: gravel},
		{name: "textures", count: 1000, scene: changed(giveTexture)},
		{name: "levels", count: 2000, scene: changed(giveDetail)},
		{name: "rules", count: 2000, scene: gravel, rule: "[[object]]\nname = \"Stone_%d\"\nalbedo_boost = 2\n"},
		{name: "coincident", count: 4000, scene: changed(func(s *scene.Scene, i int) {
			s.Objects[i].Transform = s.Objects[0].Transform
		})},
	} {
		for _, count := range []int{c.count, 4 * c.count} {
			b.Run(fmt.Sprint(c.name, "=", count), func(b *testing.B) {
				settings := []byte(quickSettings)
				for i := 0; c.rule != "" && i < count; i++ {
					settings = fmt.Appendf(settings, c.rule, i)
				}
				data, err := gltf.Encode(c.scene(count), nil)
				b.ReportAllocs()
				for err == nil && b.Loop() {
					err = bakeAndPlan(b, data, settings)
				}
				if err != nil {
					b.Fatal(err)
				}
			})
		}
	}
}

func bakeAndPlan(b *testing.B, glb, settings []byte) error {
	o := Options{Dir: b.TempDir(), Threads: 1, Sets: []string{"lightmap.page_size=512"}}
	if err := errors.Join(
		os.WriteFile(filepath.Join(o.Dir, "scene.glb"), glb, 0o600),
		os.WriteFile(filepath.Join(o.Dir, "kiln.toml"), settings, 0o600),
	); err != nil {
		return err
	}
	w, err := Open(o)
	if err != nil {
		return err
	}
	if err := errors.Join(w.Bake(b.Context(), func(Event) {}), w.Close()); err != nil {
		return err
	}
	_, err = Plan(b.Context(), o, false)
	return err
}
