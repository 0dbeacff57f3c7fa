package encode

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/color"
	"os"
	"os/exec"
	"path/filepath"

	"kiln/formats/exr"
	"kiln/formats/ktx2"
	"kiln/formats/texture"
	"kiln/scene"
)

// FindASTCEncoder returns the path of Arm's astcenc.
func FindASTCEncoder() (string, error) {
	if given := os.Getenv("KILN_ASTCENC"); given != "" {
		path, err := exec.LookPath(given)
		if err != nil {
			return "", fmt.Errorf("KILN_ASTCENC is %s, which is not a program", given)
		}
		return filepath.Abs(path)
	}
	// Arm's own builds are named for the instructions that they need.
	for _, build := range []string{"", "-neon", "-sse4.1", "-sse2", "-avx2"} {
		if path, err := exec.LookPath("astcenc" + build); err == nil {
			return path, nil
		}
	}
	return "", errors.New("ASTC needs Arm's astcenc: install it (apt install astcenc), or set KILN_ASTCENC to its path")
}

// runASTCEncoder returns the blocks of an image, and the EXR or PNG file that they decode to.
func runASTCEncoder(ctx context.Context, f ktx2.Format, from Image) (blocks, decoded []byte, err error) {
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
	var source []byte
	profile, kind := "l", ".png"
	if f.SRGB {
		profile = "s"
	}
	if f.HDR {
		profile, kind = "h", ".exr"
		source = exr.Encode(pictureOf(from))
	} else {
		source = PNG(convert(from, ToBytes), 4)
	}
	in, packed, out := filepath.Join(dir, "in"+kind), filepath.Join(dir, "blocks.astc"), filepath.Join(dir, "out"+kind)
	if err := os.WriteFile(in, source, 0o600); err != nil {
		return nil, nil, err
	}
	block := fmt.Sprintf("%dx%[1]d", f.Side)
	for _, args := range [][]string{{"-c" + profile, in, packed, block, "-medium"}, {"-d" + profile, packed, out}} {
		said, err := exec.CommandContext(ctx, program, append(args, "-j", "1", "-silent")...).CombinedOutput()
		if err != nil {
			err = fmt.Errorf("%s failed (%w): %.300s", program, err, bytes.TrimSpace(said))
			return nil, nil, cmp.Or(ctx.Err(), err)
		}
	}
	blocks, _ = os.ReadFile(packed)
	if len(blocks) != headerBytes+f.Bytes(from.Width, from.Height) || string(blocks[:4]) != "\x13\xab\xa1\x5c" {
		return nil, nil, fmt.Errorf("%s did not write the ASTC file that was asked for", program)
	}
	decoded, err = os.ReadFile(out)
	return blocks[headerBytes:], decoded, err
}

// readImage decodes an EXR file, or else a PNG.
func readImage(file []byte, isEXR bool) (r Image, err error) {
	if isEXR {
		r.Width, r.Height, r.Pix, err = exr.DecodeRGBA(file)
		return convert(r, func(c scene.RGBA) scene.RGBA { return Opaque(c.RGB) }), err
	}
	b, err := texture.Decode(file)
	if err != nil {
		return r, err
	}
	return Paint(b.Width, b.Height, func(i int) scene.RGBA {
		return numbersOf(color.NRGBA{b.Pix[4*i], b.Pix[4*i+1], b.Pix[4*i+2], b.Pix[4*i+3]})
	}), nil
}

// strip lays the blocks of all levels in one image, in order, so that astcenc is started once for a
// texture. The first level keeps its place at the top left.
func strip(levels []Image, f ktx2.Format) Image {
	side, count := f.Side, 0
	for _, l := range levels {
		count += f.Bytes(l.Width, l.Height) / blockBytes
	}
	across := (levels[0].Width + side - 1) / side
	out := Image{Width: across * side, Height: (count + across - 1) / across * side}
	out.Pix = make([]scene.RGBA, out.Width*out.Height)
	block := 0
	for _, l := range levels {
		for top := 0; top < l.Height; top += side {
			for left := 0; left < l.Width; left, block = left+side, block+1 {
				corner := block/across*side*out.Width + block%across*side
				for i := range side * side {
					x, y := i%side, i/side
					out.Pix[corner+y*out.Width+x] = l.Pix[min(top+y, l.Height-1)*l.Width+min(left+x, l.Width-1)]
				}
			}
		}
	}
	return out
}

// compressASTC returns the blocks of each level, and the first level as it decodes.
func compressASTC(ctx context.Context, f ktx2.Format, levels []Image) (blocks [][][]byte, first Image, err error) {
	all := strip(levels, f)
	packed, file, err := runASTCEncoder(ctx, f, all)
	if err != nil {
		return nil, first, err
	}
	decoded, err := readImage(file, f.HDR)
	if err != nil || decoded.Width != all.Width || decoded.Height != all.Height {
		return nil, first, errors.Join(errors.New("cannot read the image that astcenc decoded"), err)
	}
	for _, l := range levels {
		size := f.Bytes(l.Width, l.Height)
		blocks = append(blocks, [][]byte{packed[:size]})
		packed = packed[size:]
	}
	width := levels[0].Width
	first = Paint(width, levels[0].Height, func(i int) scene.RGBA { return decoded.Pix[i/width*all.Width+i%width] })
	return blocks, first, nil
}
