package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/png"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/spf13/cobra"

	"kiln/formats/baked"
	"kiln/internal/base/ledger"
	"kiln/internal/build"
	"kiln/internal/render"
)

// rendering is what the flags of kiln render ask for.
type rendering struct {
	render.Film
	file, baked, chunk string

	mode, camera     string
	position, target *mgl64.Vec3
	degrees          float64
	play             playing

	page      render.PageView
	pageAsked bool
}

func (a *app) renderCommand() *cobra.Command {
	r := &rendering{Film: render.Film{Width: 1280, Height: 720}}
	cmd := &cobra.Command{
		Use:   "render [DIR]",
		Short: "Draw the bake, or one of its pages, as a PNG",
		Long: `Draw the baked world in 3D, or one lightmap page, as a PNG. It warns if the bake is stale.
The view is that of the scenes' first camera, or of the whole world if they have none.`,
		Example: `  kiln render kiln-demo -o town.png
  kiln render --camera Tavern --mode light --exposure 1
  kiln render --position 10,8,40 --target 24,2,20
  kiln render --camera Market --object 21,1,26 --finish glossy --probes
  kiln render --chunk 1_1 --page 0 --outlines --coverage`,
		Args: onePath, ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := r.check(cmd); err != nil {
				return err
			}
			project := build.Options{Dir: pathOr(args, "."), Out: r.baked}
			_, r.baked = folders(project)
			if dir := pathOr(args, "."); !cmd.Flags().Changed("baked") && !isFolder(dir) {
				return badInput(`there is no folder "%s"`, dir)
			}
			if err := r.write(cmd.Context(), cmd.OutOrStdout()); err != nil {
				return err
			}
			a.warnIfOutdated(standingOf(cmd.Context(), project))
			return nil
		},
	}
	r.flags(cmd)
	return cmd
}

func (r *rendering) flags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVarP(&r.file, "output", "o", "render.png", "the PNG `file` to write")
	flags.StringVar(&r.baked, "baked", "", "the `folder` that was baked into (default DIR/baked)")
	flags.Func("size", "the picture's size, `WIDTHxHEIGHT` (default 1280x720)", r.setSize)
	flags.IntVar(&r.Supersample, "supersample", 3, "the `number` of samples along each side of a pixel")
	flags.Float64Var(&r.Exposure, "exposure", 0, "`stops` on top of the automatic exposure")
	flags.BoolVar(&r.Plain, "plain", false, "plain sRGB, with no tone curve")
	flags.StringVar(&r.chunk, "chunk", "", "draw only the chunk with this `ID`")

	choiceFlag(cmd, &r.mode, "mode", "the `mode`", render.Modes())
	flags.StringVar(&r.camera, "camera", "", "the `name` of a camera in the scenes")
	flags.Func("position", "where to look from, `X,Y,Z` in metres", pointInto(&r.position))
	flags.Func("target", "what to look at, `X,Y,Z` in metres", pointInto(&r.target))
	flags.Float64Var(&r.degrees, "fov", 0, "the vertical field of view in `degrees` (default the camera's, or 45)")
	r.play.flags(cmd)

	flags.IntVar(&r.page.Page, "page", 0, "draw the chunk's page with this `number`, from 0")
	flags.StringVar(&r.page.Map, "map", render.ColorMap, "the `name` of the page's map, such as ao, shadowmask:r or group:lamps")
	flags.IntVar(&r.page.Mip, "mip", 0, "the page's mip `level`")
	flags.BoolVar(&r.page.Outlines, "outlines", false, "outline the page's charts")
	flags.BoolVar(&r.page.Coverage, "coverage", false, "tint the page's padding, buried and empty texels")
	flags.Func("texel", "look closely at the page round the texel `X,Y`", func(s string) error { return numbers(s, r.page.Center[:]) })
	flags.Float64Var(&r.page.Zoom, "zoom", 16, "with --texel, the `pixels` across a texel")

	_ = cmd.MarkFlagDirname("baked") // it fails only for a flag that does not exist
}

func (r *rendering) setSize(s string) error {
	width, height, _ := strings.Cut(strings.NewReplacer("×", "x", "X", "x").Replace(s), "x")
	var errWidth, errHeight error
	r.Width, errWidth = strconv.Atoi(strings.TrimSpace(width))
	r.Height, errHeight = strconv.Atoi(strings.TrimSpace(height))
	if errWidth != nil || errHeight != nil {
		return errors.New("give a size such as 1920x1080")
	}
	return nil
}

func pointInto(point **mgl64.Vec3) func(string) error {
	return func(s string) error {
		*point = new(mgl64.Vec3)
		return numbers(s, (*point)[:])
	}
}

