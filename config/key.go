package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A key is the one declaration of a setting, bound to the variable that holds it. Parsing, the default, the JSON
// schema, the template of `kiln init`, hashes, the bounds check and the reference page all follow from it.
type key struct {
	name        string
	byDefault   any // as it would be written, or nil to leave the variable alone
	description string

	parse func(written any) (any, error)
	store func(parsed any)
	load  func() any

	stage    Stage
	idle     bool  // whether another setting turns this one off
	given    *bool // set to true if the key is written
	missing  string
	selector string   // the key that decides whether this one applies, such as a light's type
	selected []string // the values of the selector for which it does
	starter  bool
	example  any
}

// newKey declares a setting. Give the default as it would be written in TOML, or nil if there is none.
func newKey[V any](variable *V, name string, byDefault any, parse parser[V]) *key {
	return &key{
		name: name, byDefault: byDefault,
		parse: func(written any) (any, error) { return parse(written) },
		store: func(parsed any) { *variable = parsed.(V) },
		load:  func() any { return *variable },
	}
}

// doc gives the description that users read in the reference, in their editor and in the template.
func (k *key) doc(description string) *key {
	k.description = description
	return k
}

// readBy names the first stage of a bake that reads the setting.
func (k *key) readBy(stage Stage) *key {
	k.stage = stage
	return k
}

// countsIf says that the setting has no effect, and so changes no hash, unless another setting is on.
func (k *key) countsIf(on bool) *key {
	k.idle = !on
	return k
}

// noteGiven sets a flag if the key is written.
func (k *key) noteGiven(given *bool) *key {
	k.given = given
	return k
}

// required makes it an error to leave the key out. The advice reads on from "[[table]] needs".
func (k *key) required(advice string) *key {
	k.missing = advice
	return k
}

// onlyFor makes it an error to write the key unless an earlier key of its table has one of these values.
func (k *key) onlyFor(selector string, values ...string) *key {
	k.selector, k.selected = selector, values
	return k
}

// inTemplate has `kiln init` write the key: with its default if example is nil, or else as a comment.
func (k *key) inTemplate(example any) *key {
	k.starter, k.example = true, example
	return k
}

// set checks a written value and stores it.
func (k *key) set(written any) error {
	parsed, err := k.parse(written)
	if err == nil {
		k.store(parsed)
	}
	return err
}

// written returns the value of a number, a boolean or a choice as it would be written.
func (k *key) written() any {
	value := k.load()
	if parsed, err := k.parse(value); err == nil && parsed == value {
		return value
	}
	names, _ := shapeOf(k.parse)["enum"].([]string)
	if word, ok := k.byDefault.(string); ok {
		names = append(slices.Clip(names), word)
	}
	for _, name := range names {
		if parsed, _ := k.parse(name); parsed == value {
			return name
		}
	}
	return value
}

// keys are the settings of one table.
type keys []*key

func (ks keys) find(name string) *key {
	if i := slices.IndexFunc(ks, func(k *key) bool { return k.name == name }); i >= 0 {
		return ks[i]
	}
	return nil
}

func (ks keys) names() (names []string) {
	for _, k := range ks {
		names = append(names, k.name)
	}
	return names
}

// applies reports whether a key suits the present value of its selector.
func (ks keys) applies(k *key) bool {
	return k.selector == "" || slices.Contains(k.selected, fmt.Sprint(ks.find(k.selector).written()))
}

// misfit explains a key that does not apply. It reads on from the key's name.
func (ks keys) misfit(k *key) string {
	return fmt.Sprintf("is for %s = %s, and the %[1]s is %[3]q; remove the key or change the %[1]s",
		k.selector, series(quoted(k.selected), "or"), ks.find(k.selector).written())
}

// fillDefaults gives its default to each key that applies and is not among the written values.
func (ks keys) fillDefaults(written map[string]any) {
	for _, k := range ks {
		_, isWritten := written[k.name]
		if k.given != nil {
			*k.given = isWritten
		}
		if isWritten || k.byDefault == nil || !ks.applies(k) {
			continue
		}
		if err := k.set(k.byDefault); err != nil {
			panic(fmt.Sprintf("the default of %s %v", k.name, err))
		}
	}
}

// A table is one [table] of kiln.toml, or one item of a [[table]].
type table struct {
	name string
	keys keys
	// finish, if set, runs once the keys are stored. It checks one against another, and adds an item to its list.
	finish func(s section) error
	// next is set for a [[table]]. It declares the table again, bound to a new item.
	next func() table
	// tables are those that it can hold.
	tables []table
}

// under returns the table as a part of another.
func (t table) under(parent string) table {
	t.name = join(parent, t.name)
	if next := t.next; next != nil {
		t.next = func() table { return next().under(parent) }
	}
	return t
}

// shortName returns its name in the table that holds it.
func (t table) shortName() string { return t.name[strings.LastIndexByte(t.name, '.')+1:] }

// readFrom reads the [table], or all of the kind of [[table]], that a section holds.
func (t table) readFrom(parent section) error {
	name := t.shortName()
	path := join(parent.path, name)
	if t.next == nil {
		values, ok := parent.values[name].(map[string]any)
		if !ok {
			return parent.errorf(name, "%s is one table; write [%[1]s] on a line, and its keys below", t.name)
		}
		return t.read(section{parent.document, path, values})
	}
	misshapen := parent.errorf(name, "there can be many of %s; start each with [[%[1]s]], in double brackets", t.name)
	items, ok := parent.values[name].([]any)
	if !ok {
		return misshapen
	}
	for i, item := range items {
		values, ok := item.(map[string]any)
		if !ok {
			return misshapen
		}
		if err := t.next().read(section{parent.document, join(path, strconv.Itoa(i)), values}); err != nil {
			return err
		}
	}
	return nil
}

func (t table) heading() string {
	if t.next != nil {
		return "[[" + t.name + "]]"
	}
	return "[" + t.name + "]"
}

// read checks and stores every value in a section, and fills in the defaults.
func (t table) read(s section) error {
	var names []string
	for _, name := range s.names() {
		if i := slices.IndexFunc(t.tables, func(inner table) bool { return inner.shortName() == name }); i >= 0 {
			if err := t.tables[i].readFrom(s); err != nil {
				return err
			}
			continue
		}
		names = append(names, name)
		k := t.keys.find(name)
		if k == nil {
			return s.errorf(name, "%s has no key %s; %s", t.heading(), show(name), wrongKey(t, name))
		}
		if err := k.set(s.values[name]); err != nil {
			return s.errorf(name, "%s.%s %w", t.name, name, err)
		}
	}
	for _, k := range t.keys {
		if k.missing != "" && !s.has(k.name) {
			return s.errorf("", "%s needs %s", t.heading(), k.missing)
		}
	}
	t.keys.fillDefaults(s.values)
	for _, name := range names {
		// Empty text is how --set takes a value away.
		if k := t.keys.find(name); !t.keys.applies(k) && s.values[name] != "" {
			return s.errorf(name, "%s.%s %s", t.name, name, t.keys.misfit(k))
		}
	}
	if t.finish == nil {
		return nil
	}
	return t.finish(s)
}

func quoted[S ~string](words []S) (all []string) {
	for _, word := range words {
		all = append(all, strconv.Quote(string(word)))
	}
	return all
}
