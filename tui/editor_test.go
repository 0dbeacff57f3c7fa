package tui

import (
	"strings"
	"testing"
)

func TestTheEditorOpensAtTheFaultyLine(t *testing.T) {
	const failure = "kiln.toml:12: trace.samples must be a whole number"
	for editor, want := range map[string]string{
		"vi": "+12 f", "/usr/bin/nvim -u NONE": "+12 f", "code --wait": "--goto f:12", "hx": "f:12", "notepad": "f", "viewer": "f",
	} {
		if got := strings.Join(editorArguments(editor, "f", failure), " "); got != want {
			t.Errorf("%s gets %q, want %q", editor, got, want)
		}
	}
	if got := editorArguments("vi", "f", "docks.glb: it is cut short"); len(got) != 1 {
		t.Errorf("a scene's failure gives %q", got)
	}
}
