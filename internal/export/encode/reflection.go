package encode

import (
	"context"
	"fmt"
	"slices"

	"kiln/formats/ktx2"
	"kiln/internal/export/bc6h"
	"kiln/scene"
)

// addCubemap encodes a reflection probe: as BC6H where the light is, if that holds it, and else as it was baked.
func (c *Chunk) addCubemap(ctx context.Context, index int, entry Object) (err error) {
	mips := c.Reflections[index].Mips
	if c.Profile.MirrorX {
		mips = mirrored(mips)
	}
	t, container := ktx2.Cube(mips), "ktx2"
	if c.Profile.Encoding == "bc6h" && !scene.CubeNeedsFloats(mips) {
		t.Format, container = ktx2.BC6H, c.Profile.Container
		for level, faces := range mips {
			for i, face := range faces {
				if t.Levels[level][i], _, err = bc6h.Encode(ctx, face, nil, c.floor); err != nil {
					return err
				}
			}
		}
	}
	entry["cubemap"] = c.add(fmt.Sprint("reflection-", index), contain(t, container), &c.Memory.Reflections)[0]
	return nil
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
