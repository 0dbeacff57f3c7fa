package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"kiln/internal/base/plain"

	"github.com/pelletier/go-toml/v2"
)

const maxFileSize = 16 << 20

// Load reads dir/kiln.toml if there is one, lays sets of the form table.key=value over it, and
// checks the result. An error names the file and line, or the set, with the key and the remedy.
func Load(dir string, sets []string) (*Config, error) {
	file, err := readFile(filepath.Join(dir, FileName))
	if err != nil {
		return nil, err
	}
	return parse(file, sets)
}

// readFile returns nothing for a file that does not exist.
func readFile(path string) ([]byte, error) {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if target, err := os.Readlink(path); err == nil {
			return nil, fmt.Errorf("%s is a link to %s, which is missing; mend or remove it", FileName, show(target))
		}
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a plain file; rename or remove it", FileName)
	case info.Size() > maxFileSize:
		return nil, fmt.Errorf("%s is over the limit of %d MiB; is it the right file?", FileName, maxFileSize>>20)
	}
	return os.ReadFile(path)
}

func parse(file []byte, sets []string) (*Config, error) {
	d, err := parseDocument(file)
	if err != nil {
		return nil, err
	}
	for _, set := range sets {
		if err := d.apply(set); err != nil {
			return nil, fmt.Errorf("--set %s: %w", plain.Text(set), err)
		}
	}
	c, top := Default(), section{document: d, values: d.values}
	for _, name := range top.names() {
		t, known := c.table(name)
		if !known {
			return nil, top.errorf(name, "unknown table or key %s; %s", show(name), wrongTable(name))
		}
		if err := t.readFrom(top); err != nil {
			return nil, err
		}
	}
	for i, e := range c.Exports { // a scenario may come after a profile that names it
		at := section{d, join("export", strconv.Itoa(i)), e.written}
		if err := e.checkScenario(at, c.ScenarioNames()); err != nil {
			return nil, err
		}
	}
	c.Sky.Given, c.Sky.Off = top.has("sky"), c.Sky.Off || c.Scene.silences(SkyID)
	return c, nil
}

// apply lays one table.key=value over the document.
func (d *document) apply(set string) error {
	path, word, hasValue := strings.Cut(set, "=")
	path, word = strings.TrimSpace(path), strings.TrimSpace(word)
	tableName, name, hasTable := strings.Cut(path, ".")
	t, known := new(Config).table(tableName)
	switch {
	case !hasValue || !hasTable:
		return errors.New("write table.key=value, as in trace.samples=64")
	case !known:
		return fmt.Errorf("unknown table %s; %s", show(tableName), wrongTable(tableName))
	case t.next != nil:
		return fmt.Errorf("there can be many of %s, so write it in %s", t.heading(), FileName)
	}
	if d.values[t.name] == nil {
		d.values[t.name] = map[string]any{}
	}
	// If the file has something else by this name, reading it will say so.
	if values, ok := d.values[t.name].(map[string]any); ok {
		values[name] = setValue(t.keys.find(name), word)
		d.sets[path] = set
	}
	return nil
}

// setValue reads word as TOML, unless it is not TOML or only suits the key as a string, as the
// chunk 1_0 does.
func setValue(k *key, word string) any {
	var line map[string]any
	if toml.Unmarshal([]byte("v = "+word), &line) != nil || len(line) != 1 {
		if strings.IndexAny(word, `["'`) == 0 {
			return malformed(word)
		}
		return word
	}
	if _, isNumber := number(line["v"]); isNumber && k != nil {
		_, asNumber := k.parse(line["v"])
		if _, asText := k.parse(word); asNumber != nil && asText == nil {
			return word
		}
	}
	return line["v"]
}

// malformed is a list or a quoted string that is not valid TOML, often since a shell took its quotes.
type malformed string

func (m malformed) String() string {
	return "`" + plain.Text(string(m)) + "`, which is not valid TOML (did the shell remove quotes?)"
}
