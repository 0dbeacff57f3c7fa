package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kiln/internal/base/plain"
	"kiln/internal/project"
	"kiln/probe"
)

var unityVectors = [7]string{
	"unity_SHAr", "unity_SHAg", "unity_SHAb", "unity_SHBr", "unity_SHBg", "unity_SHBb", "unity_SHC",
}

// probeQuery is what the command line of kiln probe asks for.
type probeQuery struct {
	at       mgl64.Vec3
	scenario string
	lights   []func(*probe.SH)
}

// probeAnswer is the answer, as --json prints it.
type probeAnswer struct {
	Position  mgl64.Vec3            `json:"position"`
	Chunk     string                `json:"chunk"`
	Placement string                `json:"placement,omitempty"`
	Outside   float64               `json:"outside"`
	SH        []float32             `json:"sh"`
	Occlusion [4]float32            `json:"occlusion"`
	Unity     map[string][4]float32 `json:"unity"`
	Groups    map[string][]float32  `json:"groups,omitempty"`
}

func (a *app) probeCommand() *cobra.Command {
	q := new(probeQuery)
	cmd := a.command("probe X Y Z [DIR]", "Print the light probe at a point, and Unity's seven vectors",
		`Interpolate the baked light probes at a point, in metres. Print the 27 coefficients, and the seven
vectors that Unity's shaders take. Each flag that adds light may be repeated.`,
		func(ctx context.Context) error { return a.probe(ctx, q) }, a.bakedFlag)
	cmd.Example = `  kiln probe 12 1.5 -4 kiln-demo
  kiln probe 0 1 0 --ambient 0.1,0.1,0.2 --directional 0,-1,0:3,3,3 --point 2,2,0:5,4,3:10`
	cmd.DisableFlagParsing = true // it would take a negative number for a flag
	cmd.Args = cobra.MatchAll(q.parse, func(cmd *cobra.Command, _ []string) error {
		return a.onePath(cmd, cmd.Flags().Args()[len(q.at):])
	})
	flags := cmd.Flags()
	flags.BoolVar(&a.json, "json", false, "print one line of JSON")
	flags.StringVar(&q.scenario, "scenario", "", "the `name` of the scenario to read (default the first)")
	flags.Func("ambient", "add light from all round, as `R,G,B` in nits", q.addAmbient)
	flags.Func("directional", "add a distant light, as `X,Y,Z:R,G,B`: the way it travels, and its lux",
		q.addDirectional)
	flags.Func("point", "add a point light, as `X,Y,Z:R,G,B:RANGE`: its place, its lux close by, and its range",
		q.addPoint)
	return cmd
}

// parse reads the flags and the arguments, having hidden negative numbers from the flag parser behind a space.
func (q *probeQuery) parse(cmd *cobra.Command, args []string) error {
	args = slices.Clone(args)
	for i, hidden := 0, 0; i < len(args) && hidden < len(q.at); i++ {
		if f := cmd.Flags().Lookup(strings.TrimPrefix(args[i], "--")); f != nil && f.NoOptDefVal == "" {
			i++ // the flag's value
		} else if _, err := strconv.ParseFloat(args[i], 64); err == nil {
			args[i] = " " + args[i]
			hidden++
		}
	}
	if err := cmd.Flags().Parse(args); err != nil {
		return err
	}
	if cmd.Flags().Changed("help") {
		return pflag.ErrHelp
	}
	args = cmd.Flags().Args()
	if len(args) < len(q.at) {
		return errors.New("give the point as three numbers, such as: kiln probe 12 1.5 -4")
	}
	for i := range q.at {
		if !boundedNumbers(args[i], q.at[i:i+1]) {
			return fmt.Errorf(`%c must be a number of metres within ±10⁹, not "%s"`,
				"XYZ"[i], strings.TrimSpace(args[i]))
		}
	}
	return nil
}

func boundedNumbers(s string, lists ...[]float64) bool {
	const limit = 1e9 // so that no sum of coordinates or colours overflows
	tooLarge := func(n float64) bool { return math.Abs(n) > limit }
	return parseNumbers(s, lists...) && !slices.ContainsFunc(slices.Concat(lists...), tooLarge)
}

