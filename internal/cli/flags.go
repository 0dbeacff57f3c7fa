package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"kiln/config"
	"kiln/internal/base/plain"
	"kiln/internal/build"
	"kiln/internal/build/machine"
)

// outputFlags say what is written beside a command's own work.
func (a *app) outputFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&a.json, "json", false, "print events as JSON, one a line")
	flags.StringVar(&a.profile.dir, "profile", "", "write CPU and heap profiles, and the critical path, into `folder`")
}

// machineFlags say how much of the machine may be used.
func (a *app) machineFlags(flags *pflag.FlagSet) {
	flags.Func("threads", "the `number` of threads (default every core)", func(s string) (err error) {
		a.options.Threads, err = strconv.Atoi(s)
		if err != nil || a.options.Threads < 0 || a.options.Threads > machine.MaxThreads {
			return fmt.Errorf("give a whole number up to %d, or 0 for every core", machine.MaxThreads)
		}
		return nil
	})
	sizeFlag(flags, &a.options.Memory, "memory", "the memory budget, a `size` such as 4GiB (default from the machine)")
}

// projectFlags say which bake is meant, and add the two groups above.
func (a *app) projectFlags(flags *pflag.FlagSet) {
	flags.StringVar(&a.options.Out, "out", "", "the output `folder` (default DIR/baked)")
	flags.StringArrayVar(&a.options.Sets, "set", nil, "override a setting, as `table.key=value`; may be repeated")
	a.outputFlags(flags)
	a.machineFlags(flags)
}

// bakedFlag says which bake is meant, to a command that only reads it.
func (a *app) bakedFlag(flags *pflag.FlagSet) {
	flags.StringVar(&a.options.Out, "baked", "", "the `folder` that was baked into (default DIR/baked)")
}

func (a *app) onlyFlag(flags *pflag.FlagSet) {
	flags.StringArrayVar(&a.options.Only, "only", nil,
		"only this `chunk`, or those in a region X0,Z0:X1,Z1 in metres; may be repeated")
}

// accessFlags say where the server is and how to be let in. No secret is a flag's own value, since
// other users of a machine can read its command lines.
func (a *app) accessFlags(flags *pflag.FlagSet) {
	to := &a.access
	flags.StringVar(&to.URL, "cluster", "", "the `URL` of the NATS server that the team's machines share")
	flags.StringVar(&to.Creds, "creds", "", "a NATS credentials `file` (default $NATS_CREDS)")
	flags.StringVar(&to.NKey, "nkey", "", "a `file` with an NKey seed (default $NATS_NKEY)")
	flags.StringVar(&to.CA, "tlsca", "", "a `file` with the authority of the server's certificate (default $NATS_CA)")
	flags.StringVar(&to.Cert, "tlscert", "", "a `file` with this machine's certificate (default $NATS_CERT)")
	flags.StringVar(&to.Key, "tlskey", "", "a `file` with that certificate's key (default $NATS_KEY)")
}

// bakeFlags are those of every command that bakes.
func (a *app) bakeFlags(flags *pflag.FlagSet) {
	a.projectFlags(flags)
	a.accessFlags(flags)
	flags.BoolVar(&a.options.RemoteOnly, "remote-only", false, "leave all tracing but live light to the cluster")
}

func (a *app) watchFlags(flags *pflag.FlagSet) {
	a.bakeFlags(flags)
	flags.Func("poll", "look for changes at this `interval`, as network shares need", func(s string) (err error) {
		a.options.Poll, err = time.ParseDuration(s)
		if err != nil || a.options.Poll <= 0 {
			return errors.New("give an interval such as 500ms or 5s")
		}
		return nil
	})
	flags.Lookup("poll").NoOptDefVal = "2s"
	flags.StringVar(&a.options.Live, "live", "", "keep live light in this `folder` (default DIR/.kiln/live)")
	flags.Func("focus", "show light first at this `place`, as X,Y,Z (default: at each edit)", func(s string) error {
		at, err := build.ParseFocus(s)
		a.options.Focus = &at
		return err
	})
}

func sizeFlag(flags *pflag.FlagSet, size *int64, name, usage string) {
	if *size > 0 {
		usage += " (default " + strings.ReplaceAll(plain.Bytes(*size), ".0 ", "") + ")"
	}
	flags.Func(name, usage, func(s string) (err error) {
		*size, err = config.ParseSize(s)
		return err
	})
}

// completeFolderFlags has shells offer folders for every flag whose usage asks for one.
func completeFolderFlags(cmd *cobra.Command) {
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if strings.Contains(f.Usage, "`folder`") {
			_ = cmd.MarkFlagDirname(f.Name) // it fails only for a flag that does not exist
		}
	})
	for _, below := range cmd.Commands() {
		completeFolderFlags(below)
	}
}

// noArguments does not quote what it refuses, which may be a URL with a secret in it.
func noArguments(cmd *cobra.Command, args []string) error {
	if len(args) > 0 {
		return errors.New(cmd.CommandPath() + " takes only flags")
	}
	return nil
}

// onePath takes the project's folder or file, if one is given.
func (a *app) onePath(cmd *cobra.Command, args []string) error {
	for _, arg := range args {
		if isMisplacedInterval(cmd, arg) {
			return fmt.Errorf("write the interval as --poll=%s", arg)
		}
		a.options.Dir = arg
	}
	if len(args) > 1 {
		return fmt.Errorf(`%s takes one path, and "%s" is a second`, cmd.CommandPath(), args[1])
	}
	return nil
}

// isMisplacedInterval catches "--poll 5s", in which the interval would be taken for a folder.
func isMisplacedInterval(cmd *cobra.Command, arg string) bool {
	_, err := time.ParseDuration(arg)
	return err == nil && cmd.Flags().Changed("poll") && !isFolder(arg)
}

// notACommand keeps a mistyped command from being taken for a folder.
func notACommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 || isMisplacedInterval(cmd, args[0]) {
		return nil
	}
	if _, err := os.Stat(args[0]); !errors.Is(err, os.ErrNotExist) {
		return nil
	}
	if near := cmd.SuggestionsFor(args[0]); len(near) > 0 && args[0] != "" {
		return fmt.Errorf(`there is no command or folder "%s" (did you mean "kiln %s"?)`, args[0], near[0])
	}
	return fmt.Errorf(`there is no command or folder "%s"`, args[0])
}

// parseNumbers fills each list from its part of s. Colons come between the parts, and commas within them.
func parseNumbers(s string, lists ...[]float64) bool {
	return slices.EqualFunc(strings.Split(s, ":"), lists, func(part string, list []float64) bool {
		fields := strings.Split(part, ",")
		for i, field := range fields[:min(len(fields), len(list))] {
			n, err := strconv.ParseFloat(strings.TrimSpace(field), 64)
			if err != nil || math.IsNaN(n) || math.IsInf(n, 0) {
				return false
			}
			list[i] = n
		}
		return len(fields) == len(list)
	})
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
