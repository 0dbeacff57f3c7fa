package config

import (
	"os"
	"path/filepath"
	"testing"

	"pgregory.net/rapid"

	"kiln/scene/quality"
)

var road, pier = quality.Object{Name: "Road", File: "a.glb"}, quality.Object{Name: "Pier", File: "b.glb"}

func TestWaived(t *testing.T) {
	c := mustParse(t, "[[waiver]]\nobjects = ['Road', 'b.glb:Pier']\nreason = 'hidden'")
	for pair, want := range map[[2]quality.Object]string{
		{road, pier}: "hidden", {pier, road}: "hidden", {road, road}: "", {road, {Name: "Pier", File: "c.glb"}}: "",
	} {
		equal(t, c.WaiverFor(pair[0], pair[1]).Covers(9), want != "")
	}
}

func addWaiver(dir string, a, b quality.Object, reason string) error {
	return NewEditor(dir).Edit("a waiver", func(d *Draft) { d.Waive(a, b, reason, 0.02) })
}

func TestWaivingAgainRaisesTheCeiling(t *testing.T) {
	dir := t.TempDir()
	equal(t, addWaiver(dir, road, pier, "first"), nil)
	c, _ := Load(dir, nil)
	equal(t, []bool{c.Waivers[0].Covers(0.02), c.Waivers[0].Covers(0.021)}, []bool{true, false})
	equal(t, NewEditor(dir).Edit("", func(d *Draft) { d.Waive(pier, road, "second", 0.05) }), nil)
	c, _ = Load(dir, nil)
	equal(t, c.Waivers, []Waiver{{[2]string{"a.glb:Road", "b.glb:Pier"}, "second", 0.05}})
}

func TestAddWaiverKeepsTheFile(t *testing.T) {
	const before = "# é\n[trace]\nsamples = 8 # no line end"
	for _, save := range savedAs {
		dir := t.TempDir()
		path := filepath.Join(dir, FileName)
		equal(t, os.WriteFile(path, []byte(save(before)), 0o600), nil)
		old, _ := os.Stat(path)
		equal(t, addWaiver(dir, road, pier, "ß"), nil)
		after, _ := os.ReadFile(path)
		equal(t, string(after), save(before+"\n\n[[waiver]]\nobjects = [\"a.glb:Road\", \"b.glb:Pier\"]\nreason = \"ß\"\nceiling = 0.02\n"))
		current, _ := os.Stat(path)
		entries, _ := os.ReadDir(dir)
		equal(t, []any{current.Mode(), len(entries)}, []any{old.Mode(), 1})
	}
}

func TestAddWaiverCreatesTheFile(t *testing.T) {
	dir, latin := t.TempDir(), quality.Object{Name: "Caf\xe9 \"]\n[sky]", File: "a.obj"}
	equal(t, addWaiver(dir, road, latin, "why"), nil)
	c, err := Load(dir, nil)
	equal(t, err, nil)
	equal(t, []any{c.WaiverFor(latin, road).Reason, c.Sky.Given}, []any{"why", false})
}

func TestAddWaiverRefusals(t *testing.T) {
	mentions(t, addWaiver(t.TempDir(), road, pier, " "), "reason")
	for before, words := range map[string]string{"[trace": "kiln.toml:1", "waiver = []": "by hand", "[trace]": "read-only"} {
		path := filepath.Join(t.TempDir(), FileName)
		equal(t, os.WriteFile(path, []byte(before), 0o444), nil)
		mentions(t, addWaiver(filepath.Dir(path), road, pier, "why"), words)
		after, _ := os.ReadFile(path)
		equal(t, string(after), before)
	}
}

func TestAnyTextIsQuotedSafely(t *testing.T) {
	for seed := range 500 {
		s := "x" + rapid.String().Example(seed)
		equal(t, mustParse(t, "[[waiver]]\nobjects = ['a', 'b']\nreason = "+quote(s)).Waivers[0].Reason, s)
	}
}