func narrowed(c [3]float64) [3]float32 {
	return [3]float32{float32(c[0]), float32(c[1]), float32(c[2])}
}

func (q *probeQuery) addAmbient(s string) error {
	var color [3]float64
	if !boundedNumbers(s, color[:]) || slices.Min(color[:]) < 0 {
		return errors.New("give a colour from 0 to 10⁹, such as 0.1,0.1,0.2")
	}
	q.lights = append(q.lights, func(sh *probe.SH) { sh.AddAmbient(narrowed(color)) })
	return nil
}

func (q *probeQuery) addDirectional(s string) error {
	var way, color mgl64.Vec3
	if !boundedNumbers(s, way[:], color[:]) || way.Len() == 0 || slices.Min(color[:]) < 0 {
		return errors.New("give a direction that is not zero and a colour from 0 to 10⁹, such as 0,-1,0:3,3,3")
	}
	q.lights = append(q.lights, func(sh *probe.SH) { sh.AddDirectional(way.Mul(-1), narrowed(color)) })
	return nil
}

func (q *probeQuery) addPoint(s string) error {
	var place, color mgl64.Vec3
	var reach [1]float64
	if !boundedNumbers(s, place[:], color[:], reach[:]) || slices.Min(color[:]) < 0 || reach[0] <= 0 {
		return errors.New("give a position, a colour from 0 to 10⁹ and a range above 0, such as 2,2,0:5,4,3:10")
	}
	q.lights = append(q.lights, func(sh *probe.SH) { sh.AddPoint(place.Sub(q.at), narrowed(color), reach[0]) })
	return nil
}

func (a *app) probe(ctx context.Context, q *probeQuery) error {
	folder, out, err := a.openBake()
	if err != nil {
		return err
	}
	if folder, err = folder.InScenario(q.scenario); err != nil {
		return project.BadInput(err)
	}
	nearest, err := nearestProbes(ctx, folder, q.at)
	if err != nil {
		return err
	} else if nearest == nil {
		return project.BadInputf("%s holds no probes: give spacing or points under [probes] in kiln.toml, "+
			"and bake again", out)
	}
	found := nearest.probe(q.at)
	for _, add := range q.lights {
		add(&found.Light)
	}
	answer := &probeAnswer{
		Position: q.at, Chunk: nearest.chunk, Placement: nearest.placement, Outside: nearest.outside,
		SH: flattened(found.Light), Occlusion: found.Occlusion,
		Unity: map[string][4]float32{}, Groups: map[string][]float32{},
	}
	for i, vector := range found.Light.Unity() {
		answer.Unity[unityVectors[i]] = vector
	}
	for g, name := range folder.World().Groups {
		if g < len(found.Groups) {
			answer.Groups[name] = flattened(found.Groups[g])
		}
	}
	a.showProbe(answer)
	a.warnIfOutdated(a.compareWithScenes(ctx))
	return nil
}

func flattened(sh probe.SH) []float32 { return slices.Concat(sh[0][:], sh[1][:], sh[2][:]) }

func (c *console) showProbe(p *probeAnswer) {
	c.send("probe", p)
	owner := "chunk " + p.Chunk
	if p.Placement != "" {
		owner = fmt.Sprintf("%q, a copy of %s", p.Placement, p.Chunk)
	}
	if p.Outside < 0.005 {
		c.say("At %s, among the probes of %s.", plain.Position(p.Position), owner)
	} else {
		c.say("At %s, %.2f m outside the probes of %s.", plain.Position(p.Position), p.Outside, owner)
	}
	row := func(name string, values ...float32) {
		line := fmt.Appendf(nil, "%-10s", name)
		for _, v := range values {
			line = fmt.Appendf(line, " %12.5f", v)
		}
		c.say("%s", line)
	}
	c.say("")
	c.say("%-10s %12s %12s %12s", "Term", "Red", "Green", "Blue")
	for k, term := range []string{"1", "y", "z", "x", "xy", "yz", "3z²−1", "xz", "x²−y²"} {
		row(term, p.SH[k], p.SH[9+k], p.SH[18+k])
	}
	c.say("")
	for _, name := range unityVectors {
		vector := p.Unity[name]
		row(name, vector[:]...)
	}
	c.say("")
	row("Occlusion", p.Occlusion[:]...)
}
