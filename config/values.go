package config

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/go-gl/mathgl/mgl64"

	"kiln/scene"
)

// These bounds lie far above real values and keep a bake's arithmetic finite.
const (
	maxMetres     = 1e9
	maxIntensity  = 1e9
	maxMultiplier = 1e6
)

// Common defaults, as they are written.
var white, origin = []any{1, 1, 1}, []any{0, 0, 0}

// A parser checks a value from TOML or JSON. Its error reads on from the name of the key.
type parser[V any] func(written any) (V, error)

// A refusal says what a parser wants, in words and as far as it can as JSON Schema.
type refusal struct {
	want  string
	shape shape
	got   any
}

func (r refusal) Error() string { return fmt.Sprintf("must be %s, not %s", r.want, show(r.got)) }

func mustBe(want string, got any) error { return refusal{want: want, got: got} }

// show writes a value for a message: short, on one line, and with no control characters.
func show(v any) string {
	switch v := v.(type) {
	case string:
		if short := fmt.Sprintf("%.80s", v); short != v {
			return strconv.Quote(short + "…")
		}
		return strconv.Quote(v)
	case float64:
		return decimal(v + 0) // adding zero turns −0 into 0
	case []any:
		var items []string
		for _, item := range v[:min(len(v), 5)] {
			items = append(items, show(item))
		}
		if len(v) > len(items) {
			items = append(items, "…")
		}
		return "[" + strings.Join(items, ", ") + "]"
	case map[string]any:
		return "a table"
	case nil:
		return "null"
	}
	return fmt.Sprint(v)
}

