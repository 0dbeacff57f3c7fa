package source

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"kiln/formats/internal/readertest"
	"kiln/scene"
)

// Only the pattern is tried, so that a fault here could not reach a network either.
func TestNetworkAddressesAreRecognised(t *testing.T) {
	for name, want := range map[string]bool{
		"https://a.invalid/b.png": true, "file://a.invalid/b.png": true, "//a.invalid/b.png": true, "/??/UNC/a.invalid/b.png": true,
		"C:/art/b.png": false, "art/b.png": false, "/art/b.png": false, "kit:wall.png": false,
	} {
		if remote.MatchString(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestLetterCaseIsForgiven(t *testing.T) {
	folder := readertest.Folder(t, map[string]string{"Maps/Wood.PNG": readertest.PNG(t, 1, 2, 3, 4)})
	c := NewCollector(scene.Unlimited)
	if c.ImageFile(folder, "maps/wood.png").IsZero() || len(c.Files) != 2 {
		t.Errorf("not found, or not followed: %q", c.Files)
	}
	readertest.Warned(t, c.Scene, "letter case")
	c = NewCollector(scene.Unlimited)
	if c.ImageFile(filepath.Join(folder, "Maps"), `..\Maps\Wood.PNG`).IsZero() {
		t.Error("not found in its own case")
	}
	readertest.Warned(t, c.Scene)
}

func TestAccentsMayBeStoredApart(t *testing.T) {
	for file, name := range map[string]string{"che\u0302ne.png": "ch\u00eane.png", "ch\u00eane.png": "che\u0302ne.png"} {
		c := NewCollector(scene.Unlimited)
		if c.ImageFile(readertest.Folder(t, map[string]string{file: readertest.PNG(t, 1, 2, 3, 4)}), name).IsZero() {
			t.Errorf("%+q is not found as %+q", file, name)
		}
		readertest.Warned(t, c.Scene)
	}
}

func TestReadRefusesWhatIsNotAFile(t *testing.T) {
	if _, err := NewCollector(scene.Unlimited).Read(t.TempDir()); err == nil || !strings.Contains(err.Error(), "not a file") {
		t.Error(err)
	}
	if _, err := NewCollector(scene.Unlimited).Read(filepath.Join(t.TempDir(), "gone")); !errors.Is(err, fs.ErrNotExist) || strings.Contains(err.Error(), string(os.PathSeparator)) {
		t.Error(err)
	}
}
