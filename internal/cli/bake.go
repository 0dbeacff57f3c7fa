package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"kiln/internal/build"
	"kiln/internal/cluster"
	"kiln/internal/project"
	"kiln/internal/project/demo"
	"kiln/tui"
)

func (a *app) bakeCommand() *cobra.Command {
	return a.command("bake [DIR or FILE]", "Bring baked/ up to date and exit",
		`Bake the chunks that are stale, and exit. Given one scene file, bake that file alone.

A bake that is stopped loses nothing: the next one goes on from the finished chunks.`, a.bake, a.bakeFlags, a.onlyFlag)
}

func (a *app) bake(ctx context.Context) error {
	return a.withWorkspace(func(w *build.Workspace) error {
		err := w.Bake(ctx, a.narrator(false).tell)
		if err != nil && ctx.Err() != nil {
			return errors.New("interrupted; the next bake goes on from the finished chunks")
		}
		return err
	})
}

func (a *app) watchCommand() *cobra.Command {
	return a.command("watch [DIR]", "Bake again after each change, without the workstation", "", a.watch, a.watchFlags)
}

func (a *app) watch(ctx context.Context) error {
	defer a.clearStatus()
	return a.withWorkspace(func(w *build.Workspace) error {
		a.say("Watching %s. Ctrl-C stops.", w.Dir())
		return w.Watch(ctx, a.narrator(true).tell)
	})
}

// open starts the workstation where there is a terminal for it, and else watches.
func (a *app) open(ctx context.Context) error {
	if a.json || !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return a.watch(ctx)
	}
	return a.withWorkspace(func(w *build.Workspace) error { return tui.Run(ctx, w, os.Getenv) })
}

func (a *app) demoCommand() *cobra.Command {
	cmd := a.command("demo [DIR]", "Write a sample world and open it",
		`Write a sample world as ordinary glTF files into DIR, or into kiln-demo, then act as "kiln DIR".`,
		a.demo, a.watchFlags)
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		a.options.Dir = "kiln-demo"
		return a.onePath(cmd, args)
	}
	return cmd
}

func (a *app) demo(ctx context.Context) error {
	if err := demo.Write(a.options.Dir); err != nil {
		return project.BadInput(err)
	}
	a.say("The demo is in %s.", a.options.Dir)
	return a.open(ctx)
}

// withWorkspace runs work with the project's lock held, and with the cluster joined if there is one.
func (a *app) withWorkspace(work func(*build.Workspace) error) error {
	o := a.options
	if a.access.URL != "" {
		coordinator, err := cluster.Join(a.access.FromEnvironment())
		if err != nil {
			return err
		}
		defer coordinator.Close()
		o.Cluster = coordinator
	} else if a.access != (cluster.Access{}) {
		return project.BadInputf("credentials and certificates need --cluster URL")
	}
	w, err := build.Open(o)
	if err != nil {
		return err
	}
	err = work(w)
	a.profile.work, a.profile.path = w.Parallelism()
	return cmp.Or(err, w.Close())
}
