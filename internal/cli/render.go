package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kiln/internal/base/ledger"
	"kiln/internal/project"
	"kiln/internal/render"
)

// renderFlags are what the flags of kiln render ask for.
type renderFlags struct {
	*pflag.FlagSet
	file             string
	scenario, fadeTo string

	view             render.View
	camera, shadows  string
	position, target mgl64.Vec3
	degrees          float64

	page render.PageView
}

// The flags that are only for a page, and only for a 3D view.
var (
	pageFlags = []string{"page", "map", "mip", "outlines", "coverage", "texel", "zoom"}
	viewFlags = []string{
		"mode", "camera", "position", "target", "fov", "fade-to", "fade",
		"object", "finish", "shading", "pixel-lights", "shadows", "shadow-distance", "probes",
	}
)

func (a *app) renderCommand() *cobra.Command {
	r := &renderFlags{view: render.View{Film: render.Film{Width: 1280, Height: 720}}}
	cmd := a.command("render [DIR]", "Draw the bake, or one of its pages, as a PNG",
		`Draw the baked world in 3D, or one lightmap page, as a PNG. It warns if the bake is stale.
The view is that of the scenes' first camera, or of the whole world if they have none.`,
		func(ctx context.Context) error { return a.render(ctx, r) }, a.bakedFlag)
	cmd.Flags().Lookup("baked").Usage = "the `folder` that was baked into, or an export (default DIR/baked)"
	cmd.Example = `  kiln render kiln-demo -o town.png
  kiln render --camera Tavern --mode light --exposure 1
  kiln render --position 10,8,40 --target 24,2,20
  kiln render --camera Market --object 21,1,26 --finish glossy --probes
  kiln render --scenario evening --fade-to night --fade 0.9
  kiln render --chunk 1_1 --page 0 --outlines --coverage`
	r.FlagSet = cmd.Flags()
	view, game, page := &r.view, &r.view.Game, &r.page

	r.StringVarP(&r.file, "output", "o", "render.png", "the PNG `file` to write")
	r.Func("size", "the picture's size, `WIDTHxHEIGHT` (default 1280x720)", r.setSize)
	r.IntVar(&view.Supersample, "supersample", 3, "the `number` of samples along each side of a pixel")
	r.Float64Var(&view.Exposure, "exposure", 0, "`stops` on top of the automatic exposure")
	r.BoolVar(&view.Plain, "plain", false, "plain sRGB, with no tone curve")
	r.StringVar(&view.Only, "chunk", "", "draw only the chunk with this `ID`")
	r.StringVar(&r.scenario, "scenario", "", "the `name` of the scenario to draw (default the first)")
	r.StringVar(&r.fadeTo, "fade-to", "", "the `name` of a second scenario, to blend with")
	r.Float64Var(&view.Fade.Share, "fade", 0.5, "with --fade-to, that one's `share` of the light, from 0 to 1")

	choiceFlag(cmd, (*string)(&view.Mode), "mode", "the `mode`", render.Modes())
	r.StringVar(&r.camera, "camera", "", "the `name` of a camera in the scenes")
	r.numbersVar(r.position[:], "position", "where to look from, `X,Y,Z` in metres")
	r.numbersVar(r.target[:], "target", "what to look at, `X,Y,Z` in metres")
	r.Float64Var(&r.degrees, "fov", 0, "the vertical field of view in `degrees` (default the camera's, or 45)")

	r.numbersVar(game.Object.Position[:], "object",
		"put the test object, a ball 1 m across, with its centre at `X,Y,Z`")
	choiceFlag(cmd, (*string)(&game.Object.Finish), "finish", "the test object's `finish`", render.Finishes())
	choiceFlag(cmd, (*string)(&game.Shading), "shading", "the shading `model` for real-time lights", render.Shadings())
	choiceFlag(cmd, &r.shadows, "shadows", "the `kind` of shadows that a shadowmask sun has", shadowKinds)
	r.IntVar(&game.PixelLights, "pixel-lights", render.DefaultPixelLights,
		"the `number` of lights that an object shades per pixel, beside important ones")
	r.Float64Var(&game.ShadowDistance, "shadow-distance", render.DefaultShadowDistance,
		"the `metres` that real-time shadows reach")
	r.BoolVar(&game.Probes, "probes", false, "show the light probes and their tetrahedra")

	r.IntVar(&page.Page, "page", 0, "draw the chunk's page with this `number`, from 0")
	r.StringVar(&page.Map, "map", render.ColorMap,
		"the `name` of the page's map, such as ao, shadowmask:r or group:lamps")
	r.IntVar(&page.Mip, "mip", 0, "the page's mip `level`")
	r.BoolVar(&page.Outlines, "outlines", false, "outline the page's charts")
	r.BoolVar(&page.Coverage, "coverage", false, "tint the page's padding, buried and empty texels")
	r.numbersVar(page.Center[:], "texel", "look closely at the page round the texel `X,Y`")
	r.Float64Var(&page.Zoom, "zoom", 16, "with --texel, the `pixels` across a texel")
	return cmd
}

