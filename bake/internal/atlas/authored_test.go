package atlas

import (
	"math"
	"strings"
	"testing"

	"kiln/scene"
)

// authoredQuads returns separate 16×16 quads, each mapped to the rectangle {u0, v0, u1, v1}.
func authoredQuads(rects ...[4]float32) *scene.Mesh {
	m := &scene.Mesh{}
	for i, r := range rects {
		addQuad(m, v3(0, 0, float64(i)), v3(16, 0, 0), v3(0, 16, 0))
		m.UV1 = append(m.UV1, scene.Vec2{X: r[0], Y: r[1]}, scene.Vec2{X: r[2], Y: r[1]}, scene.Vec2{X: r[2], Y: r[3]}, scene.Vec2{X: r[0], Y: r[3]})
	}
	return m
}

func halves(gap float32) *scene.Mesh {
	return authoredQuads([4]float32{0.02, 0.05, 0.5 - gap/2, 0.95}, [4]float32{0.98, 0.05, 0.5 + gap/2, 0.95})
}

func TestAValidLayoutIsUsedAsItStands(t *testing.T) {
	for _, m := range []*scene.Mesh{halves(0.1), halves(0.02), authoredQuads([4]float32{0, 0, 1, 1})} {
		l := unwrapped(t, m, at(1))
		if !l.Authored || l.Replaced != "" || l.Charts != len(m.Triangles)/2 || l.Density < 0.99 || l.Density > 2.1 {
			t.Fatalf("authored %v, %d charts, density %g, %q", l.Authored, l.Charts, l.Density, l.Replaced)
		}
		for i, corners := range m.Triangles {
			for k, v := range corners {
				if want := (scene.Vec2{X: m.UV1[v].X * float32(l.Width), Y: m.UV1[v].Y * float32(l.Height)}); l.UV[i][k] != want {
					t.Errorf("a corner is at %v, want %v", l.UV[i][k], want)
				}
			}
		}
		if _, mean, _ := distortion(m, at(l.Density), l); mean > 1.05 {
			t.Errorf("texels are %g times longer than wide in %d×%d", mean, l.Width, l.Height)
		}
	}
}

func TestAnInvalidLayoutIsReplacedOrRefused(t *testing.T) {
	left := [4]float32{0.05, 0.05, 0.45, 0.95}
	for why, m := range map[string]*scene.Mesh{
		"overlaps":             authoredQuads(left, [4]float32{0.4, 0.05, 0.8, 0.95}),
		"outside 0 to 1":       authoredQuads(left, [4]float32{0.6, 0.05, 1.1, 0.95}),
		"to a point or a line": authoredQuads([4]float32{0.1, 0.5, 0.9, 0.5}),
		"collapsed over 50%":   authoredQuads(left, [4]float32{0.7, 0.7, 0.7, 0.7}),
		"mean density":         authoredQuads(left, [4]float32{0.7, 0.7, 0.73, 0.73}),
	} {
		o := at(1)
		if l := unwrapped(t, m, o); l.Authored || !strings.Contains(l.Replaced, why) {
			t.Errorf("replaced because %q, want %q", l.Replaced, why)
		}
		o.UV2 = scene.UV2Keep
		if _, err := Unwrap(nil, m, o); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("refused with %v, want %q", err, why)
		}
	}
}

func TestASoundButUnfitLayoutIsKeptOnlyOnRequest(t *testing.T) {
	for _, c := range []struct {
		why               string
		mesh              *scene.Mesh
		padding, mipLevel int
	}{
		{"so close", halves(0.001), 2, 0},
		{"so close", halves(0.04), 2, 3},
		{"uses only 1%", authoredQuads([4]float32{0.1, 0.1, 0.2, 0.2}), 2, 0},
		{"edge of its square", authoredQuads([4]float32{0, 0, 1, 1}), 1, 0},
	} {
		o := at(1)
		o.Padding, o.MipLevel = c.padding, c.mipLevel
		if l := unwrapped(t, c.mesh, o); l.Authored || !strings.Contains(l.Replaced, c.why) {
			t.Errorf("replaced because %q, want %q", l.Replaced, c.why)
		}
		o.UV2 = scene.UV2Keep
		if l := unwrapped(t, c.mesh, o); !l.Authored || l.Replaced != "" {
			t.Errorf("%s: not kept", c.why)
		}
	}
}

func TestGenerateIgnoresALayoutAndKeepNeedsOne(t *testing.T) {
	o := at(1)
	o.UV2 = scene.UV2Generate
	if l := unwrapped(t, halves(0.1), o); l.Authored || l.Replaced != "" {
		t.Errorf("authored %v, replaced %q", l.Authored, l.Replaced)
	}
	o.UV2 = scene.UV2Keep
	if _, err := Unwrap(nil, quad(1, 1), o); err == nil {
		t.Error("kept a layout that is not there")
	}
}

func TestAnAuthoredLayoutShrinksToFit(t *testing.T) {
	o := at(10)
	o.MaxSize = 40
	if l := unwrapped(t, authoredQuads([4]float32{0, 0, 1, 1}), o); !l.Authored || !l.Shrunk || math.Abs(l.Density-0.25) > 1e-6 {
		t.Errorf("authored %v, shrunk %v, density %g", l.Authored, l.Shrunk, l.Density)
	}
}
