package scene

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl64"
)

func TestMipsAverageMappedTexelsOnly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range [][2]int{{16, 16}, {12, 7}, {1, 9}} {
		page, sum, count := NewPage(size[0], size[1]), float32(0), float32(0)
		for i := range page.Pix {
			page.Coverage[i], page.Pix[i] = Coverage((i+random.IntN(2))%4), Grey(100)
			if page.Coverage[i] == Mapped {
				page.Pix[i] = Grey(1 + random.Float32())
				sum, count = sum+page.Pix[i].G, count+1
			}
		}
		mips := page.Mips()
		for level, mip := range mips[1:] {
			if mip.Width != max(size[0]>>(level+1), 1) || mip.Height != max(size[1]>>(level+1), 1) {
				t.Errorf("%v: level %d is %d × %d", size, level+1, mip.Width, mip.Height)
			}
			for i, c := range mip.Pix {
				if mip.Coverage[i] != Empty && (c.G < 1 || c.G > 2) {
					t.Errorf("%v: level %d holds %v, and mapped texels lie between 1 and 2", size, level+1, c.G)
				}
			}
		}
		if last := mips[len(mips)-1].Pix; len(last) != 1 || math.Abs(float64(last[0].G-sum/count)) > 1e-5 {
			t.Errorf("%v: the last level is %v, want %v", size, last, sum/count)
		}
	}
}

func TestDilateGrowsOneTexelAStep(t *testing.T) {
	page := NewPage(9, 1)
	page.Pix[0], page.Pix[4], page.Coverage[0], page.Coverage[4] = Grey(2), Grey(4), Mapped, Mapped
	page.Dilate(2)
	if want := []RGB{Grey(2), Grey(2), Grey(3), Grey(4), Grey(4), Grey(4), Grey(4), {}, {}}; !slices.Equal(page.Pix, want) {
		t.Errorf("the texels are %v, want %v", page.Pix, want)
	}
	if want := []Coverage{Mapped, Padding, Padding, Padding, Mapped, Padding, Padding, Empty, Empty}; !slices.Equal(page.Coverage, want) {
		t.Errorf("the coverage is %v, want %v", page.Coverage, want)
	}
}

func TestBilinearHasCentresAtHalvesAndClamps(t *testing.T) {
	p := &Picture{2, 2, []RGB{Grey(0), Grey(4), Grey(8), Grey(12)}}
	for at, want := range map[Vec2]float32{{1.5, 0.5}: 4, {1, 1}: 6, {0.75, 1.5}: 9, {-3, 1}: 4, {9, 9}: 12} {
		if got := p.Bilinear(at).G; got != want {
			t.Errorf("at %v it reads %v, want %v", at, got, want)
		}
	}
}

func TestSamplerWrapsAndUndoesSRGB(t *testing.T) {
	bitmap := &Bitmap{3, 1, []uint8{188, 0, 0, 0, 188, 0, 0, 1, 188, 0, 0, 2}}
	for wrap, want := range map[Wrap][]int{
		Repeat: {2, 0, 1, 2, 0, 1, 2, 0, 1}, Clamp: {0, 0, 0, 0, 0, 1, 2, 2, 2}, Mirror: {2, 2, 1, 0, 0, 1, 2, 2, 1},
	} {
		s := NewSampler(&Texture{WrapU: wrap, Scale: Vec2{1.0 / 3, 1}, Offset: Vec2{X: -4.0 / 3}}, bitmap)
		for i, column := range want {
			if got := s.At(Vec2{float32(i) + 0.5, 0.5}); int(got.A*255+0.5) != column || math.Abs(float64(got.R)-0.5029) > 1e-4 {
				t.Errorf("wrap %d, step %d: read %v, want column %d", wrap, i, got, column)
			}
		}
	}
}

func TestNormalMatrixIsTheInverseTransposeAtAnyLength(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 200 {
		var m mgl64.Mat4
		for i := range m {
			m[i] = random.NormFloat64()
		}
		n := mgl64.Vec3{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()}
		got, want := NormalMatrix(&m).Mul3x1(n).Normalize(), m.Mat3().Inv().Transpose().Mul3x1(n).Normalize()
		if got.Sub(want).Len() > 1e-9 {
			t.Fatalf("under %v, %v becomes %v, want %v", m, n, got, want)
		}
	}
}

func TestBasisIsRightHanded(t *testing.T) {
	for _, n := range []Vec3{{Z: 1}, {Z: -1}, {X: -1}, {Y: 1}, Vec3{1e-4, 0, -1}.Unit(), Vec3{3, -2, 1}.Unit(), Vec3{-1, 5, -2}.Unit()} {
		x, y := n.Basis()
		if x.Cross(y).Sub(n).Len() > 1e-6 || y.Cross(n).Sub(x).Len() > 1e-6 {
			t.Errorf("the basis of %v is %v and %v", n, x, y)
		}
	}
}
