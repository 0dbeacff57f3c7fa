package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"kiln/config"
	"kiln/internal/build"
)

const maxThreads = 4096

// projectFlags are those that say which bake is meant.
func (a *app) projectFlags(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&a.options.Out, "out", "", "the output `folder` (default DIR/baked)")
	flags.StringArrayVar(&a.options.Sets, "set", nil, "override a setting, as `table.key=value`; may be repeated")
	_ = cmd.MarkFlagDirname("out") // fails only for a flag that does not exist
	a.outputFlags(cmd)
}

// outputFlags say what is written beside a command's own work.
func (a *app) outputFlags(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&a.json, "json", false, "print events as JSON, one a line")
	cmd.Flags().StringVar(&a.profile, "profile", "", "write CPU and heap profiles into `folder`")
	_ = cmd.MarkFlagDirname("profile")
}

// bakeFlags add what a bake may use of the machine.
func (a *app) bakeFlags(cmd *cobra.Command) {
	a.projectFlags(cmd)
	a.machineFlags(cmd)
}

func (a *app) machineFlags(cmd *cobra.Command) {
	cmd.Flags().Func("threads", "the `number` of threads (default every core)", func(s string) (err error) {
		a.options.Threads, err = strconv.Atoi(s)
		if err != nil || a.options.Threads < 0 || a.options.Threads > maxThreads {
			return fmt.Errorf("give a whole number up to %d, or 0 for every core", maxThreads)
		}
		return nil
	})
	cmd.Flags().Func("memory", "the memory budget, a `size` such as 4GiB (default from the machine)", func(s string) (err error) {
		a.options.Memory, err = config.ParseSize(s)
		return err
	})
}

func (a *app) onlyFlag(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&a.options.Only, "only", nil, "only this `chunk`, or those in a region X0,Z0:X1,Z1 in metres; may be repeated")
}

func (a *app) watchFlags(cmd *cobra.Command) {
	a.bakeFlags(cmd)
	a.clusterFlags(cmd)
	cmd.Flags().Func("poll", "look for changes at this `interval`, as network shares need", func(s string) (err error) {
		a.options.Poll, err = time.ParseDuration(s)
		if err != nil || a.options.Poll <= 0 {
			return errors.New("give an interval such as 500ms or 5s")
		}
		return nil
	})
	cmd.Flags().Lookup("poll").NoOptDefVal = "2s"
}

// noArguments does not quote what it refuses, which may be a URL with a secret in it.
func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return errors.New(cmd.CommandPath() + " takes only flags")
	}
	return nil
}

// onePath accepts a folder or a file, or nothing.
func onePath(cmd *cobra.Command, args []string) error {
	if err := misplacedInterval(cmd, args); err != nil {
		return err
	}
	if len(args) > 1 {
		return fmt.Errorf(`%s takes one path, and "%s" is a second`, cmd.CommandPath(), args[1])
	}
	return nil
}

// misplacedInterval catches "--poll 5s", in which the interval would be taken for a folder.
func misplacedInterval(cmd *cobra.Command, args []string) error {
	for _, arg := range args {
		if _, err := time.ParseDuration(arg); err == nil && cmd.Flags().Changed("poll") && !isFolder(arg) {
			return fmt.Errorf("write the interval as --poll=%s", arg)
		}
	}
	return nil
}

func completeFolders(*cobra.Command, []string, string) ([]cobra.Completion, cobra.ShellCompDirective) {
	return nil, cobra.ShellCompDirectiveFilterDirs
}

// project returns the options for the path in args, or for this folder.
func (a *app) project(args []string) build.Options {
	o := a.options
	o.Dir = pathOr(args, ".")
	return o
}

func pathOr(args []string, fallback string) string {
	if len(args) == 0 {
		return fallback
	}
	return args[0]
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// folders returns a project's folder and its output folder, without opening it.
func folders(o build.Options) (dir, out string) {
	dir = o.Dir
	if !isFolder(dir) {
		dir = filepath.Dir(dir)
	}
	return dir, cmp.Or(o.Out, filepath.Join(dir, "baked"))
}
