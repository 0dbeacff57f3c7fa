package render

import (
	"cmp"
	"context"
	"math"
)

// Fade blends a picture of the world with that of another scenario. Each is drawn whole, with its own real-time lights
// and shadows, and their light is mixed before the tone curve. The zero Fade does nothing.
type Fade struct {
	To    *Viewer // of the same folder
	Share float64 // of that one's light, from 0 to 1
}

// fading is the second list of a picture.
type fading struct {
	drawList
	share float32
}

// addFade gives a list the other scenario's, and exposes both for the brightness of their blend.
func (v *Viewer) addFade(ctx context.Context, list *drawList, frame *Frame, pass *pass, view View) error {
	f := view.Fade
	if f.To == nil || f.Share == 0 || !pass.drawsBakedLight() {
		return nil
	}
	other, its, err := f.To.gather(ctx, pass, view)
	frame.Partial, frame.Damage = frame.Partial || its.Partial, cmp.Or(frame.Damage, its.Damage)
	list.Stops = v.besideFirst(-math.Log2((1-f.Share)*math.Exp2(-v.ownStops()) + f.Share*math.Exp2(-f.To.ownStops())))
	other.Stops = list.Stops
	list.fade = &fading{other, float32(f.Share)}
	return err
}

// fadeTo mixes another tracer's tile into this one's.
func (t *tracer) fadeTo(other *tracer, share float32) {
	for i := range t.paths {
		p := &t.paths[i]
		p.color = p.color.Scale(1-share).AddScaled(other.paths[i].color, share)
	}
}
