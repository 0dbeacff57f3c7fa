package export

import (
	"context"
	"slices"

	"kiln/formats/baked"
	"kiln/formats/ktx2"
	"kiln/internal/export/bc6h"
	"kiln/internal/export/container"
	"kiln/probe"
	"kiln/scene"
)

// cubemap encodes a reflection probe: as BC6H where the light is, if that holds it, and else as it was baked.
func (e *encoder) cubemap(ctx context.Context, mips [][6]*scene.Picture) (*texture, error) {
	if e.Target == "unity" {
		mips = mirrored(mips)
	}
	if floats := scene.CubeNeedsFloats(mips); floats || e.Encoding != "bc6h" {
		t := &texture{kind: "ktx2", files: [][]byte{ktx2.Cube(mips).Encode()}, levels: len(mips)}
		for _, faces := range mips {
			t.memory += int64(6 * floatTexelBytes(floats) * len(faces[0].Pix))
		}
		return t, nil
	}
	t := container.Texture{Format: container.BC6H, Width: mips[0][0].Width, Height: mips[0][0].Height}
	for _, faces := range mips {
		level := make([][]byte, len(faces))
		for i, face := range faces {
			var err error
			if level[i], _, err = bc6h.Encode(ctx, face, nil, e.floor); err != nil {
				return nil, err
			}
		}
		t.Levels = append(t.Levels, level)
	}
	return e.contain(t), nil
}

// volumeBytes returns what a GPU holds of a probe volume.
func volumeBytes(v *probe.Volume) int64 {
	const lightTextures, otherTextures = 7, 2
	light := lightTextures * (1 + len(v.Probes[0].Groups)) * floatTexelBytes(baked.VolumeNeedsFloats(v))
	return int64(len(v.Probes) * (light + otherTextures*floatTexelBytes(false)))
}

// mirrored returns the cubemap of a world whose X is negated.
func mirrored(mips [][6]*scene.Picture) [][6]*scene.Picture {
	mips = slices.Clone(mips)
	for i := range mips {
		faces := &mips[i]
		faces[0], faces[1] = faces[1], faces[0]
		for k, face := range faces {
			faces[k] = &scene.Picture{Width: face.Width, Height: face.Height, Pix: slices.Clone(face.Pix)}
			for row := range slices.Chunk(faces[k].Pix, face.Width) {
				slices.Reverse(row)
			}
		}
	}
	return mips
}
