package gltf

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
)

const (
	glbMagic  = "glTF"
	chunkJSON = "JSON"
	chunkBin  = "BIN\x00"
)

// SplitGLB returns the JSON of a GLB, and its buffer if it has one.
func SplitGLB(data []byte) (text, blob []byte, err error) {
	if len(data) < 12 {
		return nil, nil, errTruncated
	}
	if version := binary.LittleEndian.Uint32(data[4:]); version != 2 {
		return nil, nil, fmt.Errorf("its GLB version is %d; export the scene as glTF 2.0", version)
	}
	size := int(binary.LittleEndian.Uint32(data[8:]))
	if size > len(data) {
		return nil, nil, fmt.Errorf("it has %d of its %d bytes: %w", len(data), size, errTruncated)
	}
	for rest := data[12:max(size, 12)]; len(rest) >= 8; {
		end := 8 + int(binary.LittleEndian.Uint32(rest))
		if end > len(rest) {
			return nil, nil, errTruncated
		}
		switch kind := string(rest[4:8]); {
		case kind == chunkJSON && text == nil:
			text = rest[8:end]
		case kind == chunkBin && blob == nil:
			blob = rest[8:end]
		}
		rest = rest[end:]
	}
	if text == nil {
		return nil, nil, damaged("the GLB has no JSON chunk")
	}
	return text, blob, nil
}

// JoinGLB undoes SplitGLB. The buffer's length must be a multiple of four.
func JoinGLB(text, blob []byte) ([]byte, error) {
	number := binary.LittleEndian.AppendUint32
	text = align(text, ' ')
	head := number(number([]byte(glbMagic), 2), 0) // the version, and room for the size
	head = append(append(number(head, uint32(len(text))), chunkJSON...), text...)
	if len(blob) > 0 {
		head = append(number(head, uint32(len(blob))), chunkBin...)
	}
	size := len(head) + len(blob)
	if size > math.MaxUint32 {
		return nil, errors.New("the meshes are over the 4 GiB that a GLB can hold")
	}
	binary.LittleEndian.PutUint32(head[8:], uint32(size))
	return slices.Concat(head, blob), nil
}

func align(data []byte, filler byte) []byte {
	return append(data, bytes.Repeat([]byte{filler}, -len(data)&3)...)
}
