package render

import (
	"cmp"
	"context"
	"image"
	"image/color"
	"image/draw"
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/bvh"
	"kiln/scene"
)

// HottestChange is the change in light, in stops, at the hot end of a picture of the difference.
const HottestChange = 2

// Pair is one view of two bakes, at the exposure of the older.
type Pair struct {
	Before, Now Frame
	Difference  Frame // the change in the light on each surface, in the colours of Heat
}

// DrawPair draws a view of two bakes.
func DrawPair(ctx context.Context, before, now *Viewer, view View) (pair Pair, err error) {
	view.Before = false
	pass, err := now.passOf(view)
	if err != nil {
		return pair, err
	}
	var light [2][]scene.RGB
	var stops float64
	for i, frame := range []*Frame{&pair.Before, &pair.Now} {
		var list drawList
		if list, *frame, err = []*Viewer{before, now}[i].gather(ctx, pass, view); err != nil {
			return pair, err
		}
		if i == 0 {
			stops = list.Stops
		}
		light[i] = make([]scene.RGB, view.Width*view.Height)
		list.Stops, list.linear = stops, light[i]
		if frame.Image, err = pass.draw(ctx, list); err != nil {
			return pair, err
		}
	}
	pair.Now.Partial = pair.Now.Partial || pair.Before.Partial
	pair.Now.Damage = cmp.Or(pair.Now.Damage, pair.Before.Damage)
	pair.Difference = pair.Now
	pair.Difference.Image = view.blank()
	dark := 0.002 * math.Exp2(-stops) // a change in less light than this cannot be seen
	for i, was := range light[0] {
		apart := func(a, b float32) float64 { return math.Abs(math.Log2((float64(a) + dark) / (float64(b) + dark))) }
		is, at := light[1][i], image.Pt(i%view.Width, i/view.Width)
		heat := Heat(max(apart(was.R, is.R), apart(was.G, is.G), apart(was.B, is.B)) / HottestChange)
		// A little of the picture shows through, so that places can be told.
		shade := pair.Before.Image.RGBAAt(at.X, at.Y).G
		pair.Difference.Image.SetRGBA(at.X, at.Y, mix(heat, color.RGBA{shade, shade, shade, 255}, 0.2))
	}
	return pair, nil
}

// Wipe returns the older picture up to a share of the width, and the newer one beyond it.
func (p Pair) Wipe(share float64) Frame {
	wiped, whole := p.Now, p.Now.Image.Rect
	wiped.Image = image.NewRGBA(whole)
	draw.Draw(wiped.Image, whole, p.Now.Image, whole.Min, draw.Src)
	left := image.Rect(0, 0, int(share*float64(whole.Dx())), whole.Dy())
	draw.Draw(wiped.Image, left, p.Before.Image, whole.Min, draw.Src)
	return wiped
}

// LightChange is how the baked light on a chunk's surfaces differs between two bakes.
type LightChange struct {
	Area        float64 // square metres
	Before, Now float64 // mean luminance
	// Change is the difference from place to place, over the greater light: 0 for none, and 1 for light against black.
	Change float64
}

// CompareLight compares two bakes of a chunk at the same places in the world, since their pages need not be laid out
// alike. A surface that only the newer has counts as unchanged.
func CompareLight(before, now *scene.Chunk) (c LightChange) {
	const points, reach = 4096, 0.01
	bare := func(scene.Hash) *scene.Bitmap { return nil }
	is := newModel(now, bare, nil)
	was := newModel(before, bare, is)
	areas := make([]float64, len(is.faces))
	for i := range areas {
		if s := is.surface(bvh.Hit{Triangle: int32(i)}); isBaked(s.Renderer) {
			corner := func(u, v float32) mgl64.Vec3 { return surface{s.part, s.corners, u, v}.position() }
			a, b, d := corner(0, 0), corner(1, 0), corner(0, 1)
			areas[i] = b.Sub(a).Cross(d.Sub(a)).Len() / 2
			c.Area += areas[i]
		}
	}
	var passed, apart, greater, count float64
	for i, n := 0, 0.0; i < len(areas) && c.Area > 0; i++ {
		for passed += areas[i]; (n+0.5)*c.Area < passed*points; n++ {
			_, u := math.Modf(0.7548777 * (n + 1))
			_, v := math.Modf(0.5698403 * (n + 1))
			if u+v > 1 {
				u, v = 1-u, 1-v
			}
			at := is.surface(bvh.Hit{Triangle: int32(i), U: float32(u), V: float32(v)})
			if at.buried() {
				continue
			}
			b, normal := at.bakedLight(), is.faces[i].normal
			from := scene.Narrow(at.position().Sub(was.origin)).AddScaled(normal, reach)
			a, found := was.lightFacing(bvh.Ray{Origin: from, Direction: normal.Scale(-1), Far: 2 * reach}, at.Name)
			if !found {
				a = b
			}
			c.Before, c.Now, count = c.Before+float64(a.Luminance()), c.Now+float64(b.Luminance()), count+1
			for _, channel := range [][2]float32{{a.R, b.R}, {a.G, b.G}, {a.B, b.B}} {
				apart += math.Abs(float64(channel[0] - channel[1]))
				greater += float64(max(channel[0], channel[1]))
			}
		}
	}
	if greater > 0 {
		c.Before, c.Now, c.Change = c.Before/count, c.Now/count, apart/greater
	}
	return c
}

// lightFacing returns the light on the first surface of the named object that faces a ray squarely.
func (m *Model) lightFacing(ray bvh.Ray, name string) (light scene.RGB, found bool) {
	rays, hits := []bvh.Ray{ray}, make([]bvh.Hit, 1)
	for range maxLayers {
		if m.accel.Closest(rays, hits); hits[0].Triangle < 0 {
			break
		}
		at := m.surface(hits[0])
		if isBaked(at.Renderer) && at.Name == name && m.faces[hits[0].Triangle].normal.Dot(ray.Direction) < -0.9 {
			return at.bakedLight(), true
		}
		rays[0].Near = beyond(hits[0].Distance)
	}
	return light, false
}