var shadowKinds = []string{"baked", "realtime"}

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

func (r *renderFlags) numbersVar(into []float64, name, usage string) {
	r.Func(name, usage, func(s string) error {
		if !parseNumbers(s, into) {
			return fmt.Errorf("give %d numbers with commas between them", len(into))
		}
		return nil
	})
}

func (r *renderFlags) setSize(s string) error {
	width, height, _ := strings.Cut(strings.NewReplacer("×", "x", "X", "x").Replace(s), "x")
	var errWidth, errHeight error
	r.view.Width, errWidth = strconv.Atoi(strings.TrimSpace(width))
	r.view.Height, errHeight = strconv.Atoi(strings.TrimSpace(height))
	if errWidth != nil || errHeight != nil {
		return errors.New("give a size such as 1920x1080")
	}
	return nil
}

// given returns the first of some flags that was given, or nothing.
func (r *renderFlags) given(names []string) string {
	if at := slices.IndexFunc(names, r.Changed); at >= 0 {
		return "--" + names[at]
	}
	return ""
}

// check refuses values that are out of range, and flags that would have no effect together.
func (r *renderFlags) check() error {
	ofPage, ofView := r.given(pageFlags), r.given(viewFlags)
	switch {
	case ofPage != "" && ofView != "":
		return project.BadInputf("%s is for a page and %s for a 3D view; give one or the other", ofPage, ofView)
	case ofPage != "" && r.view.Only == "":
		return project.BadInputf("%s needs --chunk, to say whose page to draw", ofPage)
	case r.Changed("zoom") && !r.Changed("texel"):
		return project.BadInputf("--zoom needs --texel, to say where to look")
	case r.Changed("fade") && !r.Changed("fade-to"):
		return project.BadInputf("--fade needs --fade-to, to say which scenario to blend with")
	case r.Changed("fov") && !(r.degrees > 0 && r.degrees < 180):
		return project.BadInputf("--fov must be between 0 and 180 degrees")
	case !strings.EqualFold(filepath.Ext(r.file), ".png"):
		return project.BadInputf(`the picture is a PNG, so "%s" must end in .png`, r.file)
	case r.Changed("finish") && !r.Changed("object"):
		return project.BadInputf("--finish needs --object, to say where the test object is")
	case !slices.Contains(shadowKinds, r.shadows):
		return project.BadInputf("--shadows must be baked or realtime, not %q", r.shadows)
	case r.view.Game.PixelLights < 0:
		return project.BadInputf("--pixel-lights must be 0 or more")
	case !(r.view.Game.ShadowDistance >= 1):
		return project.BadInputf("--shadow-distance must be 1 metre or more")
	}
	return nil
}

