// Package codec turns a value, and all that it points to, into bytes and back.
//
// Unlike gob it keeps every bit (gob turns −0 into 0), unexported fields, the difference between nil
// and empty, and which pointers are shared. A field is carried unless it is named as one to leave
// out, and one that cannot be carried is an error, so none is ever dropped in silence. Reading is safe
// on any input. Both ends must have the same Schema, and be little-endian.
package codec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"
)

// Codec writes and reads values of one type. It is safe for concurrent use.
type Codec[T any] struct {
	root   *form
	schema [16]byte
	err    error
}

// form is how the values of one type are coded.
type form struct {
	reflect.Type
	flat   bool // numbers with no padding between them, which are copied as they lie
	elem   *form
	fields []field
	// runs are the stretches of memory that make up its bytes, if it points at nothing.
	runs []run
}

type run struct{ offset, size uintptr }

// appendRuns appends those of a form at some offset, and joins any that touch.
func appendRuns(runs []run, f *form, offset uintptr) []run {
	for _, r := range f.runs {
		if last := len(runs) - 1; last >= 0 && runs[last].offset+runs[last].size == offset+r.offset {
			runs[last].size += r.size
		} else {
			runs = append(runs, run{offset + r.offset, r.size})
		}
	}
	return runs
}

type field struct {
	*form
	offset uintptr
}

// New returns the codec of T. The fields to leave out are named as "package.Type.Field".
func New[T any](leaveOut ...string) *Codec[T] {
	s := describer{forms: map[reflect.Type]*form{}, leaveOut: leaveOut, unmet: slices.Clone(leaveOut)}
	root := s.form(reflect.TypeFor[T](), reflect.TypeFor[T]().String())
	if s.err == nil && len(s.unmet) > 0 {
		s.err = fmt.Errorf("%s has no field %s to leave out", root, s.unmet[0])
	}
	return &Codec[T]{root, xxh3.HashString128(s.text.String()).Bytes(), s.err}
}

// Schema names the fields that are carried, with their order and kinds.
func (c *Codec[T]) Schema() [16]byte { return c.schema }

type describer struct {
	forms           map[reflect.Type]*form
	leaveOut, unmet []string
	text            strings.Builder
	err             error
}

func (s *describer) form(t reflect.Type, where string) *form {
	fmt.Fprintf(&s.text, "%s %s %s;", where, t, t.Kind())
	if known := s.forms[t]; known != nil {
		return known
	}
	f := &form{Type: t}
	s.forms[t] = f
	switch kind := t.Kind(); {
	case kind == reflect.Bool || kind == reflect.String:
	case kind >= reflect.Int && kind <= reflect.Float64 && kind != reflect.Uintptr:
		f.flat = true
		fmt.Fprint(&s.text, t.Size())
	case kind == reflect.Array || kind == reflect.Slice || kind == reflect.Pointer:
		f.elem = s.form(t.Elem(), where)
		f.flat = kind == reflect.Array && f.elem.flat
	case kind == reflect.Struct:
		s.listFields(f)
	default:
		s.err = fmt.Errorf("%s is a %s, which cannot be encoded: give it another type, or name it as a field to "+
			"leave out", where, kind)
	}
	if f.flat || t.Kind() == reflect.Bool {
		f.runs = []run{{0, t.Size()}}
	}
	return f
}

func (s *describer) listFields(f *form) {
	var flatBytes uintptr
	for one := range f.Fields() {
		name := f.String() + "." + one.Name
		if slices.Contains(s.leaveOut, name) {
			s.unmet = slices.DeleteFunc(s.unmet, func(other string) bool { return other == name })
			continue
		}
		inner := s.form(one.Type, name)
		f.fields = append(f.fields, field{inner, one.Offset})
		if inner.flat {
			flatBytes += inner.Size()
		}
	}
	f.flat = flatBytes == f.Size()
	if !slices.ContainsFunc(f.fields, func(one field) bool { return one.runs == nil }) {
		for _, one := range f.fields {
			f.runs = appendRuns(f.runs, one.form, one.offset)
		}
	}
}
