package baked

import (
	"bytes"
	"cmp"
	"encoding/json"
	"path/filepath"

	"kiln/internal/base/ledger"
)

// inputsName is the file that says what a bake was made from. It is apart from the manifest, which engines watch.
const inputsName = "inputs.json"

// Input is one thing that a bake was made from: the settings, a scene file or a source of light.
type Input struct {
	File   string            `json:"file"`
	Name   string            `json:"name,omitempty"` // of a source of light
	Values map[string]string `json:"values"`
}

// Inputs reads what the bake was made from. If it does not say, the error is an [fs.ErrNotExist].
func (f *Folder) Inputs() ([]Input, error) {
	inputs, err := readJSON[[]Input](filepath.Join(f.dir, inputsName))
	return *cmp.Or(inputs, new([]Input)), err
}

func isInputs(text []byte) bool {
	var held []Input
	return json.Unmarshal(text, &held) == nil && bytes.Equal(IndentedJSON(held), text)
}

// WriteInputs records what the folder was made from.
func (w *Writer) WriteInputs(inputs []Input) error {
	return w.files.Write(ledger.File{Name: inputsName, Data: IndentedJSON(inputs)})
}
