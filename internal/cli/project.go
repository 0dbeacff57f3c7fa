package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"kiln/config"
	"kiln/formats/baked"
	"kiln/internal/base/ledger"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/project"
	"kiln/internal/report"
)

func (a *app) initCommand() *cobra.Command {
	return a.command("init [DIR]", "Write a commented kiln.toml, and rules for Git",
		"Write a commented kiln.toml fitted to the scenes in DIR, with ignore and LFS rules for Git.", a.init)
}

func (a *app) init(ctx context.Context) error {
	written, err := project.Init(ctx, a.options.Dir)
	for _, path := range written {
		a.say("Wrote %s", path)
	}
	if err == nil && len(written) == 0 {
		a.say("Nothing to write: the project is already set up.")
	}
	return err
}

func (a *app) cleanCommand() *cobra.Command {
	return a.command("clean [DIR]", "Empty the cache",
		"Empty the project's cache, in .kiln. The output in baked/ stays, and stays current.", a.clean)
}

func (a *app) clean(context.Context) error {
	freed, err := build.Clean(a.options.Dir)
	if err == nil {
		a.say("Emptied the cache, which held %s.", plain.Bytes(freed))
	}
	return err
}

func (a *app) schemaCommand() *cobra.Command {
	cmd := a.command("schema", "Print a JSON Schema of kiln.toml, for editors", "", func(context.Context) error {
		a.write(string(config.Schema()))
		return nil
	})
	cmd.Example = "  kiln schema > kiln.schema.json"
	return cmd
}

// folders returns the project's folder and its output folder, as the user would write them.
func (a *app) folders() (dir, out string) {
	dir = a.options.Dir
	if !isFolder(dir) {
		dir = filepath.Dir(dir)
	}
	return dir, cmp.Or(a.options.Out, filepath.Join(dir, "baked"))
}

// openBake opens the output folder, for a command that only reads it.
func (a *app) openBake() (folder *baked.Folder, out string, err error) {
	if a.options.Out == "" && !isFolder(a.options.Dir) {
		return nil, "", project.BadInputf(`there is no folder "%s"`, a.options.Dir)
	}
	_, out = a.folders()
	folder, err = baked.Open(out)
	if errors.Is(err, fs.ErrNotExist) {
		err = errNoBake(out)
	}
	return folder, out, project.BadInput(err)
}

func errNoBake(out string) error {
	return fmt.Errorf(`%s holds no bake: run "kiln bake" first, or name its folder with --baked`, out)
}

// compareWithScenes compares such a bake with its scenes. It returns nil where the project has none to compare with.
func (a *app) compareWithScenes(ctx context.Context) *build.Forecast {
	dir, out := a.folders()
	inProject := func(s ledger.Source) bool {
		_, err := os.Stat(filepath.Join(dir, s.File))
		return err == nil
	}
	// A bake that is named by its folder may be looked at from anywhere. An export has no record of its inputs.
	if a.options.Out != "" && (baked.IsExport(out) || !slices.ContainsFunc(baked.Sources(out), inProject)) {
		return nil
	}
	f, err := build.Plan(ctx, a.options, false)
	switch {
	case err != nil && ctx.Err() == nil:
		return &build.Forecast{BakeStatus: build.BakeStatus{Fault: err.Error()}}
	case err != nil || f.Files == 0:
		return nil
	}
	return f
}

// warnIfOutdated tells of a bake that is not known to be current, and returns the verdict, or nil if there is none.
func (c *console) warnIfOutdated(f *build.Forecast) *report.Verdict {
	if f == nil {
		return nil
	}
	v := report.Review(f.BakeStatus)
	var stale []string
	for _, failure := range v.Failures {
		if failure.Outdated() && failure.Chunk != "" {
			stale = append(stale, failure.Chunk)
		}
	}
	if f.BakeStatus.Fault != "" {
		c.warn("the bake may be stale, since the scenes cannot be read: " + f.BakeStatus.Fault)
	} else if len(stale) > 0 {
		c.warn("the bake is older than the scenes or settings in " + plain.List(stale, maxNamed) +
			"; kiln bake brings it up to date")
	}
	return v
}
