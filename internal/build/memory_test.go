package build

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"kiln/internal/build/machine"

	"github.com/go-gl/mathgl/mgl64"
	"golang.org/x/image/bmp"

	"kiln/formats/gltf"
	"kiln/scene"
)

func greyPNG(side int, grey uint8) []byte {
	picture := image.NewGray(image.Rect(0, 0, side, side))
	picture.Pix[0] = grey
	var file bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture) // a buffer takes all
	return file.Bytes()
}

// saveTiles writes a scene with a tile for each image file, some metres apart.
func (s *fixture) saveTiles(name string, apart float64, images ...string) {
	var tiles []scene.Object
	for i := range images {
		tiles = append(tiles, slab(fmt.Sprint("Tile_", i), apart*float64(i), 0, 1, 1))
		tiles[i].Materials = textured()
		tiles[i].Materials[0].BaseTexture.Image[1] = byte(i)
	}
	data, err := gltf.Encode(&scene.Scene{Objects: tiles}, func(h scene.Hash) string { return images[h[1]] })
	s.must(err)
	s.write(name, data)
}

// misfit returns why the project cannot be baked within its budget, or nothing, without tracing it.
func (s *fixture) misfit() string {
	w := s.open()
	defer func() { s.must(w.Close()) }()
	w.events.sink = func(Event) {}
	world, err := w.load(s.Context())
	if err == nil {
		err = w.newRound(time.Now()).prepare(world, nil)
	}
	if err == nil {
		return ""
	}
	return err.Error()
}

func (s *fixture) suggestedMemory(message string) int64 {
	s.Helper()
	found := regexp.MustCompile(`--memory (?:to )?(\d+)MiB`).FindStringSubmatch(message)
	if found == nil {
		s.Fatalf("%q suggests no budget", message)
	}
	mib, err := strconv.Atoi(found[1])
	s.must(err)
	return int64(mib) << 20
}

// heap returns instances of a mesh of 2,000 triangles, spread over a square.
func heap(count int, x, z, side float64) (objects []scene.Object) {
	o := paving(2000, 1)
	for i := range count {
		o.Name = fmt.Sprint("Heap_", x, "_", i)
		along := side * float64(i) / float64(count)
		o.Transform = mgl64.Translate3D(x+along, 1, z+along).Mul4(mgl64.Scale3D(0.01, 1, 1))
		objects = append(objects, o)
	}
	return objects
}

func TestEachRemedyMakesTheChunkFit(t *testing.T) {
	const lamp = "[[light]]\ntype = \"point\"\nposition = [60, 1, 4]\nintensity = 100\n"
	unlit := "[[object]]\nname = \"Heap*\"\nreceive = \"nothing\"\n"
	for _, c := range []struct {
		says     string
		settings string
		sets     []string
		objects  []scene.Object
		remedy   string // a setting, or else more for kiln.toml
	}{
		{says: "lower [lightmap] texels_per_meter;", sets: []string{"lightmap.texels_per_meter=50"},
			remedy: "lightmap.texels_per_meter=20"},
		{says: "turn off some of [maps]", remedy: "maps.direction=false", sets: []string{"lightmap.texels_per_meter=22",
			"maps.direction=true", "maps.ao=true", "maps.sky_occlusion=true", `sky.group="day"`}},
		{says: "raise [probes] spacing", sets: []string{"probes.spacing=0.2"}, remedy: "probes.spacing=1"},
		{says: "raise [probes] volume_spacing", sets: []string{"probes.volume_spacing=0.15"},
			remedy: "probes.volume_spacing=1"},
		{says: "lower [reflections] size", sets: []string{"reflections.per_chunk=true", "reflections.size=256"},
			remedy: "reflections.size=128"},
		{says: "own triangles, so simplify its meshes, or set receive = \"probes\" for the densest, or lower [chunks] size",
			objects: heap(25, 0.5, 0.5, 7), sets: []string{"chunks.context_rings=0"}, remedy: "chunks.size=2"},
		{says: "lower [chunks] context_rings", settings: unlit, remedy: "chunks.context_rings=0",
			objects: append(heap(50, 10, 1, 5), heap(50, -7, 1, 5)...)},
		{says: "give its lights a range", settings: unlit + lamp, remedy: "range = 2\n",
			objects: append(heap(50, 25, 3, 2), heap(50, 49, 3, 2)...)},
	} {
		t.Run(c.says, func(t *testing.T) {
			s := newFixture(t)
			s.save("yard.glb", append(c.objects, slab("Floor", 0, 0, 8, 8))...)
			s.settings(c.settings)
			s.options.Memory, s.options.Sets = machine.MinMemory, append(c.sets, "lightmap.page_size=1024")
			message := s.misfit()
			s.wantText(message, "chunk 0_0", c.says)

			s.options.Memory = s.suggestedMemory(message)
			if again := s.misfit(); again != "" {
				t.Errorf("with the budget that it suggested: %s", again)
			}
			s.options.Memory = machine.MinMemory
			if strings.HasSuffix(c.remedy, "\n") {
				s.settings(c.settings + c.remedy)
			} else {
				s.options.Sets = append(s.options.Sets, c.remedy)
			}
			if again := s.misfit(); again != "" {
				t.Errorf("with its remedy: %s", again)
			}
		})
	}
}

