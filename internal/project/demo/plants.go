package demo

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

func (t *town) trees() {
	for i, tree := range []struct {
		x, z, size float64
		leaves     *material
	}{
		{14.4, 40.4, 0.95, t.maple}, {8.4, 44.5, 0.85, t.amber}, {3.2, 38, 1.1, t.green}, {3, 23.2, 0.9, t.lime},
		{44.6, 22.6, 1.2, t.maple}, {37.2, 14.2, 0.62, t.lime}, {3.8, 5, 1.45, t.lime}, {9.6, 5, 1.75, t.amber},
		{15.2, 5, 1.3, t.green},
	} {
		at := stand(tree.x, 0, tree.z, 77*float64(i)).Mul4(mgl64.Scale3D(tree.size, tree.size, tree.size))
		t.tree(at, tree.leaves)
	}
	for i, spot := range [][2]float64{
		{22.8, 37.4}, {21.4, 38.4}, {22, 46.4}, {14.8, 44}, {14.6, 46.3},
		{9.5, 37}, {7, 33}, {1.6, 32.6}, {10, 46.4}, {25.4, 9.2},
	} {
		leaves := []*material{t.green, t.blossom, t.lime}[i%3]
		t.repeat("Leaves_bush", stand(spot[0], 0, spot[1], 50*float64(i)), func(s *shape) {
			s.clump(leaves, vec{0, 0.5, 0}, 0.6, 0.9, 26)
		}, leaves)
	}
}

// boughs are the middles of a tree's clumps of leaves, with their radii.
var boughs = []struct {
	vec
	radius float64
}{{vec{0, 5.3, 0}, 1.3}, {vec{1.35, 4, 0.4}, 1.05}, {vec{-0.9, 4.2, 1.1}, 1}, {vec{-0.5, 3.8, -1.3}, 1.05}}

func (t *town) tree(at mgl64.Mat4, leaves *material) {
	t.repeat("Trunk", at, func(s *shape) {
		s.lathe(t.timber, vec{}, 6, 0.36, -0.1, 0.22, 0.5, 0.17, 2.6, 0.06, 5.2)
		for _, bough := range boughs[1:] {
			s.beam(t.timber, vec{0, bough.vec[1] - 1.9, 0}, bough.vec, 0.14)
		}
	})
	t.repeat("Leaves_crown", at, func(s *shape) {
		for _, bough := range boughs {
			s.clump(leaves, bough.vec, bough.radius, 1.45, int(34*bough.radius*bough.radius))
		}
	}, leaves)
}

// clump adds a ball of cut-out cards. They face roughly outward, so that the ball is lit as one form.
func (s *shape) clump(leaves *material, middle vec, radius, cardSize float64, cards int) {
	for i := range cards {
		random := func(key int) float64 { return 2*hash01(i, key, cards) - 1 }
		y := 1 - 1.8*(float64(i)+0.5)/float64(cards)
		sin, cos := math.Sincos(2.4 * float64(i))
		outward := vec{cos * math.Sqrt(1-y*y), y, sin * math.Sqrt(1-y*y)}
		normal := outward.Add(vec{random(0), random(1) + 0.4, random(2)}.Mul(0.5)).Normalize()
		right := normal.Cross(vec{random(3), random(4), random(5)}).Normalize().Mul(cardSize / 2)
		up, at := normal.Cross(right), middle.Add(outward.Mul(radius*(0.9+0.15*random(6))))
		s.card(leaves, rectangle(at, right, up))
	}
}

func (t *town) flowerBox(at mgl64.Mat4) {
	t.repeat("Flower_box", at, func(s *shape) {
		s.block(t.timber, vec{}, 1, 0.22, 0.3)
		for i, leaves := range []*material{t.green, t.blossom, t.green, t.blossom, t.blossom} {
			n := float64(i)
			lean := shift(0.21*n-0.42, 0, 0.2+0.015*n).Mul4(mgl64.HomogRotate3DX(-0.35))
			s.card(leaves, upright(vec{}, 0.5, 0.5).moved(lean))
		}
	})
}
