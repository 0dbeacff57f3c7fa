package probe

import (
	"math"
	"math/rand/v2"
	"testing"

	"kiln/scene"
)

func (c cube) energy() (sum float64) {
	for i, light := range c.pix {
		sum += float64(light.G * c.solidAngle(i))
	}
	return sum
}

func TestMipsKeepEnergy(t *testing.T) {
	// A sun in the middle of a face, and one in a corner.
	for _, texel := range []int{16*32 + 16, 3 * 32 * 32} {
		c := newCube(32)
		c.pix[texel] = scene.Grey(1000)
		for i, mip := range c.mips(nil) {
			if ratio := mip.energy() / c.energy(); math.Abs(ratio-1) > 0.05 {
				t.Errorf("mip %d has %.3f of the energy of a sun in texel %d", i, ratio, texel)
			}
		}
	}
}

func TestMipsMatchAPlainConvolution(t *testing.T) {
	c := newCube(32)
	directions, angles := make([]scene.Vec3, len(c.pix)), make([]float64, len(c.pix))
	for i := range c.pix {
		d := c.direction(i, 0.5, 0.5)
		directions[i], angles[i] = d, math.Pow(float64(max(d.X*d.X, d.Y*d.Y, d.Z*d.Z)), 1.5)
		if d.X+d.Y > 0.8 {
			c.pix[i] = scene.Grey(1)
		}
	}
	mips := c.mips(nil)
	for mip, r := range map[int]float64{2: 0.2151, 3: 0.3424} {
		want := newCube(2 * mips[mip].size)
		for i := range want.pix {
			var light, whole float64
			normal := want.direction(i, 0.5, 0.5)
			for k, d := range directions {
				if d.Dot(normal) > 0 {
					cosine := float64(d.Add(normal).Unit().Dot(normal))
					spread := cosine*cosine*(r*r*r*r-1) + 1
					weight := float64(d.Dot(normal)) * angles[k] / (spread * spread)
					light, whole = light+weight*float64(c.pix[k].G), whole+weight
				}
			}
			want.pix[i] = scene.Grey(float32(light / whole))
		}
		for i, light := range want.halve().pix {
			if got := mips[mip].pix[i].G; math.Abs(float64(got-light.G)) > 0.03 {
				t.Errorf("texel %d of mip %d is %g, want %g", i, mip, got, light.G)
			}
		}
	}
}

func TestDenoisingKeepsTexturesAndLosesNoise(t *testing.T) {
	const noise = 0.1
	c, random := newCube(16), rand.New(rand.NewPCG(1, 2))
	guides, variances := make([]features, len(c.pix)), make([]float32, len(c.pix))
	for i := range c.pix {
		albedo := 0.3 + 0.5*float32(i%2)
		c.pix[i] = scene.Grey(albedo * float32(1+noise*random.NormFloat64()))
		guides[i] = features{scene.Vec3{Y: 1}, scene.Vec3{Y: -1}, scene.Grey(albedo)}
		variances[i] = noise * noise * albedo * albedo
	}
	var squares float64
	for i, light := range c.denoise(nil, guides, variances).pix {
		squares += math.Pow(float64(light.G/guides[i].albedo.G-1), 2)
	}
	if left := math.Sqrt(squares / float64(len(c.pix))); left > noise/2 {
		t.Errorf("%.3f of noise is left of %g", left, noise)
	}
}

func BenchmarkMips(b *testing.B) {
	c := newCube(64)
	for b.Loop() {
		c.mips(nil)
	}
}
