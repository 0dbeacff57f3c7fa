package gltf

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"kiln/formats/internal/source"
)

// identify gives a node its ID: the one in its extras, or else one from its path.
func (l *loader) identify(i int, parent *place) error {
	n, p := &l.doc.Nodes[i], &l.places[i]
	p.path = source.DerivedID(parent.path, cmp.Or(n.Name, l.meshOf(n).Name, "node"))
	written, err := readID(takeID(n.Extras))
	if err != nil {
		return fmt.Errorf("node %d (%.80q): %w", i, n.Name, err)
	}
	p.id = cmp.Or(written, p.path)
	return nil
}

// takeID removes the ID from extras, so that nothing inherits it, and returns it as it was written.
func takeID(extras any) (id any) {
	all, _ := extras.(map[string]any)
	if nested, _ := all["kiln"].(map[string]any); nested["id"] != nil {
		id = nested["id"]
		delete(nested, "id")
		if len(nested) == 0 {
			delete(all, "kiln")
		}
	}
	if flat := all["kiln_id"]; flat != nil {
		id = flat
		delete(all, "kiln_id")
	}
	return id
}

func readID(written any) (string, error) {
	switch id := written.(type) {
	case nil:
		return "", nil
	case float64:
		if id == math.Trunc(id) && math.Abs(id) < 1<<53 {
			return strconv.FormatInt(int64(id), 10), nil
		}
	case string:
		if len(id) <= source.MaxID && !strings.HasPrefix(id, "#") {
			return id, nil
		}
	}
	return "", fmt.Errorf("the id in its extras must be up to %d bytes of text that does not start with #, "+
		"or a whole number of up to 15 digits", source.MaxID)
}
