package config

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl64"
	"golang.org/x/text/encoding"
	encodings "golang.org/x/text/encoding/unicode"

	"kiln/scene"
)

// Draft is kiln.toml while it is being edited. Its methods take values as Go has them, and nil takes a key away. The
// first failure ends the edit, and Editor.Edit returns it.
type Draft struct {
	Config *Config // as the draft now reads

	text     string // as UTF-8, without a byte-order mark
	encoding encoding.Encoding
	newline  string
	err      error
}

var encodingsByMark = map[string]encoding.Encoding{
	"\xef\xbb\xbf": encodings.UTF8BOM,
	"\xff\xfe":     encodings.UTF16(encodings.LittleEndian, encodings.UseBOM),
	"\xfe\xff":     encodings.UTF16(encodings.BigEndian, encodings.UseBOM),
}

func newDraft(file []byte) (*Draft, error) {
	c, err := parse(file, nil)
	if err != nil {
		return nil, err
	}
	source, err := decode(file)
	d := &Draft{Config: c, text: string(source), encoding: encoding.Nop, newline: "\n"}
	for mark, e := range encodingsByMark {
		if bytes.HasPrefix(file, []byte(mark)) {
			d.encoding = e
		}
	}
	if strings.Contains(d.text, "\r\n") {
		d.newline = "\r\n"
	}
	return d, err
}

func (d *Draft) file() ([]byte, error) {
	file, err := d.encoding.NewEncoder().Bytes([]byte(d.text))
	return file, cmp.Or(d.err, err)
}

func (d *Draft) fail(err error) { d.err = cmp.Or(d.err, err) }

// check reads the draft again.
func (d *Draft) check() {
	if d.err != nil {
		return
	}
	c, err := parse([]byte(d.text), nil)
	d.Config = cmp.Or(c, d.Config)
	d.fail(err)
}

func item(list string, index int) string { return join(list, strconv.Itoa(index)) }

// Set writes a key of a [table], named as in "trace.samples".
func (d *Draft) Set(name string, value any) {
	table, key, _ := strings.Cut(name, ".")
	d.put(table, key, value)
	d.check()
}

// Typed reads what a user typed for the named key, as --set does.
func Typed(name, word string) any {
	table, key, _ := strings.Cut(name, ".")
	t, _ := new(Config).table(table)
	value := setValue(t.keys.find(key), strings.TrimSpace(word))
	if text, ok := value.(malformed); ok {
		return string(text)
	}
	return value
}

// SetOn writes a key of a light or an object: in its [[light]] if it has one, and otherwise in a rule for its ID.
func (d *Draft) SetOn(id, name, key string, value any) {
	defer d.check()
	put := func(table string) {
		d.put(table, key, value)
		if key == "intensity" && value != nil {
			d.put(table, "lumens", nil)
		}
	}
	if strings.HasPrefix(id, FileName+"#") {
		put(d.lightTable(id, name))
		return
	}
	i := d.ruleFor(id, key)
	switch {
	case i >= 0:
	case value == nil:
		return
	default:
		line := "id = " + quote(id)
		if !strings.HasSuffix(id, name) {
			line += "  # " + quote(name)
		}
		i = len(d.Config.Rules)
		d.appendLines("[[object]]", line)
	}
	put(item("object", i))
	if len(outlineOf(d.text).keys[item("object", i)]) == 1 {
		d.removeTable(item("object", i)) // a rule must set something
	}
}

// ruleFor returns the last rule for an ID alone, or −1 if there is none or a later one may overrule its key.
func (d *Draft) ruleFor(id, key string) int {
	for i, r := range slices.Backward(d.Config.Rules) {
		switch {
		case r.ID == id && r.File == "" && r.Name == "" && r.Material == "":
			return i
		case r.sets(key) && (r.ID == "" || matchID(r.ID, id)):
			return -1
		}
	}
	return -1
}

func (r *Rule) sets(key string) bool {
	return slices.ContainsFunc(slices.Concat(r.forObjects, r.forLights), func(c control) bool {
		return c.name == key || c.name == "lumens" && key == "intensity"
	})
}

// AddSky writes a [sky] that gives the same light as one from elsewhere, such as a scene's, unless the file has one.
func (d *Draft) AddSky(sky Sky) {
	if d.Config.Sky.Given {
		return
	}
	defaults := Default().Sky
	defaults.Model = sky.Model
	plain, ks := defaults.table().keys, sky.table().keys
	plain.fillDefaults(map[string]any{"model": nil})
	d.appendLines("[sky]")
	for i, k := range ks {
		switch {
		case k.name == "emit" && sky.Off:
			d.put("sky", k.name, false)
		case k.name == "model" && sky.Model != "none", ks.applies(k) && k.load() != plain[i].load():
			d.put("sky", k.name, k.load())
		}
	}
	d.check()
}

// AddLight writes a directional or point light as a [[light]], and returns its ID.
func (d *Draft) AddLight(l scene.Light) string {
	place, size := "position = "+literal(l.Position), "radius = "+literal(l.Radius)
	if l.Type == scene.Directional {
		place = "direction = " + literal(l.Direction.Wide())
		size = "angle = " + literal(mgl64.RadToDeg(2*float64(l.Radius)))
	}
	d.appendLines("[[light]]", "name = "+quote(l.Name), "type = "+quote(scene.LightTypeNames[l.Type]),
		place, "color = "+literal(l.Color), "intensity = "+literal(l.Intensity), size)
	d.check()
	if lights := d.Config.SceneLights(); d.err == nil {
		return lights[len(lights)-1].ID
	}
	return ""
}

// RemoveLight takes a [[light]] away.
func (d *Draft) RemoveLight(id, name string) {
	table := d.lightTable(id, name)
	if outlineOf(d.text).opened[table].inline {
		d.fail(fmt.Errorf("%s has light = [...] in place of [[light]] tables, so remove it by hand", FileName))
	}
	if d.err == nil {
		d.removeTable(table)
	}
	d.check()
}

func (d *Draft) lightTable(id, name string) string {
	i := slices.IndexFunc(d.Config.SceneLights(), func(l scene.Light) bool { return l.ID == id })
	if i < 0 {
		d.fail(fmt.Errorf("%s no longer has the light %s", FileName, show(name)))
	}
	return item("light", i)
}

// literal writes a value as TOML, as a person would: numbers have no more digits than matter.
func literal(value any) string {
	round := func(n float64, format byte, digits int) string {
		n, _ = strconv.ParseFloat(strconv.FormatFloat(n, format, digits, 64), 64)
		return show(n)
	}
	switch v := value.(type) {
	case string:
		return quote(v)
	case float32:
		return literal(float64(v))
	case float64:
		return round(v, 'g', 6)
	case scene.RGB:
		return literal([]any{v.R, v.G, v.B})
	case mgl64.Vec3:
		return "[" + round(v[0], 'f', 4) + ", " + round(v[1], 'f', 4) + ", " + round(v[2], 'f', 4) + "]"
	case []any:
		items := make([]string, len(v))
		for i := range v {
			items[i] = literal(v[i])
		}
		return "[" + strings.Join(items, ", ") + "]"
	}
	return show(value)
}