func numbers(s string, into []float64) error {
	fields, wrong := strings.Split(s, ","), fmt.Errorf("give %d numbers with commas between them", len(into))
	if len(fields) != len(into) {
		return wrong
	}
	for i, field := range fields {
		n, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
		if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
			return wrong
		}
		into[i] = n
	}
	return nil
}

// check refuses flags that would have no effect together.
func (r *rendering) check(cmd *cobra.Command) error {
	given := func(names ...string) string {
		for _, name := range names {
			if cmd.Flags().Changed(name) {
				return "--" + name
			}
		}
		return ""
	}
	ofPage := given("page", "map", "mip", "outlines", "coverage", "texel", "zoom")
	ofWorld := cmp.Or(given("mode", "camera", "position", "target", "fov"), given(gameFlags...))
	r.pageAsked = ofPage != ""
	switch {
	case r.pageAsked && ofWorld != "":
		return badInput("%s is for a page and %s for a 3D view; give one or the other", ofPage, ofWorld)
	case r.pageAsked && r.chunk == "":
		return badInput("%s needs --chunk, to say whose page to draw", ofPage)
	case given("zoom") != "" && given("texel") == "":
		return badInput("--zoom needs --texel, to say where to look")
	case given("fov") != "" && !(r.degrees > 0 && r.degrees < 180):
		return badInput("--fov must be between 0 and 180 degrees")
	case !strings.EqualFold(filepath.Ext(r.file), ".png"):
		return badInput(`the picture is a PNG, so "%s" must end in .png`, r.file)
	case given("texel") == "":
		r.page.Zoom = 0
	}
	return r.play.check(cmd)
}

func (r *rendering) write(ctx context.Context, out io.Writer) error {
	frame, err := r.draw(ctx, render.NewViewer(r.baked, 0))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err = cmp.Or(err, frame.Damage); err != nil {
		return badInput("%w", err)
	}
	var file bytes.Buffer
	if err := png.Encode(&file, frame.Image); err != nil {
		return err
	}
	if err := ledger.WriteFile("picture", r.file, file.Bytes()); err != nil {
		return badInput("%w", err)
	}
	return listTiers(out, frame.Tiers)
}

func (r *rendering) draw(ctx context.Context, viewer *render.Viewer) (render.Frame, error) {
	view := render.View{Film: r.Film, Mode: render.Mode(r.mode), Only: r.chunk, Game: r.play.game()}
	switch {
	case viewer.Bounds().Empty() && viewer.Bounds(r.chunk).Empty():
		frame, err := viewer.Draw(ctx, view) // to learn of a damaged manifest
		if folder, err := baked.Open(r.baked); err == nil && len(folder.Prefabs()) > 0 {
			return frame, fmt.Errorf("%s holds only prefabs, and none is placed: name one, as in --chunk %s", r.baked, folder.Prefabs()[0].ID)
		}
		return frame, cmp.Or(err, frame.Damage, fmt.Errorf(`%s holds no bake: run "kiln bake" first, or name its folder with --baked`, r.baked))
	case r.chunk != "" && viewer.Bounds(r.chunk).Empty():
		return render.Frame{}, fmt.Errorf(`%s has no chunk "%s": "kiln plan" lists them`, r.baked, r.chunk)
	case r.pageAsked:
		r.page.Film, r.page.Chunk = r.Film, r.chunk
		r.page.Center = [2]float64{r.page.Center[0] + 0.5, r.page.Center[1] + 0.5}
		return viewer.DrawPage(ctx, r.page)
	}
	var err error
	if view.Camera, err = r.aim(viewer); err != nil {
		return render.Frame{}, err
	}
	return viewer.Draw(ctx, view)
}

// aim returns the camera that the flags describe.
func (r *rendering) aim(viewer *render.Viewer) (camera render.Camera, err error) {
	cameras, bounds := viewer.Cameras(), viewer.Bounds()
	if r.chunk != "" {
		bounds = viewer.Bounds(r.chunk)
	}
	switch {
	case r.camera != "":
		if camera, err = cameraNamed(r.camera, cameras); err != nil {
			return camera, err
		}
	case len(cameras) > 0 && r.chunk == "" && r.position == nil && r.target == nil:
		camera = cameras[0]
	}
	camera.FieldOfView = cmp.Or(mgl64.DegToRad(r.degrees), camera.FieldOfView)
	if camera.Eye == camera.Target {
		camera = camera.Framing(bounds, r.Aspect())
	}
	if r.position != nil {
		camera.Eye, camera.Up = *r.position, mgl64.Vec3{}
	}
	if r.target != nil {
		camera.Target, camera.Up = *r.target, mgl64.Vec3{}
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
	return render.Camera{}, fmt.Errorf(`there is no camera "%s"; the scenes have %s`, name, strings.Join(names, ", "))
}
