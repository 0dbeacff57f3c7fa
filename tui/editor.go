package tui

import (
	"cmp"
	"os/exec"
	"regexp"
	"runtime"
	"strings"

	tea "charm.land/bubbletea/v2"

	"kiln/tui/internal/pane"
	"kiln/tui/internal/state"
)

var (
	faultyLine = regexp.MustCompile(`kiln\.toml:(\d+)`)
	// The editors that take +LINE FILE, --goto FILE:LINE and FILE:LINE.
	plusEditors  = regexp.MustCompile(`(^|[/\\])(vi|g?vim|nvim|nano|pico|emacs|emacsclient|micro|kak|joe|gedit)\b`)
	gotoEditors  = regexp.MustCompile(`(^|[/\\])(code|codium|cursor)\b`)
	colonEditors = regexp.MustCompile(`(^|[/\\])(subl|hx|zed)\b`)
)

// editorArguments opens a file at the line that a failure names, if the editor's way to say that is known.
func editorArguments(editor, file, failure string) []string {
	switch line := faultyLine.FindStringSubmatch(failure); {
	case line == nil:
	case plusEditors.MatchString(editor):
		return []string{"+" + line[1], file}
	case gotoEditors.MatchString(editor):
		return []string{"--goto", file + ":" + line[1]}
	case colonEditors.MatchString(editor):
		return []string{file + ":" + line[1]}
	}
	return []string{file}
}

// edit lends the terminal to the user's editor. The watch goes on, and sees the save.
func (m *model) edit() tea.Cmd {
	editor := cmp.Or(m.getenv("EDITOR"), m.getenv("VISUAL"))
	arguments := func(fallback string) []string {
		return editorArguments(cmp.Or(editor, fallback), m.shared.Controls.SettingsFile(), m.shared.World.Failure)
	}
	// $EDITOR may hold arguments, so a shell reads it. The file's name never passes through one.
	command := exec.Command("sh", append([]string{"-c", cmp.Or(editor, "vi") + ` "$@"`, "sh"}, arguments("vi")...)...)
	if runtime.GOOS == "windows" {
		words := []string{cmp.Or(editor, "notepad")}
		if _, err := exec.LookPath(words[0]); err != nil && strings.TrimSpace(editor) != "" {
			words = strings.Fields(editor)
		}
		command = exec.Command(words[0], append(words[1:], arguments("notepad")...)...)
	}
	return tea.ExecProcess(command, func(err error) tea.Msg {
		return taskDone(func() pane.Request {
			if err != nil {
				text := "The editor failed (" + err.Error() + "): set $EDITOR to one that you have"
				m.shared.Tasks = append(m.shared.Tasks, pane.Tell(pane.Notice{Text: text, Severity: state.Failure}))
			}
			return m.shared.Pictures.Resend()
		})
	})
}
