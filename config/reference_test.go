package config

import (
	goflag "flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

var update = goflag.Bool("update", false, "write the tables of docs/reference/settings.md again")

// generated matches a marker and the table that follows it, up to a blank line.
var generated = regexp.MustCompile(`<!-- generated: ([\w ]+) -->\n(?:.+\n)*`)

func TestTheReferenceListsEveryKey(t *testing.T) {
	const page = "../docs/reference/settings.md"
	file, err := os.ReadFile(page)
	equal(t, err, nil)
	c, described := new(Config), map[string]bool{}
	tables := map[string]string{"stages": stageTable(c)}
	for _, table := range append(c.allTables(), table{name: "empty node", keys: new(mark).keys()}, table{name: "scene extras", keys: c.sceneKeys()}) {
		tables[table.name] = keyTable(table.keys, described)
	}
	text := generated.ReplaceAllStringFunc(string(file), func(old string) string {
		name := generated.FindStringSubmatch(old)[1]
		defer delete(tables, name)
		return "<!-- generated: " + name + " -->\n" + tables[name]
	})
	for name := range tables {
		t.Errorf("%s needs a section with the line <!-- generated: %s -->", page, name)
	}
	if *update {
		equal(t, os.WriteFile(page, []byte(text), 0o666), nil)
	} else if text != string(file) {
		t.Errorf("%s differs from the declarations: run go test ./config -run TheReference -update", page)
	}
}

// keyTable describes keys. One that an earlier table has described is only named.
func keyTable(ks keys, described map[string]bool) string {
	text := "| Key | Default | Meaning |\n| --- | --- | --- |\n"
	var repeated []string
	for _, k := range ks {
		if described[k.name+k.description] {
			repeated = append(repeated, k.name)
			continue
		}
		described[k.name+k.description] = true
		name, byDefault := code(k.name), ""
		if k.selector != "" {
			name += " (" + strings.Join(k.selected, ", ") + ")"
		}
		if k.missing != "" {
			byDefault = "required"
		} else if k.byDefault != nil {
			byDefault = code(show(k.byDefault))
		}
		text += fmt.Sprintf("| %s | %s | %s%s |\n", name, byDefault, k.description, allowed(shapeOf(k.parse), k.description))
	}
	if repeated != nil {
		text += fmt.Sprintf("| %s | | As above. |\n", code(repeated...))
	}
	return text
}

func code(words ...string) string { return "`" + strings.Join(words, "`, `") + "`" }

// allowed states the choices or the range of a key, unless its description names the choices or the range is vast.
func allowed(s shape, description string) string {
	if alternatives, isList := s["anyOf"].([]shape); isList {
		s = alternatives[1]
	}
	high, _ := number(s["maximum"])
	switch choices := strings.Fields(strings.Trim(fmt.Sprint(s["enum"]), "[]")); {
	case s["enum"] != nil && choices[0] != "true":
		for _, choice := range choices {
			if !strings.Contains(description, code(choice)) {
				return " Choices: " + code(choices...) + "."
			}
		}
	case s["type"] != "number" && s["type"] != "integer" || high >= maxMultiplier:
	case s["minimum"] == nil:
		return " Above 0, up to " + show(high) + "."
	default:
		return " From " + show(s["minimum"]) + " to " + show(high) + "."
	}
	return ""
}

func stageTable(c *Config) string {
	text := "| Stage | Settings |\n| --- | --- |\n"
	for i, stage := range strings.Fields("plan layout light probes filter stitch") {
		var names []string
		for _, t := range c.tables() {
			for _, k := range t.keys {
				if k.stage == StagePlan+Stage(i) {
					names = append(names, t.name+"."+k.name)
				}
			}
		}
		text += fmt.Sprintf("| %s | %s |\n", stage, code(names...))
	}
	return text
}

func TestEveryExampleInTheManualLoads(t *testing.T) {
	examples := 0
	equal(t, filepath.WalkDir("../docs", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) != ".md" {
			return err
		}
		page, err := os.ReadFile(path)
		for _, example := range regexp.MustCompile("(?s)```toml(.*?)```").FindAllSubmatch(page, -1) {
			mustParse(t, string(example[1]))
			examples++
		}
		return err
	}), nil)
	equal(t, examples > 0, true)
}
