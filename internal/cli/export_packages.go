package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"kiln/engines/blender"
	"kiln/engines/unity"
	"kiln/internal/base/ledger"
	"kiln/internal/export/three"
)

// These commands write the packages that run inside other programs.

func (a *app) blenderAddonCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "blender-addon",
		Short: "Write the add-on for Blender",
		Long:  "Write the add-on for Blender 3.4 and later, as a zip to install from Edit > Preferences > Add-ons.",
		Args:  noArguments,
		RunE: func(*cobra.Command, []string) error {
			if !strings.EqualFold(filepath.Ext(out), ".zip") {
				return badInput("--out must name a .zip file, not %q", out)
			}
			archive, err := blender.Addon()
			if err == nil {
				err = ledger.WriteFile("package", out, archive)
			}
			if err == nil {
				a.say("Wrote %s. Install it from Blender's Edit > Preferences > Add-ons, and tick Kiln.", out)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "kiln-blender.zip", "the zip `file` to write")
	return cmd
}

func (a *app) threePackageCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "three-package",
		Short: "Write the package for three.js",
		Long:  "Write the package for three.js, as TypeScript and as JavaScript modules that need no build.",
		Args:  noArguments,
		RunE: func(*cobra.Command, []string) error {
			if out == "" {
				return badInput("--out needs a folder")
			}
			if err := three.WritePackage(out); err != nil {
				return badInput("%w", err)
			}
			a.say("Wrote %s. Give that folder to npm install, or import its dist/index.js.", out)
			return nil
		},
	}
	cmd.Flags().StringVar(&out, "out", "kiln-three", "the `folder` to write")
	_ = cmd.MarkFlagDirname("out") // it fails only for a flag that does not exist
	return cmd
}

func (a *app) unityPackageCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "unity-package",
		Short: "Write the package for Unity",
		Long:  "Write the package for Unity 2022.3 and later, as a tarball to add in Window > Package Manager.",
		Args:  noArguments,
		RunE: func(*cobra.Command, []string) error {
			if filepath.Ext(out) != ".tgz" {
				return badInput("--out must name a .tgz file, not %q", out)
			}
			archive, err := unity.Package()
			if err == nil {
				err = ledger.WriteFile("package", out, archive)
			}
			if err == nil {
				a.say("Wrote %s. In Unity's Package Manager, choose Add package from tarball.", out)
			}
			return err
		},
	}
	cmd.Flags().StringVar(&out, "out", "kiln-unity.tgz", "the tarball `file` to write")
	return cmd
}
