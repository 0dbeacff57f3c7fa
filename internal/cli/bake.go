package cli

import (
	"cmp"
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"kiln/internal/build"
	"kiln/internal/project"
	"kiln/internal/project/demo"
	"kiln/tui"
)

func (a *app) bakeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bake [DIR or FILE]",
		Short: "Bring baked/ up to date and exit",
		Long: `Bake the chunks that are stale, and exit. Given one scene file, bake that file alone.

A bake that is stopped loses nothing: the next one goes on from the finished chunks.`,
		Args: onePath,
		RunE: func(cmd *cobra.Command, args []string) error { return a.bake(cmd.Context(), a.project(args)) },
	}
	a.bakeFlags(cmd)
	a.clusterFlags(cmd)
	a.onlyFlag(cmd)
	return cmd
}

func (a *app) watchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "watch [DIR]",
		Short: "Bake again after each change, without the workstation",
		Args:  onePath, ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error { return a.watch(cmd.Context(), a.project(args)) },
	}
	a.watchFlags(cmd)
	return cmd
}

func (a *app) demoCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo [DIR]",
		Short: "Write a sample world and open it",
		Long:  `Write a sample world as ordinary glTF files into DIR, or into kiln-demo, then act as "kiln DIR".`,
		Args:  onePath, ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			o := a.options
			o.Dir = pathOr(args, "kiln-demo")
			if err := demo.Write(o.Dir); err != nil {
				return project.BadInput(err)
			}
			a.say("The demo is in %s.", o.Dir)
			return a.open(cmd.Context(), o)
		},
	}
	a.watchFlags(cmd)
	return cmd
}

// holding runs a job with the project's lock held.
func holding(o build.Options, job func(*build.Workspace) error) error {
	w, err := build.Open(o)
	if err != nil {
		return err
	}
	err = job(w)
	return cmp.Or(err, w.Close())
}

func (a *app) bake(ctx context.Context, o build.Options) error {
	return holding(o, func(w *build.Workspace) error {
		err := w.Bake(ctx, newNarrator(a.console, o, false).tell)
		if err != nil && ctx.Err() != nil {
			return errors.New("interrupted; the next bake goes on from the finished chunks")
		}
		return err
	})
}

func (a *app) watch(ctx context.Context, o build.Options) error {
	defer a.clearStatus()
	return holding(o, func(w *build.Workspace) error {
		a.say("Watching %s. Ctrl-C stops.", w.Dir())
		return w.Watch(ctx, newNarrator(a.console, o, true).tell)
	})
}

// open starts the workstation where there is a terminal for it, and else watches.
func (a *app) open(ctx context.Context, o build.Options) error {
	if a.json || !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return a.watch(ctx, o)
	}
	return holding(o, func(w *build.Workspace) error { return tui.Run(ctx, w, os.Getenv) })
}
