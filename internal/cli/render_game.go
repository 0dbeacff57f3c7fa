package cli

import (
	"cmp"
	"fmt"
	"io"
	"strings"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/spf13/cobra"

	"kiln/internal/render"
)

// playing is what the flags of kiln render ask of the game's frame.
type playing struct {
	object                   *mgl64.Vec3
	finish, shading, shadows string
	pixelLights              int
	shadowDistance           float64
	probes                   bool
}

var gameFlags = []string{"object", "finish", "shading", "pixel-lights", "shadows", "shadow-distance", "probes"}

// choiceFlag adds a flag that is one of some words, the first by default.
func choiceFlag[T ~string](cmd *cobra.Command, into *string, name, usage string, choices []T) {
	words := make([]string, len(choices))
	for i, choice := range choices {
		words[i] = string(choice)
	}
	cmd.Flags().StringVar(into, name, words[0], usage+": "+strings.Join(words, ", "))
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(words, cobra.ShellCompDirectiveNoFileComp))
}

func (p *playing) flags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Func("object", "put the test object, a ball 1 m across, with its centre at `X,Y,Z`", pointInto(&p.object))
	choiceFlag(cmd, &p.finish, "finish", "the test object's `finish`", render.Finishes())
	choiceFlag(cmd, &p.shading, "shading", "the shading `model` for real-time lights", render.Shadings())
	choiceFlag(cmd, &p.shadows, "shadows", "the `kind` of shadows that a shadowmask sun has", []string{"baked", "realtime"})
	flags.IntVar(&p.pixelLights, "pixel-lights", render.DefaultPixelLights, "the `number` of lights that an object shades per pixel, beside important ones")
	flags.Float64Var(&p.shadowDistance, "shadow-distance", render.DefaultShadowDistance, "the `metres` that real-time shadows reach")
	flags.BoolVar(&p.probes, "probes", false, "show the light probes and their tetrahedra")
}

func (p *playing) check(cmd *cobra.Command) error {
	switch {
	case cmd.Flags().Changed("finish") && p.object == nil:
		return badInput("--finish needs --object, to say where the test object is")
	case p.shadows != "baked" && p.shadows != "realtime":
		return badInput("--shadows must be baked or realtime, not %q", p.shadows)
	case p.pixelLights < 0:
		return badInput("--pixel-lights must be 0 or more")
	case !(p.shadowDistance >= 1):
		return badInput("--shadow-distance must be 1 metre or more")
	}
	return nil
}

func (p *playing) game() render.Game {
	game := render.Game{
		Shading: render.Shading(p.shading), PixelLights: cmp.Or(p.pixelLights, -1),
		RealtimeShadows: p.shadows == "realtime", ShadowDistance: p.shadowDistance, Probes: p.probes,
	}
	if p.object != nil {
		game.Object = render.TestObject{Finish: cmp.Or(render.Finish(p.finish), render.Finishes()[0]), Position: *p.object}
	}
	return game
}

func listTiers(out io.Writer, lights []render.RankedLight) error {
	for _, l := range lights {
		if _, err := fmt.Fprintf(out, "%-10s  %q\n", l.Tier, l.Name); err != nil {
			return err
		}
	}
	return nil
}