func decimal(n float64) string {
	if size := math.Abs(n); size >= 1e-6 && size <= 1e6 {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return strconv.FormatFloat(n, 'g', -1, 64)
}

// number returns v if it is a finite number of any type.
func number(v any) (float64, bool) {
	switch v := v.(type) {
	case int:
		return float64(v), true
	case int64:
		return float64(v), true
	case float64:
		return v, !math.IsNaN(v) && !math.IsInf(v, 0)
	}
	return 0, false
}

func between(low, high float64) parser[float64] {
	return func(v any) (float64, error) {
		if n, ok := number(v); ok && n >= low && n <= high {
			return n, nil
		}
		want := fmt.Sprintf("a number from %s to %s", decimal(low), decimal(high))
		return 0, refusal{want, shape{"type": "number", "minimum": low, "maximum": high}, v}
	}
}

func positive(high float64) parser[float64] {
	return func(v any) (float64, error) {
		// What rounds to zero in float32 is no more use than zero.
		if n, ok := number(v); ok && n <= high && float32(n) > 0 {
			return n, nil
		}
		want := "a number above 0 and at most " + decimal(high)
		return 0, refusal{want, shape{"type": "number", "exclusiveMinimum": 0, "maximum": high}, v}
	}
}

func whole(low, high int) parser[int] {
	return func(v any) (int, error) {
		if n, ok := number(v); ok && n == math.Trunc(n) && n >= float64(low) && n <= float64(high) {
			return int(n), nil
		}
		want := fmt.Sprintf("a whole number from %d to %d", low, high)
		return 0, refusal{want, shape{"type": "integer", "minimum": low, "maximum": high}, v}
	}
}

// convert changes what a parser gives.
func convert[V, W any](parse parser[V], change func(V) W) parser[W] {
	return func(v any) (changed W, err error) {
		parsed, err := parse(v)
		if err == nil {
			changed = change(parsed)
		}
		return changed, err
	}
}

func narrow(parse parser[float64]) parser[float32] {
	return convert(parse, func(n float64) float32 { return float32(n) })
}

// optional is for a variable that stays nil unless its key is written.
func optional[V any](parse parser[V]) parser[*V] { return convert(parse, func(v V) *V { return &v }) }

// fraction reads a number from 0 to 1, or a percentage in a string.
func fraction(v any) (float64, error) {
	n, ok := number(v)
	if s, isText := v.(string); isText {
		digits, percent := strings.CutSuffix(strings.TrimSpace(s), "%")
		parsed, err := strconv.ParseFloat(strings.TrimSpace(digits), 64)
		n, ok = parsed/100, percent && err == nil
	}
	if ok && n >= 0 && n <= 1 {
		return n, nil
	}
	return 0, refusal{`a fraction from 0 to 1 or a percentage, such as 0.05 or "5%"`,
		shape{"type": []string{"number", "string"}, "minimum": 0, "maximum": 1, "pattern": `%\s*$`}, v}
}

func boolean(v any) (bool, error) {
	if b, ok := v.(bool); ok {
		return b, nil
	}
	return false, refusal{"true or false", shape{"type": "boolean"}, v}
}

// flag is a boolean that may be 0 or 1, as Blender's custom properties often are.
func flag(v any) (bool, error) {
	if n, ok := number(v); ok && (n == 0 || n == 1) {
		return n == 1, nil
	}
	if b, ok := v.(bool); ok {
		return b, nil
	}
	return false, refusal{"true or false", shape{"enum": []any{true, false, 0, 1}}, v}
}

func text(v any) (string, error) {
	if s, ok := v.(string); ok {
		return s, nil
	}
	return "", refusal{"text in quotes", shape{"type": "string"}, v}
}

func filled(v any) (string, error) {
	s, err := text(v)
	if err == nil && strings.TrimSpace(s) == "" {
		return "", errors.New("must not be empty")
	}
	return s, err
}

const slashAdvice = `write a path with forward slashes, as in "skies/noon.hdr"`

func filePath(v any) (string, error) {
	s, err := text(v)
	if strings.ContainsFunc(s, unicode.IsControl) {
		return "", fmt.Errorf("is %s, where a backslash in double quotes made a control character; %s",
			show(s), slashAdvice)
	}
	return strings.ReplaceAll(s, `\`, "/"), err
}

// matching reads a name that fits a pattern.
func matching(pattern *regexp.Regexp, want string) parser[string] {
	return func(v any) (string, error) {
		if s, ok := v.(string); ok && pattern.MatchString(s) {
			return s, nil
		}
		return "", refusal{"a name in quotes of " + want, shape{"type": "string", "pattern": pattern.String()}, v}
	}
}

func oneOf[S ~string](choices ...S) parser[S] {
	return func(v any) (S, error) {
		if s, ok := v.(string); ok && slices.Contains(choices, S(s)) {
			return S(s), nil
		}
		return "", refusal{series(quoted(choices), "or"), shape{"enum": choices}, v}
	}
}

// enum reads one of the names of an enumeration, given in the order of its values.
func enum[E ~uint8](names ...string) parser[E] {
	return convert(oneOf(names...), func(name string) E { return E(slices.Index(names, name)) })
}

// either reads a choice of two as a boolean.
func either(off, on string) parser[bool] {
	return convert(oneOf(off, on), func(name string) bool { return name == on })
}

// listOf reads an array. A lone item stands for an array of one.
func listOf[V any](parse parser[V]) parser[[]V] {
	return func(v any) ([]V, error) {
		items, ok := v.([]any)
		if !ok {
			items = []any{v}
		}
		var list []V
		for _, item := range items {
			parsed, err := parse(item)
			if err != nil {
				return nil, badItem{err}
			}
			list = append(list, parsed)
		}
		return list, nil
	}
}

// badItem is the fault of one item in a list.
type badItem struct{ error }

func (b badItem) Error() string { return "has an item that " + b.error.Error() }

// tuple reads an array of a fixed length.
func tuple[V, T any](length int, want string, parse parser[V], join func([]V) T) parser[T] {
	return convert(func(v any) ([]V, error) {
		if items, ok := v.([]any); ok && len(items) == length {
			return listOf(parse)(v)
		}
		array := shape{"type": "array", "minItems": length, "maxItems": length, "items": shapeOf(parse)}
		return nil, refusal{want, array, v}
	}, join)
}

func triple(parse parser[float64]) parser[mgl64.Vec3] {
	return tuple(3, "three numbers, [x, y, z]", parse, func(n []float64) mgl64.Vec3 { return mgl64.Vec3(n) })
}

func rgb(high float64) parser[scene.RGB] {
	return tuple(3, "three numbers, [red, green, blue]", narrow(between(0, high)),
		func(c []float32) scene.RGB { return scene.RGB{R: c[0], G: c[1], B: c[2]} })
}

var (
	degrees   = between(-3600, 3600)
	color     = rgb(maxMultiplier)
	vector    = triple(between(-maxMetres, maxMetres))
	rectangle = tuple(2, "two numbers, [width, height]", between(1e-6, 1e6),
		func(n []float64) mgl64.Vec2 { return mgl64.Vec2(n) })
)

// direction reads a vector and brings it to length one.
func direction(v any) (mgl64.Vec3, error) {
	d, err := vector(v)
	if err == nil && d.Len() < 1e-30 {
		err = mustBe("a direction with some length, such as [0, -1, 0]", v)
	}
	return d.Normalize(), err
}
