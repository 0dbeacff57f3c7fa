package config

import (
	"errors"
	"fmt"

	"kiln/scene"
)

// Stage is a step of a bake. A change to a setting reruns the first stage that reads it, and those after it.
type Stage uint8

// The stages, in order.
const (
	// noStage is for settings that no bake reads, such as gates, and for those that only add things to the world,
	// such as the sky. Those things have hashes of their own.
	noStage Stage = iota
	// StagePlan settings are never hashed, since their effect is in a job's objects and lights.
	StagePlan
	StageLayout
	StageLight
	StageProbes
	StageFilter
	StageStitch
)

// text returns a key's value for comparing. A key that is turned off counts as having its default.
func (k *key) text() string {
	if k.idle {
		return show(k.byDefault)
	}
	return show(k.written())
}

// Hash covers exactly the settings that a stage is the first to read. It is zero for StagePlan.
func (b *Bake) Hash(stage Stage) scene.Hash {
	if stage <= StagePlan {
		return scene.Hash{}
	}
	var text []byte
	for _, t := range (&Config{Bake: *b}).tables() {
		for _, k := range t.keys {
			if k.stage == stage {
				text = fmt.Appendf(text, "%s.%s = %s\n", t.name, k.name, k.text())
			}
		}
	}
	return scene.HashOf(text)
}

// Check holds settings that did not come from Load, such as those of a job from another machine, to their bounds.
func (b *Bake) Check() error {
	c := Default()
	c.Bake = *b
	for _, t := range c.tables() {
		values := map[string]any{}
		for _, k := range t.keys {
			if k.stage != noStage {
				values[k.name] = k.written()
			}
		}
		if err := t.read(section{&document{}, t.name, values}); err != nil {
			return errors.Unwrap(err) // it has no place in a file
		}
	}
	return nil
}

// Values returns the name and value of every setting that a stage reads, such as "trace.samples" and "128".
// That includes the few, such as scene.up, that are applied as scenes are read and so are not in Bake.
func (c *Config) Values() map[string]string {
	values := map[string]string{}
	for _, t := range c.tables() {
		for _, k := range t.keys {
			if k.stage != noStage {
				values[t.name+"."+k.name] = k.text()
			}
		}
	}
	return values
}
