package config

import (
	"slices"
	"strings"

	"kiln/scene"
)

// Scenario is one [[scenario]]: what it changes in the light of the other settings.
type Scenario struct {
	Name string

	sky    Sky
	lights []scene.Light
	rules  []Rule
}

// scenarioName reads a name that can be shown on one line.
func scenarioName(v any) (string, error) {
	const maxBytes = 200
	name, err := filled(v)
	if err == nil && (len(name) > maxBytes || strings.ContainsAny(name, "\r\n")) {
		err = mustBe(`a short name on one line, such as "night"`, v)
	}
	return composed(name), err // as a keyboard types it
}

func (c *Config) scenarioTable() table {
	var s Scenario
	own := new(Config)
	return table{
		name: "scenario", next: c.scenarioTable,
		keys: keys{
			newKey(&s.Name, "name", nil, scenarioName).required(`a name, such as "night"`).
				doc("What commands, engines and reports call it."),
		},
		tables: []table{
			own.Sky.table().under("scenario"), own.lightTable().under("scenario"),
			own.ruleTableOf(emitterControls).under("scenario"),
		},
		finish: func(at section) error {
			switch {
			case slices.Contains(c.ScenarioNames(), s.Name):
				return at.errorf("name", "there is already a scenario %s; rename one", show(s.Name))
			case len(c.Scenarios) == scene.MaxScenarios:
				return at.errorf("", "there can be at most %d of [[scenario]]; remove one", scene.MaxScenarios)
			}
			s.sky, s.lights, s.rules = own.Sky, own.lights, own.Rules
			s.sky.Given = at.has("sky")
			for i := range s.rules {
				s.rules[i].scenario = 1 + len(c.Scenarios)
			}
			c.Scenarios = append(c.Scenarios, s)
			return nil
		},
	}
}

// emitterControls are what a scenario can set on an object. All else would change the mesh or the atlas.
func emitterControls(o *scene.Options) keys {
	return slices.DeleteFunc(objectControls(o), func(k *key) bool {
		return k.name != "emit" && k.name != "emission_scale"
	})
}

// ScenarioNames lists the scenarios in order.
func (c *Config) ScenarioNames() (names []string) {
	for _, s := range c.Scenarios {
		names = append(names, s.Name)
	}
	return names
}

// AllRules returns Rules, and then those of each scenario.
func (c *Config) AllRules() []Rule {
	rules := slices.Clip(c.Rules)
	for _, s := range c.Scenarios {
		rules = append(rules, s.rules...)
	}
	return rules
}

// Shared returns the settings without their scenarios.
func (c *Config) Shared() *Config {
	shared := *c
	shared.Scenarios = nil
	return &shared
}

// EachScenario returns the settings of each scenario, as if it were the only light. Without any, it returns these.
func (c *Config) EachScenario() (all []*Config) {
	for _, s := range c.Scenarios {
		own := c.Shared()
		own.Rules, own.scenarioLights = slices.Concat(c.Rules, s.rules), s.lights
		if s.sky.Given {
			own.Sky = s.sky
			own.Sky.Off = s.sky.Off || c.Scene.silences(SkyID)
		}
		all = append(all, own)
	}
	if all == nil {
		return []*Config{c}
	}
	return all
}

// shareEmission gives an object's options the most that it emits in any scenario, and its share of that in each.
func (c *Config) shareEmission(o *scene.Object, options *scene.Options) {
	var own scene.Options
	var scales [scene.MaxScenarios]float32
	controls := emitterControls(&own)
	for i, s := range c.Scenarios {
		own = *options
		for k := range s.rules {
			if r := &s.rules[k]; r.matchesObject(SubjectOf(o)) {
				controls.apply(r.forObjects)
			}
		}
		if !own.Off {
			scales[i] = own.EmissionScale
		}
	}
	peak := slices.Max(scales[:])
	if options.Off = peak == 0; options.Off {
		return
	}
	options.EmissionScale = peak
	for i, scale := range scales {
		options.EmissionShares[i] = scale / peak
	}
}
