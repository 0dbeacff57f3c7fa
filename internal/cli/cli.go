// Package cli is Kiln's command line: the commands, their flags, and what they print.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kiln/internal/base/ledger"
	"kiln/internal/build"
	"kiln/internal/cluster"
	"kiln/internal/export"
	"kiln/internal/project"
)

// The exit statuses.
const (
	exitDone     = 0
	exitFailed   = 1 // a gate, or the bake
	exitBadInput = 2
)

// errGates ends a command that has already said which gates fail.
var errGates = errors.New("a gate fails")

// app is one run of the program.
type app struct {
	*console
	options build.Options
	access  cluster.Access
	profile profile
	running bool // whether the command line has been understood
}

// Main runs the command that args name, and returns the exit status.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	// The first signal asks for a clean stop, and a second kills.
	context.AfterFunc(ctx, stop)

	return run(ctx, newConsole(os.Stdout, os.Stderr), args)
}

func run(ctx context.Context, c *console, args []string) int {
	a := &app{console: c, options: build.Options{Dir: ".", Exporter: new(export.Exporter)}}
	root := a.root()
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		err = a.broken
	}
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errGates):
		return exitFailed
	case !a.running:
		a.fail(fmt.Sprintf("%v; see %s --help", err, cmd.CommandPath()))
		return exitBadInput
	case errors.As(err, new(*project.InputError)), errors.As(err, new(*ledger.Refusal)):
		a.fail(err.Error())
		return exitBadInput
	case errors.Is(err, context.Canceled):
		a.fail("interrupted")
	default:
		a.fail(err.Error())
	}
	return exitFailed
}

func (a *app) root() *cobra.Command {
	root := a.command("kiln [DIR]", "Bake light for large game worlds", `Kiln bakes light for large game worlds.

With no command it opens the workstation on DIR, or on this folder: it watches the scenes,
rebakes what changes and shows the result. Not on a terminal, it acts as "kiln watch".`, a.open, a.watchFlags)
	root.Example = `  kiln demo                         see a sample town bake
  kiln bake levels && kiln check levels
  kiln bake --set trace.samples=32 --only 0_0`
	root.Version = version()
	root.Args = cobra.MatchAll(notACommand, a.onePath)
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SuggestionsMinimumDistance = 2
	root.AddCommand(
		a.demoCommand(), a.initCommand(), a.bakeCommand(), a.watchCommand(), a.planCommand(), a.checkCommand(),
		a.reportCommand(), a.renderCommand(), a.viewCommand(), a.probeCommand(), a.exportCommand(), a.cleanCommand(),
		a.workerCommand(), a.serveCommand(), a.schemaCommand(), a.doctorCommand())
	completeFolderFlags(root)
	return root
}

// command returns a command with some groups of flags. It takes a project's path if its usage ends in one, and else
// no arguments.
func (a *app) command(
	use, short, long string, run func(context.Context) error, flags ...func(*pflag.FlagSet),
) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: short, Long: long, Args: a.onePath}
	if strings.HasSuffix(use, "[DIR]") {
		cmd.ValidArgsFunction = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
	} else if !strings.HasSuffix(use, "[DIR or FILE]") {
		cmd.Args, cmd.ValidArgsFunction = noArguments, cobra.NoFileCompletions
	}
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		a.running = true
		return a.profiled(cmd.Context(), run)
	}
	for _, add := range flags {
		add(cmd.Flags())
	}
	return cmd
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
