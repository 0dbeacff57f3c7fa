package testtool

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

type listener struct {
	testing.TB
	heard string
}

func (l *listener) Errorf(format string, args ...any) { l.heard += fmt.Sprintf(format, args...) }

func TestTheValidatorTellsGoodFromBad(t *testing.T) {
	good, bad := filepath.Join(t.TempDir(), "good.gltf"), filepath.Join(t.TempDir(), "bad.gltf")
	for path, node := range map[string]string{good: `{}`, bad: `{"mesh": 3}`} {
		if err := os.WriteFile(path, []byte(`{"asset": {"version": "2.0"}, "nodes": [`+node+`]}`), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	l := &listener{TB: t}
	ValidateGLTF(l, good, bad)
	if strings.Contains(l.heard, good) || !strings.Contains(l.heard, bad+" UNRESOLVED_REFERENCE") {
		t.Errorf("heard %q", l.heard)
	}
}