func TestSuggestedBudgetHoldsEveryChunk(t *testing.T) {
	s, _ := newStreet(t, 3)
	s.settings("[[object]]\nname = \"Floor_0\"\nlightmap_scale = 50\n[[object]]\nname = \"Floor_2\"\nlightmap_scale = 90")
	s.options.Memory, s.options.Sets = machine.MinMemory, []string{"lightmap.page_size=4096"}
	message := s.misfit()
	s.wantText(message, "chunk 2_0, the largest of")
	s.options.Memory = s.suggestedMemory(message)
	if s.misfit() != "" {
		t.Error(s.misfit())
	}
	s.options.Memory -= 1 << 20
	if s.misfit() == "" {
		t.Error("it suggested more than is needed")
	}
}

func TestTexturesCountAgainstTheBudget(t *testing.T) {
	s := newFixture(t)
	s.options.Memory = machine.MinMemory
	s.write("vast.png", greyPNG(4096, 0))
	s.saveTiles("yard.glb", 1, "vast.png")
	message := s.misfit()
	s.wantText(message, "yard.glb", `"vast.png" of 4096 × 4096`)
	s.options.Memory = s.suggestedMemory(message)
	if s.misfit() != "" {
		t.Error(s.misfit())
	}

	// Each of these fits, and no two do.
	s.options.Memory = machine.MinMemory
	s.write("a.png", greyPNG(2048, 1))
	s.write("b.png", greyPNG(2048, 2))
	s.saveTiles("yard.glb", 1, "a.png", "b.png")
	s.wantText(s.misfit(), "chunk 0_0", `.png" of 2048 × 2048 in yard.glb`)
	s.saveTiles("yard.glb", 100, "a.png", "b.png")
	s.saveTiles("yard again.glb", 200, "a.png", "b.png")
	s.bake()
	s.wantClean()
}

// wideSky is a Radiance file of 4096 × 2048 pixels, each of radiance 1.
func wideSky() []byte {
	const row = "\x80\x80\x80\x81\x01\x01\x01\xff\x01\x01\x01\x0f"
	return []byte("#?RADIANCE\n\n-Y 2048 +X 4096\n" + strings.Repeat(row, 2048))
}

func TestALargeSkyIsReducedAndCounted(t *testing.T) {
	s := newFixture(t)
	s.save("yard.glb", slab("Floor", 0, 0, 8, 8))
	s.write("noon.hdr", wideSky())
	s.options.Memory, s.options.Sets = machine.MinMemory, []string{"sky.image=noon.hdr"}
	s.bake()
	s.wantNear("the floor", s.light("0_0"), 1, 0.01)
	s.options.Memory = 0
	s.wantTraced(s.bake(), "")

	s.options.Memory, s.options.Sets = machine.MinMemory, append(s.options.Sets, "lightmap.page_size=512", "lightmap.texels_per_meter=20")
	s.wantText(s.misfit(), "the sky, noon.hdr")
}

func TestADamagedTextureIsNamedWithAWarmCache(t *testing.T) {
	s, street := newStreet(t, 1)
	var bitmap bytes.Buffer
	s.must(bmp.Encode(&bitmap, image.NewGray(image.Rect(0, 0, 64, 64))))
	colour, bumps := textured(), textured()
	bumps[0].NormalMap, bumps[0].BaseTexture = bumps[0].BaseTexture, nil
	for _, c := range []struct {
		materials []*scene.Material
		image     []byte
	}{{colour, greyPNG(64, 9)}, {colour, greyPNG(512, 9)}, {bumps, bitmap.Bytes()}} {
		street[0].Materials = c.materials
		s.save("street.glb", street...)
		s.write("paint.png", c.image[:len(c.image)-30])
		for range 2 {
			s.wantText(fmt.Sprint(s.bake().warnings()), `street.glb: texture "paint.png" cannot be used`, "damaged")
		}
		s.write("paint.png", c.image)
		for range 2 {
			if warnings := s.bake().warnings(); warnings != nil {
				t.Errorf("the warnings are %q", warnings)
			}
		}
	}
}
