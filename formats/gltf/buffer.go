package gltf

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"kiln/formats/internal/meshopt"
)

// cached returns the value kept under key, and makes it the first time.
func cached[K comparable, V any](cache map[K]V, key K, build func() (V, error)) (V, error) {
	if value, ok := cache[key]; ok {
		return value, nil
	}
	value, err := build()
	if err == nil {
		cache[key] = value
	}
	return value, err
}

func (l *loader) buffer(i int) ([]byte, error) {
	return cached(l.buffers, i, func() ([]byte, error) {
		b, err := element(l.doc.Buffers, "buffer", i)
		if err != nil {
			return nil, err
		}
		data, name := l.blob, fmt.Sprint("buffer ", i)
		switch {
		case isData(b.URI):
			data, err = decodeData(b.URI)
		case b.URI != "":
			name += fmt.Sprintf(" (%.200q)", fileName(b.URI))
			data, err = l.bufferFile(fileName(b.URI))
		case i > 0 || data == nil:
			err = damaged("it has no data")
		}
		if err == nil && len(data) < int(b.ByteLength) {
			err = fmt.Errorf("it has %d of its %d bytes: %w", len(data), b.ByteLength, errTruncated)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		return data, nil
	})
}

func (l *loader) bufferFile(name string) ([]byte, error) {
	path, err := l.out.Locate(l.folder, name)
	if err != nil {
		return nil, err
	}
	// Vertices go into the output, so a scene must not pass off any file it likes as vertices.
	if !slices.Contains([]string{".bin", ".glbin", ".glbuf"}, strings.ToLower(filepath.Ext(path))) {
		return nil, errors.New("a buffer's file must end in .bin; rename it, or export the scene as .glb")
	}
	data, err := l.out.Read(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the file is missing; put it beside the scene, or export the scene as .glb")
	}
	if err != nil {
		return nil, err
	}
	return data, l.spend(len(data))
}

func isData(uri string) bool { return strings.HasPrefix(uri, "data:") }

func decodeData(uri string) ([]byte, error) {
	_, payload, found := strings.Cut(uri, ";base64,")
	data, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(payload, "="))
	if !found || err != nil {
		return nil, damaged("its data URI is not valid base64")
	}
	return data, nil
}

// fileName undoes percent-encoding. Some exporters write names raw, as in "100% wool.png".
func fileName(uri string) string {
	if name, err := url.PathUnescape(uri); err == nil {
		return name
	}
	return uri
}

func (l *loader) view(i int) ([]byte, error) {
	return cached(l.views, i, func() ([]byte, error) {
		v, err := element(l.doc.BufferViews, "buffer view", i)
		if err != nil {
			return nil, err
		}
		if packed := cmp.Or(v.Extensions.KHR, v.Extensions.EXT); packed != nil {
			return l.unpack(i, packed)
		}
		return l.cut(i, v.span)
	})
}

func (l *loader) unpack(view int, p *packedView) ([]byte, error) {
	data, err := l.cut(view, p.span)
	if err == nil {
		err = l.allocate(int(p.Count) * int(p.ByteStride))
	}
	if err != nil {
		return nil, err
	}
	if data, err = meshopt.Decode(data, int(p.Count), int(p.ByteStride), p.Mode, p.Filter); err != nil {
		return nil, damaged("buffer view %d: %w", view, err)
	}
	return data, nil
}

func (l *loader) cut(view int, s span) ([]byte, error) {
	data, err := l.buffer(s.Buffer)
	if err != nil {
		return nil, err
	}
	end := int(s.ByteOffset) + int(s.ByteLength)
	if end > len(data) {
		return nil, damaged("buffer view %d ends at byte %d of a buffer of %d", view, end, len(data))
	}
	return data[s.ByteOffset:end:end], nil
}
