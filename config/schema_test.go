package config

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

// schemaCheck returns someone else's verdict on a kiln.toml.
func schemaCheck(t *testing.T) func(file string) error {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(Schema()))
	if err != nil {
		t.Fatal(err)
	}
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource("kiln.schema.json", document); err != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("kiln.schema.json")
	return func(file string) error {
		var values map[string]any
		if err := toml.Unmarshal([]byte(file), &values); err != nil {
			t.Fatal(err)
		}
		return schema.Validate(values)
	}
}

func TestSchemaAllowsWhatLoadAllows(t *testing.T) {
	check := schemaCheck(t)
	values := strings.Fields(`0 1 -1 0.5 4.0 64 1e7 1e30 true "" "a" "5%" "2GiB" "auto" "spot" "z" [] [1,2] [1,2,3] ["a","b"] [[0,0,0],[4,4,4]] {}`)
	needs := map[string]map[string]string{
		"light": {"type": `"spot"`}, "reflection": {"position": "[1,2,3]"},
		"waiver": {"objects": `["a","b"]`, "reason": `"r"`}, "object": {"name": `"a"`, "bounce": "true"},
		"export": {"target": `"unreal"`}, "prefab": {"name": `"a"`}, "place": {"prefab": `"a"`},
	}
	for _, declared := range new(Config).allTables() {
		table := declared.name
		for _, name := range declared.keys.names() {
			start, refused := declared.heading()+"\n", 0
			for needed, value := range needs[table] {
				if needed != name {
					start += needed + " = " + value + "\n"
				}
			}
			for _, value := range values {
				file := fmt.Sprintf("%s%s = %s\n", start, name, value)
				if verdict := check(file); verdict != nil {
					refused++
					if _, err := parse([]byte(file), nil); err == nil {
						t.Errorf("only the schema refuses\n%s%v", file, verdict)
					}
				}
			}
			if refused == 0 {
				t.Errorf("the schema allows anything for %s.%s; give its parser's refusal a shape", table, name)
			}
		}
	}
	if err := check(string(Template(Fit{}))); err != nil {
		t.Error(err)
	}
}

func TestSchemaRefusesMistakes(t *testing.T) {
	check := schemaCheck(t)
	for _, file := range []string{
		"[tracer]", "[light]", "[[trace]]", "[[light]]", "[[waiver]]\nreason = 'r'", "[[reflection]]", "trace.sample = 4", "trace.samples = 0",
		"trace.samples = 1.5", "trace.denoise = 'on'", "sky.color = [1, 1]", "sky.color = [1, 1, -1]", "lightmap.texels_per_meter = 0",
		"gates.noise = 5", "gates.problems = ['upside-down']", "probes.points = [[1, 2]]",
	} {
		if _, err := parse([]byte(file), nil); err == nil || check(file) == nil {
			t.Errorf("%q: Load says %v, and the schema %v", file, err, check(file))
		}
	}
}
