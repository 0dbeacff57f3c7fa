// Package cli is Kiln's command line: the commands, their flags, and what they print.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"

	"kiln/internal/base/ledger"
	"kiln/internal/build"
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
	profile string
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
	a := &app{console: c, options: build.Options{Exporter: new(export.Exporter)}}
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
	root := &cobra.Command{
		Use:   "kiln [DIR]",
		Short: "Bake light for large game worlds",
		Long: `Kiln bakes light for large game worlds.

With no command it opens the workstation on DIR, or on this folder: it watches the scenes,
rebakes what changes and shows the result. Not on a terminal, it acts as "kiln watch".`,
		Example: `  kiln demo                         see a sample town bake
  kiln bake levels && kiln check levels
  kiln bake --set trace.samples=32 --only 0_0`,
		Version: version(),
		Args:    rootArgs,
		RunE:    func(cmd *cobra.Command, args []string) error { return a.open(cmd.Context(), a.project(args)) },

		SilenceErrors: true, SilenceUsage: true, SuggestionsMinimumDistance: 2,
	}
	a.watchFlags(root)
	root.AddCommand(a.demoCommand(), a.initCommand(), a.bakeCommand(), a.watchCommand(),
		a.planCommand(), a.checkCommand(), a.reportCommand(), a.renderCommand(), a.viewCommand(), a.probeCommand(), a.exportCommand(), a.cleanCommand(),
		a.workerCommand(), a.serveCommand(), a.schemaCommand(), a.doctorCommand())
	a.wrap(root)
	return root
}

// wrap makes a command and those below it note that they run, and honour --profile.
func (a *app) wrap(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			a.running = true
			return profiled(a.profile, func() error { return run(cmd, args) })
		}
	}
	for _, below := range cmd.Commands() {
		a.wrap(below)
	}
}

// rootArgs keeps a mistyped command from being taken for a folder.
func rootArgs(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	_, err := os.Stat(args[0])
	if !errors.Is(err, os.ErrNotExist) || misplacedInterval(cmd, args) != nil {
		return onePath(cmd, args)
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 && args[0] != "" {
		return fmt.Errorf(`there is no command or folder "%s" (did you mean "kiln %s"?)`, args[0], near[0])
	}
	return fmt.Errorf(`there is no command or folder "%s"`, args[0])
}

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func badInput(format string, args ...any) error {
	return project.BadInput(fmt.Errorf(format, args...))
}
