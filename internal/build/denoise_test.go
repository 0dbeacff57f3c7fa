package build

import (
	"math"
	"testing"

	"kiln/internal/build/machine"

	"kiln/config"
	"kiln/scene"
)

func TestMissingOIDNSaysHowToGetIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	t.Setenv("KILN_OIDN", "")
	if machine.CheckDenoiser(config.DenoiseOIDN) == nil {
		t.Skip("Open Image Denoise is already loaded, or is found without the PATH")
	}
	s, _ := newStreet(t, 1)
	s.options.Sets = []string{"trace.denoise=oidn"}
	s.wantRefusal("Open Image Denoise", "PATH", `denoise = "builtin"`)
}

func TestOIDNCarriesNoLightIntoADarkChart(t *testing.T) {
	if machine.CheckDenoiser(config.DenoiseOIDN) != nil {
		t.Skip("Open Image Denoise is not installed")
	}
	s := newFixture(t)
	// The cellar's floor is shut in a box, and shares a page with the open ground.
	box, cellar := crate("Box", 2, 2, 4, 3), slab("Cellar", 2.5, 2.5, 3, 3)
	nudge(&cellar, 0, 1, 0)
	s.save("world.glb", slab("Ground", 0, 0, 8, 8), box, cellar)
	light := map[string]float64{}
	for _, denoiser := range []string{"off", "oidn"} {
		s.options.Sets = []string{"trace.denoise=" + denoiser, "lightmap.texels_per_meter=3", "lightmap.page_size=128", "sky.intensity=10"}
		s.bake()
		light[denoiser] = s.light("0_0")
	}
	if light["oidn"] == light["off"] || math.Abs(light["oidn"]/light["off"]-1) > 0.03 {
		t.Errorf("the mean light is %v", light)
	}
	chunk, _, err := s.output().Chunk("0_0")
	s.must(err)
	brightest := map[string]float32{}
	for _, r := range chunk.Renderers {
		page, to := chunk.Pages[r.Page], r.ScaleOffset
		for _, uv := range r.Mesh.Lightmap {
			at := scene.Vec2{X: (uv.X*to[0] + to[2]) * float32(page.Width), Y: (uv.Y*to[1] + to[3]) * float32(page.Height)}
			brightest[r.Name] = max(brightest[r.Name], page.Bilinear(at).Peak())
		}
	}
	if brightest["Ground"] < 5 || brightest["Cellar"] > 0.01 {
		t.Errorf("the brightest corners are %v", brightest)
	}
}
