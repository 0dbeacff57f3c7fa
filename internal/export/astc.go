package export

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"kiln/internal/export/container"
)

// FindASTCEncoder returns the path of Arm's astcenc.
func FindASTCEncoder() (string, error) {
	if given := os.Getenv("KILN_ASTCENC"); given != "" {
		path, err := exec.LookPath(given)
		if err != nil {
			return "", &ProfileError{fmt.Errorf("KILN_ASTCENC is %s, which is not a program", given)}
		}
		return filepath.Abs(path)
	}
	// Arm's own builds are named for the instructions that they need.
	for _, build := range []string{"", "-neon", "-sse4.1", "-sse2", "-avx2"} {
		if path, err := exec.LookPath("astcenc" + build); err == nil {
			return path, nil
		}
	}
	return "", &ProfileError{errors.New("ASTC needs Arm's astcenc: install it (apt install astcenc), or set KILN_ASTCENC to its path")}
}

// runASTCEncoder returns the blocks of an EXR or PNG image, and the same kind of image decoded from them.
func runASTCEncoder(ctx context.Context, f container.Format, source []byte, size int) (blocks, decoded []byte, err error) {
	const headerBytes = 16
	program, err := FindASTCEncoder()
	if err != nil {
		return nil, nil, err
	}
	dir, err := os.MkdirTemp("", "kiln-astc")
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // the system clears what stays
	profile, kind := "l", ".png"
	if f.Float {
		profile, kind = "h", ".exr"
	} else if f.SRGB {
		profile = "s"
	}
	in, packed, out := filepath.Join(dir, "in"+kind), filepath.Join(dir, "blocks.astc"), filepath.Join(dir, "out"+kind)
	if err := os.WriteFile(in, source, 0o600); err != nil {
		return nil, nil, err
	}
	for _, args := range [][]string{{"-c" + profile, in, packed, fmt.Sprintf("%dx%[1]d", f.Side), "-medium"}, {"-d" + profile, packed, out}} {
		if said, err := exec.CommandContext(ctx, program, append(args, "-j", "1", "-silent")...).CombinedOutput(); ctx.Err() != nil {
			return nil, nil, ctx.Err()
		} else if err != nil {
			return nil, nil, fmt.Errorf("%s failed (%w): %.300s", program, err, strings.TrimSpace(string(said)))
		}
	}
	blocks, _ = os.ReadFile(packed)
	if len(blocks) != headerBytes+size || !bytes.HasPrefix(blocks, []byte("\x13\xab\xa1\x5c")) {
		return nil, nil, fmt.Errorf("%s did not write the ASTC file that was asked for", program)
	}
	decoded, err = os.ReadFile(out)
	return blocks[headerBytes:], decoded, err
}

// raster is an image of any kind of texel, top row first.
type raster[T any] struct {
	width, height int
	pix           []T
}

func (r raster[T]) upsideDown() raster[T] {
	out := raster[T]{r.width, r.height, make([]T, 0, len(r.pix))}
	for y := r.height - 1; y >= 0; y-- {
		out.pix = append(out.pix, r.pix[y*r.width:][:r.width]...)
	}
	return out
}

// strip lays the blocks of all levels in one image, in order, so that astcenc is started once for a
// texture. The first level keeps its place at the top left.
func strip[T any](levels []raster[T], f container.Format) raster[T] {
	side, count := f.Side, 0
	for _, l := range levels {
		count += f.Bytes(l.width, l.height) / 16
	}
	across := (levels[0].width + side - 1) / side
	out := raster[T]{width: across * side, height: (count + across - 1) / across * side}
	out.pix = make([]T, out.width*out.height)
	block := 0
	for _, l := range levels {
		for top := 0; top < l.height; top += side {
			for left := 0; left < l.width; left, block = left+side, block+1 {
				corner := block/across*side*out.width + block%across*side
				for i := range side * side {
					x, y := i%side, i/side
					out.pix[corner+y*out.width+x] = l.pix[min(top+y, l.height-1)*l.width+min(left+x, l.width-1)]
				}
			}
		}
	}
	return out
}

// compressASTC returns the blocks of each level, and the first level as it decodes.
func compressASTC[T any](ctx context.Context, levels []raster[T], f container.Format,
	write func(raster[T]) []byte, read func([]byte) (raster[T], error)) (blocks [][][]byte, first raster[T], err error) {
	all := strip(levels, f)
	packed, file, err := runASTCEncoder(ctx, f, write(all), f.Bytes(all.width, all.height))
	if err != nil {
		return nil, first, err
	}
	decoded, err := read(file)
	if err != nil || decoded.width != all.width || decoded.height != all.height {
		return nil, first, errors.Join(errors.New("cannot read the image that astcenc decoded"), err)
	}
	for _, l := range levels {
		size := f.Bytes(l.width, l.height)
		blocks, packed = append(blocks, [][]byte{packed[:size]}), packed[size:]
	}
	first = raster[T]{width: levels[0].width, height: levels[0].height}
	for y := range first.height {
		first.pix = append(first.pix, decoded.pix[y*decoded.width:][:first.width]...)
	}
	return blocks, first, nil
}
