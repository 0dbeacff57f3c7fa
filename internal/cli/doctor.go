package cli

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"kiln/bake/bvh"
	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/build/machine"
	"kiln/internal/export/encode"
	"kiln/tui"
)

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Show what Kiln can use of this CPU, terminal and optional tools",
		Args:  cobra.NoArgs, ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(cmd *cobra.Command, _ []string) error {
			row := func(topic, finding string) { a.say("%-9s %s", topic, finding) }
			row("Kiln", fmt.Sprintf("%s for %s/%s, built with %s", version(), runtime.GOOS, runtime.GOARCH, runtime.Version()))
			row("CPU", fmt.Sprintf("%s, with the %s ray kernel", plain.Count(runtime.GOMAXPROCS(0), "thread"), bvh.Kernel()))
			if bvh.Kernel() == "portable" {
				row("", "That is several times slower than the kernels for AVX2 and NEON. On Apple silicon, use the arm64 build.")
			}
			row("Memory", plain.Bytes(machine.DefaultMemory())+" for a bake, unless --memory says otherwise")
			row("Terminal", describeTerminal(cmd.Context()))
			row("OIDN", foundOr("found", machine.CheckDenoiser(config.DenoiseOIDN)))
			row("astcenc", foundOr(encode.FindASTCEncoder()))
			lfs, err := exec.LookPath("git-lfs")
			if err != nil {
				lfs = "optional, and missing: the rules that kiln init writes keep baked/ in Git LFS; see git-lfs.com"
			}
			row("Git LFS", lfs)
			return nil
		},
	}
}

func foundOr(found string, err error) string {
	if err != nil {
		return "optional, and missing: " + err.Error()
	}
	return found
}

func describeTerminal(ctx context.Context) string {
	if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return `none, so "kiln" acts as "kiln watch"`
	}
	colors, pictures, err := tui.DetectTerminal(ctx)
	if err != nil {
		return err.Error()
	}
	width, height, _ := term.GetSize(int(os.Stdout.Fd())) // a terminal that does not tell shows as 0 x 0
	return fmt.Sprintf("%d x %d, with %s colours and pictures in %s (KILN_PICTURES overrides that)", width, height, colors, pictures)
}
