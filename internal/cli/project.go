package cli

import (
	"github.com/spf13/cobra"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/project"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init [DIR]",
		Short: "Write a commented kiln.toml, and rules for Git",
		Long:  "Write a commented kiln.toml fitted to the scenes in DIR, with ignore and LFS rules for Git.",
		Args:  onePath, ValidArgsFunction: completeFolders,
		RunE: func(cmd *cobra.Command, args []string) error {
			written, err := project.Init(cmd.Context(), pathOr(args, "."))
			for _, path := range written {
				a.say("Wrote %s", path)
			}
			if err == nil && len(written) == 0 {
				a.say("Nothing to write: the project is already set up.")
			}
			return err
		},
	}
}

func (a *app) cleanCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "clean [DIR]",
		Short: "Empty the cache",
		Long:  "Empty the project's cache, in .kiln. The output in baked/ stays, and stays current.",
		Args:  onePath, ValidArgsFunction: completeFolders,
		RunE: func(_ *cobra.Command, args []string) error {
			freed, err := build.Clean(pathOr(args, "."))
			if err == nil {
				a.say("Emptied the cache, which held %s.", plain.Bytes(freed))
			}
			return err
		},
	}
}

func (a *app) schemaCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "schema",
		Short:   "Print a JSON Schema of kiln.toml, for editors",
		Example: "  kiln schema > kiln.schema.json",
		Args:    cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error {
			a.write(string(config.Schema()))
			return nil
		},
	}
}
