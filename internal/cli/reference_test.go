package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func TestTheReferenceListsCommandsAndFlags(t *testing.T) {
	const (
		page  = "../../docs/reference/commands.md"
		begin = "<!-- Made by: go test ./internal/cli -run TheReference -update -->\n"
		end   = "<!-- End of the generated part. -->\n"
	)
	text, err := os.ReadFile(page)
	must(t, err)
	before, rest, _ := strings.Cut(strings.ReplaceAll(string(text), "\r\n", "\n"), begin)
	listed, after, found := strings.Cut(rest, end)
	tables := referenceTables(allCommands((&app{console: new(console)}).root()))
	switch {
	case !found:
		t.Fatalf("%s lacks the lines %q and %q", page, begin, end)
	case *update:
		put(t, page, before+begin+tables+end+after)
	case listed != tables:
		t.Errorf("%s differs from the commands: run go test ./internal/cli -run TheReference -update", page)
	}
}

func allCommands(cmd *cobra.Command) []*cobra.Command {
	all := []*cobra.Command{cmd}
	for _, below := range cmd.Commands() {
		all = append(all, allCommands(below)...)
	}
	return all
}

// referenceTables lists the commands, then the flags that several share, then those of each command alone.
func referenceTables(commands []*cobra.Command) string {
	type flagRow struct{ flag, meaning string }
	var rows []flagRow
	users := map[flagRow][]string{}
	text := "\n## Commands\n\n| Command | What it does |\n| --- | --- |\n"
	for _, cmd := range commands {
		text += fmt.Sprintf("| `%s` | %s |\n", strings.TrimSuffix(cmd.UseLine(), " [flags]"), sentence(cmd.Short))
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			var row flagRow
			row.flag, row.meaning = describeFlag(f)
			if users[row] == nil {
				rows = append(rows, row)
			}
			users[row] = append(users[row], "`"+strings.TrimPrefix(cmd.CommandPath(), "kiln ")+"`")
		})
	}
	slices.SortStableFunc(rows, func(a, b flagRow) int { return strings.Compare(a.flag, b.flag) })

	text += "\n## Flags\n\n### Flags of several commands\n\n| Flag | Meaning | Commands |\n| --- | --- | --- |\n"
	own := map[string]string{}
	for _, row := range rows {
		line := fmt.Sprintf("| `%s` | %s |", row.flag, row.meaning)
		if len(users[row]) > 1 {
			text += line + " " + strings.Join(users[row], ", ") + " |\n"
		} else {
			own[users[row][0]] += line + "\n"
		}
	}
	for _, cmd := range commands {
		if lines := own["`"+strings.TrimPrefix(cmd.CommandPath(), "kiln ")+"`"]; lines != "" {
			text += fmt.Sprintf("\n### Flags of `%s`\n\n| Flag | Meaning |\n| --- | --- |\n%s", cmd.CommandPath(), lines)
		}
	}
	return text + "\n"
}

func describeFlag(f *pflag.Flag) (flag, meaning string) {
	value, meaning := pflag.UnquoteUsage(f)
	value = strings.ToUpper(value)
	flag = "--" + f.Name
	switch {
	case value == "":
	case f.NoOptDefVal != "":
		flag += "[=" + value + "]"
		meaning += " (" + f.NoOptDefVal + " if none is given)"
	default:
		flag += " " + value
	}
	if f.Shorthand != "" {
		flag += "`, `-" + f.Shorthand
	}
	if !slices.Contains([]string{"", "0", "false", "[]"}, f.DefValue) {
		meaning += " (default " + f.DefValue + ")"
	}
	return flag, sentence(meaning)
}

func sentence(text string) string {
	return strings.NewReplacer("|", `\|`, "$", `\$`).Replace(strings.ToUpper(text[:1])+text[1:]) + "."
}
