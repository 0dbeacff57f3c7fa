package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"time"

	"github.com/spf13/cobra"

	"kiln/formats/baked"
	"kiln/internal/build"
	"kiln/internal/export/three"
)

func (a *app) viewCommand() *cobra.Command {
	var site three.Site
	var port uint16
	cmd := &cobra.Command{
		Use:   "view [DIR]",
		Short: "Fly through the bake in a browser",
		Long: `Serve a fly-through of the bake, to this machine alone. It only reads the baked files, so run it
beside the workstation or "kiln watch": a chunk is reloaded when it rebakes.

three.js comes from --three or the project's node_modules. With neither, the browser fetches it.`,
		Args: onePath, ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			project := build.Options{Dir: pathOr(args, "."), Out: site.Baked}
			if err := a.prepareSite(&site, project.Dir); err != nil {
				return badInput("%w", err)
			}
			if project.Out == "" {
				a.warnIfOutdated(standingOf(cmd.Context(), project))
			}
			return a.serveSite(cmd.Context(), site, port)
		},
	}
	a.outputFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&site.Baked, "baked", "", "the `folder` that was baked into, or a gltf export (default DIR/baked)")
	flags.StringVar(&site.Library, "three", "", "the `folder` of three.js (default node_modules/three, in DIR or above)")
	flags.Uint16Var(&port, "port", 0, "the `port` on 127.0.0.1 (default a free one)")
	_ = errors.Join(cmd.MarkFlagDirname("baked"), cmd.MarkFlagDirname("three")) // they fail only for a flag that does not exist
	return cmd
}

func (a *app) prepareSite(site *three.Site, project string) error {
	if !isFolder(project) {
		return fmt.Errorf(`there is no folder "%s"`, project)
	}
	_, site.Baked = folders(build.Options{Dir: project, Out: site.Baked})
	if _, err := baked.Open(site.Baked); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf(`%s holds no bake: run "kiln bake" first, or name its folder with --baked`, site.Baked)
	} else if err != nil {
		return err
	}
	whole, err := filepath.Abs(project)
	if err != nil {
		return err
	}
	site.Title = filepath.Base(whole)
	if site.Library != "" {
		return three.CheckLibrary(site.Library)
	}
	if found := three.FindLibrary(project); found == "" {
		return nil
	} else if err := three.CheckLibrary(found); err != nil {
		a.warn(err.Error())
	} else {
		site.Library = found
	}
	return nil
}

func (a *app) serveSite(ctx context.Context, site three.Site, port uint16) error {
	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", port))
	if err != nil {
		return badInput("%w; give another --port", err)
	}
	var printing sync.Mutex
	site.Warn = func(message string) {
		printing.Lock()
		defer printing.Unlock()
		a.warn(message)
	}
	address := fmt.Sprintf("http://%s/", listener.Addr())
	if site.Library == "" {
		a.say("The browser will fetch three.js 0.%d from jsDelivr. To stay off the network, give --three.", three.Release)
	}
	a.sendOwn("serving", map[string]string{"url": address})
	a.say("Open %s to fly through %s. Ctrl-C stops.", address, site.Baked)

	server := &http.Server{Handler: site.Handler(), ReadHeaderTimeout: 10 * time.Second}
	context.AfterFunc(ctx, func() { _ = server.Close() }) // nothing is being written
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