func (a *app) render(ctx context.Context, r *renderFlags) error {
	folder, out, err := a.openBake()
	if err := cmp.Or(r.check(), err); err != nil {
		return err
	}
	for _, name := range []string{r.scenario, r.fadeTo} {
		if _, err := folder.InScenario(name); err != nil {
			return project.BadInput(err)
		}
	}
	var frame render.Frame
	first := render.NewViewer(out, 0)
	viewer := first.Scenario(r.scenario)
	if r.Changed("fade-to") {
		r.view.Fade.To = first.Scenario(r.fadeTo)
	}
	chunk := r.view.Only
	empty := viewer.Bounds().Empty() && viewer.Bounds(chunk).Empty()
	switch {
	case empty && len(folder.Prefabs()) > 0:
		prefab := folder.Prefabs()[0].ID
		err = fmt.Errorf("%s holds only prefabs, and none is placed: name one, as in --chunk %s", out, prefab)
	case empty:
		err = errNoBake(out)
	case chunk != "" && viewer.Bounds(chunk).Empty():
		err = fmt.Errorf(`%s has no chunk "%s": "kiln plan" lists them`, out, chunk)
	case r.given(pageFlags) != "":
		frame, err = r.drawPage(ctx, viewer)
	default:
		frame, err = r.drawView(ctx, viewer)
	}
	if err := cmp.Or(ctx.Err(), project.BadInput(cmp.Or(err, frame.Damage))); err != nil {
		return err
	}
	var file bytes.Buffer
	if err := png.Encode(&file, frame.Image); err != nil {
		return err
	}
	if err := ledger.WriteFile("picture", r.file, file.Bytes()); err != nil {
		return project.BadInput(err)
	}
	for _, l := range frame.Tiers {
		a.say("%-10s  %q", l.Tier, l.Name)
	}
	a.warnIfOutdated(a.compareWithScenes(ctx))
	return nil
}

func (r *renderFlags) drawPage(ctx context.Context, viewer *render.Viewer) (render.Frame, error) {
	page := r.page
	page.Film, page.Chunk = r.view.Film, r.view.Only
	page.Center = [2]float64{page.Center[0] + 0.5, page.Center[1] + 0.5}
	if !r.Changed("texel") {
		page.Zoom = 0
	}
	return viewer.DrawPage(ctx, page)
}

func (r *renderFlags) drawView(ctx context.Context, viewer *render.Viewer) (frame render.Frame, err error) {
	game := &r.view.Game
	game.PixelLights = cmp.Or(game.PixelLights, -1)
	game.RealtimeShadows = r.shadows == "realtime"
	game.Object.Finish = cmp.Or(game.Object.Finish, render.Finishes()[0])
	if !r.Changed("object") {
		game.Object.Finish = ""
	}
	if r.view.Camera, err = r.aim(viewer); err != nil {
		return frame, err
	}
	return viewer.Draw(ctx, r.view)
}

// aim returns the camera that the flags describe.
func (r *renderFlags) aim(viewer *render.Viewer) (camera render.Camera, err error) {
	cameras, bounds := viewer.Cameras(), viewer.Bounds()
	if r.view.Only != "" {
		bounds = viewer.Bounds(r.view.Only)
	}
	switch {
	case r.camera != "":
		if camera, err = cameraNamed(r.camera, cameras); err != nil {
			return camera, err
		}
	case len(cameras) > 0 && r.view.Only == "" && !r.Changed("position") && !r.Changed("target"):
		camera = cameras[0]
	}
	camera.FieldOfView = cmp.Or(mgl64.DegToRad(r.degrees), camera.FieldOfView)
	if camera.Eye == camera.Target {
		camera = camera.Framing(bounds, r.view.Aspect())
	}
	if r.Changed("position") {
		camera.Eye, camera.Up = r.position, mgl64.Vec3{}
	}
	if r.Changed("target") {
		camera.Target, camera.Up = r.target, mgl64.Vec3{}
	}
	if camera.Eye == camera.Target {
		return camera, errors.New("the camera's position and its target are the same point; move one")
	}
	return camera, nil
}

func cameraNamed(name string, cameras []render.Camera) (render.Camera, error) {
	var names []string
	for _, c := range cameras {
		if c.Name == name {
			return c, nil
		}
		names = append(names, strconv.Quote(c.Name))
	}
	if len(names) == 0 {
		return render.Camera{}, errors.New("the scenes have no cameras: give --position and --target")
	}
	return render.Camera{}, fmt.Errorf(`there is no camera "%s"; the scenes have %s`,
		name, strings.Join(names, ", "))
}
