package config

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// editing returns an editor of a file, and a function that reads it.
func editing(t *testing.T, text string) (*Editor, func() string) {
	dir := t.TempDir()
	equal(t, os.WriteFile(filepath.Join(dir, FileName), []byte(text), 0o666), nil)
	return NewEditor(dir), func() string {
		file, _ := os.ReadFile(filepath.Join(dir, FileName))
		return string(file)
	}
}

func TestAnEditChangesNothingElse(t *testing.T) {
	samples := func(v any) func(*Draft) { return func(d *Draft) { d.Set("trace.samples", v) } }
	on := func(id, key string, v any) func(*Draft) { return func(d *Draft) { d.SetOn(id, "Lamp", key, v) } }
	for _, c := range []struct {
		before string
		change func(*Draft)
		after  string
	}{
		{"# é\n[trace]\nsamples = 8     # few\n", samples(128), "# é\n[trace]\nsamples = 128   # few\n"},
		{"[trace]\n'samples'=8#few", samples(16), "[trace]\n'samples'=16#few"},
		{"[trace] # effort\n\n[sky]\n", samples(4), "[trace] # effort\nsamples = 4\n\n[sky]\n"},
		{"[trace]\n  bounces = 1 # one\n# samples = 2\n", samples(4), "[trace]\n  bounces = 1 # one\n  samples = 4\n# samples = 2\n"},
		{"trace . bounces = 1\n[sky]", samples(4), "trace . bounces = 1\ntrace . samples = 4\n[sky]"},
		{"trace = { bounces = 1 }", samples(4), "trace = { bounces = 1, samples = 4 }"},
		{"trace = {}", samples(4), "trace = {samples = 4}"},
		{"[sky]", samples(4), "[sky]\n\n[trace]\nsamples = 4\n"},
		{"[trace]\nsamples = 8 # few\n", samples(nil), "[trace]\n# few\n"},
		{"trace = {samples = 8, bounces = 1}", samples(nil), "trace = {bounces = 1}"},
		{"trace = {bounces = 1, samples = 8}", samples(nil), "trace = {bounces = 1}"},
		{
			"[[light]]\ntype = 'spot'\n[[light]]\ntype = 'point'\nposition = [\n 1, 2, 3,\n] # here\n",
			on("kiln.toml#point 2", "position", mgl64.Vec3{0.1 + 0.2, 1e-17, 123456.789}),
			"[[light]]\ntype = 'spot'\n[[light]]\ntype = 'point'\nposition = [0.3, 0, 123456.789] # here\n",
		},
		{
			"light = [{type = 'spot'}, {type = 'point'}]", on("kiln.toml#point 2", "color", scene.RGB{R: 1, G: 0.1}),
			"light = [{type = 'spot'}, {type = 'point', color = [1, 0.1, 0]}]",
		},
		{"[sky]\n", on("a.glb#Lamp", "emit", false), "[sky]\n\n[[object]]\nid = \"a.glb#Lamp\"\nemit = false\n"},
		{"[sky]\n\n[[object]]\nid = '7' # Lamp\nemit = false\n", on("7", "emit", nil), "[sky]\n"},
		{
			"[[object]]\nid = '7'\nintensity = 1\n[[object]]\nname = 'L*'\nintensity = 2\n", on("7", "intensity", 3),
			"[[object]]\nid = '7'\nintensity = 1\n[[object]]\nname = 'L*'\nintensity = 2\n\n[[object]]\nid = \"7\"  # \"Lamp\"\nintensity = 3\n",
		},
	} {
		for way, save := range savedAs {
			if way != "clean" && !strings.Contains(c.before, "\n") {
				continue // it has no line end to follow
			}
			editor, read := editing(t, save(c.before))
			equal(t, editor.Edit("", c.change), nil)
			equal(t, read(), save(c.after))
		}
	}
}

func TestABadEditWritesNothing(t *testing.T) {
	editor, read := editing(t, "[trace]\n")
	mentions(t, editor.Edit("", func(d *Draft) { d.Set("sky.intensity", 2); d.Set("trace.samples", Typed("trace.samples", "lots")) }), "whole number|lots")
	mentions(t, editor.Edit("", func(d *Draft) { d.SetOn("kiln.toml#Sun", "Sun", "intensity", 2) }), "no longer has|Sun")
	equal(t, read(), "[trace]\n")
}

func TestASkyFromElsewhereIsWrittenWhole(t *testing.T) {
	for _, text := range []string{"", "emit = false", "image = 'a.hdr'\nrotation = 20\ngroup = 'day'", "model = 'daylight'\nsun_elevation = 5\nsun = 'mixed'", "model = 'gradient'\nzenith = [1, 2, 3]"} {
		want := mustParse(t, "[sky]\n"+text).Sky
		editor, read := editing(t, "")
		equal(t, editor.Edit("", func(d *Draft) { d.AddSky(want) }), nil)
		equal(t, mustParse(t, read()).Sky, want)
		equal(t, strings.Count(read(), "="), strings.Count(text, "="))
	}
}

func TestUndoAndRedoRetraceAnyEdits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	editor, read := editing(t, everyTable)
	files := []string{read()}
	for i := range 30 {
		id, key := []string{"a#A", "a#B", "b#A"}[random.IntN(3)], []string{"intensity", "radius"}[random.IntN(2)]
		for range 1 + random.IntN(3) {
			value := float32(1 + random.IntN(1e5))
			equal(t, editor.Edit(string(rune('a'+i)), func(d *Draft) { d.SetOn(id, "", key, value) }), nil)
			l, _, _ := mustParse(t, read()).Adjust(scene.Light{ID: id, Type: scene.Point})
			equal(t, map[string]float32{"intensity": l.Intensity, "radius": l.Radius}[key], value)
		}
		files = append(files, read())
	}
	for i := 29; i >= 0; i-- {
		what, err := editor.Undo()
		equal(t, []any{what, err, read()}, []any{string(rune('a' + i)), nil, files[i]})
	}
	what, err := editor.Undo()
	equal(t, []any{what, err}, []any{"", nil})
	for _, want := range files[1:] {
		_, err := editor.Redo()
		equal(t, []any{err, read()}, []any{nil, want})
	}
	equal(t, os.WriteFile(editor.path, []byte("# mine"), 0o666), nil)
	_, err = editor.Undo()
	mentions(t, err, "changed elsewhere")
	equal(t, read(), "# mine")
}
