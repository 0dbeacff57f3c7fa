package config

import (
	"encoding/json"
	"errors"
)

// A shape is a piece of JSON Schema.
type shape map[string]any

// Schema returns a JSON Schema of kiln.toml, for editors. It allows all that Load does. Load also
// checks what a schema cannot, such as one key against another.
func Schema() []byte {
	tables := shape{}
	addTables(tables, new(Config).allTables())
	schema, _ := json.MarshalIndent(shape{ // it holds only text and finite numbers
		"$schema": "http://json-schema.org/draft-07/schema#", "title": FileName,
		"type": "object", "properties": tables, "additionalProperties": false,
	}, "", "  ")
	return append(schema, '\n')
}

func addTables(properties shape, tables []table) {
	for _, t := range tables {
		own := t.keys.shape()
		addTables(own["properties"].(shape), t.tables)
		if t.next != nil {
			own = shape{"type": "array", "items": own}
		}
		properties[t.shortName()] = own
	}
}

func (ks keys) shape() shape {
	properties, required := shape{}, []string{}
	for _, k := range ks {
		property := shapeOf(k.parse)
		property["description"] = k.description
		if k.byDefault != nil {
			property["default"] = k.byDefault
		}
		if k.missing != "" {
			required = append(required, k.name)
		}
		properties[k.name] = property
	}
	return shape{"type": "object", "properties": properties, "required": required, "additionalProperties": false}
}

// shapeOf learns what a parser wants from its refusal of null, which TOML does not have.
func shapeOf[V any](parse func(any) (V, error)) shape {
	_, err := parse(nil)
	return wantedBy(err)
}

func wantedBy(err error) shape {
	if list, ok := errors.AsType[badItem](err); ok {
		item := wantedBy(list.error)
		return shape{"anyOf": []shape{{"type": "array", "items": item}, item}}
	}
	r, _ := errors.AsType[refusal](err)
	return r.shape
}
