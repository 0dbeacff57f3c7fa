package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"path/filepath"
	"time"

	"github.com/go-gl/mathgl/mgl64"
	"github.com/spf13/cobra"

	"kiln/formats/baked"
	"kiln/internal/build"
	"kiln/internal/export/three"
	"kiln/internal/project"
)

func (a *app) viewCommand() *cobra.Command {
	var library, scenario string
	var port uint16
	cmd := a.command("view [DIR]", "Fly through the bake in a browser",
		`Serve a fly-through of the bake, to this machine alone. Beside the workstation or "kiln watch", it
shows live light, and its camera is their focus.

three.js comes from --three or the project's node_modules. With neither, the browser fetches it.`,
		func(ctx context.Context) error { return a.view(ctx, library, scenario, port) }, a.outputFlags, a.bakedFlag)
	flags := cmd.Flags()
	flags.Lookup("baked").Usage = "the `folder` that was baked into, or a gltf export (default DIR/baked)"
	flags.StringVar(&library, "three", "", "the `folder` of three.js (default node_modules/three, in DIR or above)")
	flags.StringVar(&scenario, "scenario", "", "the `name` of the scenario to start with (default the first)")
	flags.Uint16Var(&port, "port", 0, "the `port` on 127.0.0.1 (default a free one)")
	return cmd
}

func (a *app) view(ctx context.Context, library, scenario string, port uint16) error {
	dir, err := filepath.Abs(a.options.Dir)
	if err != nil || !isFolder(dir) {
		return project.BadInputf(`there is no folder "%s"`, a.options.Dir)
	}
	site := three.Site{Title: filepath.Base(dir)}
	watched := false
	if a.options.Out == "" {
		site.Live = func() string { return build.LiveDir(dir) }
		site.Focus = func(at mgl64.Vec3) error { return build.SendFocus(dir, at) }
		watched = site.Live() != ""
	}
	// A watch has light to show before its first bake is done.
	var folder *baked.Folder
	if folder, site.Baked, err = a.openBake(); err == nil {
		_, err = folder.InScenario(scenario)
	}
	if err != nil && !watched {
		return project.BadInput(err)
	}
	if found := cmp.Or(library, three.FindLibrary(a.options.Dir)); found != "" {
		switch err := three.CheckLibrary(found); {
		case err == nil:
			site.Library = found
		case library != "":
			return project.BadInput(err)
		default:
			a.warn(err.Error())
		}
	}
	if a.options.Out == "" && !watched {
		a.warnIfOutdated(a.compareWithScenes(ctx))
	}
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return project.BadInputf("%w; give another --port", err)
	}
	address := fmt.Sprintf("http://%s/", listener.Addr())
	if scenario != "" {
		address += "?scenario=" + url.QueryEscape(scenario)
	}
	if site.Library == "" {
		a.say("The browser will fetch three.js 0.%d from jsDelivr. To stay off the network, give --three.",
			three.Release)
	}
	a.send("serving", fields{"url": address})
	a.say("Open %s to fly through %s. Ctrl-C stops.", address, site.Baked)
	server := &http.Server{Handler: site.Handler(), ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // nothing is being written
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
