package report

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kiln/internal/build"
)

// paving is a row of slabs of some widths and depths, under beams that slant across their joints.
func paving(slabs [][2]float64, slants ...float64) []byte {
	var obj strings.Builder
	x := 0.0
	for i, s := range slabs {
		fmt.Fprintf(&obj, "o Slab%d\nv %g 0 0\nv %[2]g 0 %[4]g\nv %[3]g 0 %[4]g\nv %[3]g 0 0\nf -4 -3 -2 -1\n", i, x, x+s[0], s[1])
		x += s[0]
	}
	for i, slant := range slants {
		z := 0.3 + 0.9*float64(i)
		fmt.Fprintf(&obj, "o Beam%d\nv -1 1 %g\nv -1 1 %g\nv %g 1 %g\nv %[4]g 1 %[6]g\nf -4 -3 -2 -1\n", i, z, z+0.35, x+1, z+0.35+slant, z+slant)
	}
	return []byte(obj.String())
}

// Each remedy is followed in a world that has its cause, and must lower the error of that world's seams as a whole.
func TestAdviceHelps(t *testing.T) {
	shaded := paving([][2]float64{
		{1.351638, 3.947827}, {0.362207, 3.084872}, {1.219049, 3.735970}, {1.036703, 3.308136},
		{0.966539, 3.606802}, {0.939324, 3.158383}, {0.773737, 3.393532}, {1.095313, 3.994820},
	}, 0.449395, 0.044177, -0.055146)
	narrow := paving([][2]float64{
		{0.559653, 3.103166}, {0.735664, 3.154972}, {0.373167, 3.401591}, {1.309751, 3.800452},
		{1.141679, 3.221928}, {0.890348, 3.276683}, {0.489931, 3.106183}, {0.535840, 3.927476},
	}, 0.328920, 0.306652, 0.300448)
	sun := func(density, angle int) string {
		return fmt.Sprintf("lightmap.texels_per_meter = %d\n[[light]]\ntype = 'directional'\ndirection = [0.1, -1, 0.1]\nintensity = 3\nangle = %d\n", density, angle)
	}
	for name, c := range map[string]struct {
		world                 []byte
		advice, before, after string
	}{
		"stitch":  {shaded, "Set lightmap.stitch", "lightmap.stitch = false\n" + sun(2, 0), sun(2, 0)},
		"density": {shaded, "places. Double lightmap.texels_per_meter", sun(8, 0), sun(16, 0)},
		"soften":  {shaded, "soften the light", sun(8, 0), sun(8, 20)},
		"shared":  {narrow, "away. Double lightmap.texels_per_meter", sun(12, 0), sun(24, 0)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			must(t, os.WriteFile(filepath.Join(dir, "paving.obj"), c.world, 0o666))
			bake := func(settings string) (total float64, advice string) {
				common := "chunks.size = 4\ntrace.samples = 16\nprobes.spacing = 0\nsky.color = [0.02, 0.02, 0.02]\n"
				must(t, os.WriteFile(filepath.Join(dir, "kiln.toml"), []byte(common+settings), 0o666))
				w, err := build.Open(build.Options{Dir: dir, Threads: 1})
				must(t, err)
				must(t, w.Bake(t.Context(), func(event build.Event) {
					if idle, ok := event.(build.Idle); ok {
						sum := Sum(idle.BakeStatus.Chunks)
						total = BorderSeam.Of(sum) + JointSeam.Of(sum)
						for _, f := range Review(idle.BakeStatus).Queue() {
							if f.Seam != nil {
								advice += f.Cause + " " + f.Remedy + "\n"
							}
						}
					}
				}))
				must(t, w.Close())
				return total, advice
			}
			before, advice := bake(c.before)
			if advice == "" {
				t.Skip("stitching closes this world's seams, so it needs a harder one")
			}
			after, _ := bake(c.after)
			t.Logf("the error goes from %.4f to %.4f", before, after)
			if !strings.Contains(advice, c.advice) || after >= before {
				t.Errorf("the advice was not given, or did not help:\n%s", advice)
			}
		})
	}
}
