package preview

import (
	"github.com/go-gl/mathgl/mgl64"

	"kiln/bake/internal/trace"
	"kiln/internal/base/pool"
	"kiln/probe"
	"kiln/scene"
)

// Probe is a light probe that is being previewed.
type Probe struct {
	Base, Shown *probe.Probe
	// Changed is set when RelightProbes changes Shown.
	Changed *bool
}

// RelightProbes lays the change between two worlds, which are around an origin, over some probes.
func RelightProbes(t *pool.Task, worlds [2]*trace.Integrator, origin mgl64.Vec3, probes []Probe) {
	// A chunk's probes share this many paths, within limits for each.
	const paths, fewest, most = 1 << 14, 16, 256
	samples := min(max(paths/max(len(probes), 1), fewest), most)
	tracers := [2][]*trace.Tracer{worlds[before].PairedTracers(t), worlds[after].PairedTracers(t)}
	relit := make([]probe.Probe, len(probes))
	t.For(len(probes), 8, func(t *pool.Task, from, to int) {
		for i := from; i < to; i++ {
			var light [2][]probe.SH
			var occlusion [2][4]float32
			for world := range light {
				tracer := tracers[world][t.Worker()]
				light[world] = make([]probe.SH, tracer.Groups())
				add := func(direction scene.Vec3, c scene.RGB, group int) {
					light[world][group].AddDirectional(direction.Wide(), [3]float32{c.R, c.G, c.B})
				}
				// All draw the same rays, so that those which two chunks share stay alike.
				occlusion[world] = tracer.Probe(scene.Narrow(probes[i].Base.Position.Sub(origin)), samples, 0, add)
			}
			relit[i] = applyToProbe(probes[i].Base, light, occlusion)
		}
	})
	for i := 0; i < len(probes) && t.Err() == nil; i++ {
		p := &probes[i]
		*p.Changed = *p.Changed || p.Shown.Light != relit[i].Light || p.Shown.Occlusion != relit[i].Occlusion
		*p.Shown = relit[i]
	}
}

func applyToProbe(base *probe.Probe, light [2][]probe.SH, occlusion [2][4]float32) probe.Probe {
	relit := *base
	groups := append([]probe.SH(nil), base.Groups...)
	if len(groups) == 0 {
		groups = []probe.SH{base.Light}
	}
	for g := range groups[:min(len(groups), len(light[after]))] {
		for channel := range groups[g] {
			was, now := &light[before][g][channel], &light[after][g][channel]
			share := trust(groups[g][channel][0], was[0], now[0])
			if share == 0 && abs(now[1]-was[1])+abs(now[2]-was[2])+abs(now[3]-was[3]) > 0.01*groups[g][channel][0] {
				share = 1 // the light is as strong, and comes from elsewhere
			}
			for k := range was {
				groups[g][channel][k] += share * (now[k] - was[k])
				relit.Light[channel][k] += share * (now[k] - was[k])
			}
		}
	}
	if len(base.Groups) > 0 {
		relit.Groups = groups
	}
	for c, now := range occlusion[after] {
		if now != occlusion[before][c] {
			relit.Occlusion[c] = now
		}
	}
	return relit
}
