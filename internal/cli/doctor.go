package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"kiln/bake/bvh"
	"kiln/config"
	"kiln/formats/blender"
	"kiln/internal/base/plain"
	"kiln/internal/build/machine"
	"kiln/internal/export/encode"
	"kiln/tui"
)

func (a *app) doctorCommand() *cobra.Command {
	return a.command("doctor", "Show what Kiln can use of this CPU, terminal and optional tools", "", a.doctor)
}

func (a *app) doctor(ctx context.Context) error {
	row := func(topic, format string, args ...any) { a.say("%-9s %s", topic, fmt.Sprintf(format, args...)) }
	optional := func(topic, found string, err error) {
		if err != nil {
			found = "optional, and missing: " + err.Error()
		}
		row(topic, "%s", found)
	}
	row("Kiln", "%s for %s/%s, built with %s", version(), runtime.GOOS, runtime.GOARCH, runtime.Version())
	row("CPU", "%s, with the %s ray kernel", plain.Count(runtime.GOMAXPROCS(0), "thread"), bvh.Kernel())
	if bvh.Kernel() == "portable" {
		row("", "That is several times slower than the kernels for AVX2 and NEON. "+
			"On Apple silicon, use the arm64 build.")
	}
	row("Memory", "%s for a bake, unless --memory says otherwise", plain.Bytes(machine.DefaultMemory()))
	terminal, reasons := describeTerminal(ctx)
	row("Terminal", "%s", terminal)
	for _, reason := range reasons {
		row("", "%s", reason)
	}
	optional("OIDN", "found", machine.CheckDenoiser(config.DenoiseOIDN))
	astcenc, err := encode.FindASTCEncoder()
	optional("astcenc", astcenc, err)
	program, err := blender.Find()
	if err != nil {
		err = errors.New(".blend, FBX and USD files need it; install it, or set KILN_BLENDER to its path")
	}
	optional("Blender", program, err)
	lfs, err := exec.LookPath("git-lfs")
	if err != nil {
		err = errors.New("the rules that kiln init writes keep baked/ in Git LFS; see git-lfs.com")
	}
	optional("Git LFS", lfs, err)
	return nil
}

func describeTerminal(ctx context.Context) (text string, reasons []string) {
	if !isTerminal(os.Stdin) || !isTerminal(os.Stdout) {
		return `none, so "kiln" acts as "kiln watch"`, nil
	}
	colors, pictures, reasons, err := tui.DetectTerminal(ctx)
	if err != nil {
		return err.Error(), nil
	}
	width, height, _ := term.GetSize(int(os.Stdout.Fd())) // a terminal that does not tell shows as 0 x 0
	return fmt.Sprintf("%d x %d, with %s colours and pictures in %s (KILN_PICTURES overrides that)",
		width, height, colors, pictures), reasons
}
