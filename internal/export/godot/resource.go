package godot

import (
	"encoding/binary"
	"fmt"

	"github.com/klauspost/compress/zstd"

	"kiln/scene"
)

// properties are named values, in order.
type properties []struct {
	name  string
	value any
}

// resource is one whose only property is a dictionary.
type resource struct {
	class, property string
	entries         properties
}

// stream is the body of a file in Godot's binary format.
type stream []byte

func (s *stream) put(values ...any) {
	for _, value := range values {
		switch v := value.(type) {
		case int:
			*s = binary.LittleEndian.AppendUint32(*s, uint32(v))
		case string:
			s.put(len(v)+1, []byte(v+"\x00"))
		default:
			*s, _ = binary.Append(*s, binary.LittleEndian, v) // the rest have a fixed size
		}
	}
}

// variant writes the number by which the format knows a value's type, and then the value.
func (s *stream) variant(value any) {
	switch v := value.(type) {
	case bool:
		s.put(2, v, [3]byte{})
	case int:
		s.put(3, v)
	case string:
		s.put(5, v)
	case scene.Box:
		s.put(15, scene.Narrow(v.Min), scene.Narrow(v.Size()))
	case properties:
		s.put(26, len(v))
		for _, entry := range v {
			s.variant(entry.name)
			s.variant(entry.value)
		}
	case []byte:
		s.put(31, len(v), v, make([]byte, -len(v)&3))
	case []int32:
		s.put(32, len(v), v)
	case []scene.Vec3:
		s.put(35, len(v), v)
	case []scene.RGBA:
		s.put(36, len(v), v)
	default:
		panic(fmt.Sprintf("a resource cannot hold %T", value))
	}
}

// encode returns a compressed .res file.
func (r resource) encode() []byte {
	const format, reservedWords = 6, 11
	var s stream
	s.put(0, 0, 4, 4, format, r.class)                     // little-endian, 32-bit reals, from Godot 4.4
	s.put(uint64(0), 0, uint64(0), [reservedWords]int32{}) // no import data, flags or UID
	s.put(1, r.property, 0, 1, "local://0")                // one name, no external resource, and one of its own
	s.put(uint64(len(s)+8), r.class, 1, 0)                 // which starts here, and has one property, by that name
	s.variant(r.entries)
	s.put([]byte("RSRC"))
	return compressed(s)
}

var compressor, _ = zstd.NewWriter(nil, zstd.WithZeroFrames(true)) // the option is valid

func compressed(body []byte) []byte {
	const zstandard, blockSize = 2, 1 << 18
	var head stream
	var blocks []byte
	head.put([]byte("RSCC"), zstandard, blockSize, len(body))
	for start := 0; start <= len(body); start += blockSize { // Godot counts an empty last block
		before := len(blocks)
		blocks = compressor.EncodeAll(body[start:min(start+blockSize, len(body))], blocks)
		head.put(len(blocks) - before)
	}
	return append(append(head, blocks...), "RSCC"...)
}
