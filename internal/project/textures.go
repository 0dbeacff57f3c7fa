package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"kiln/bake/plan"
	"kiln/internal/project/assets"
	"kiln/scene"
)

// decoded chooses the textures that Kiln decodes: those that tracing reads, and those that it converts for engines.
func (l *Loader) decoded(m *scene.Material) []*scene.Texture {
	traced := assets.Traced(m)
	return slices.DeleteFunc(m.Textures(), func(t *scene.Texture) bool {
		return !slices.Contains(traced, t) && l.Assets.Cost(t.Image).Converting == 0
	})
}

// reserveToPrepare takes the memory for a scene that has been read: its meshes, some working room, and
// as many of its decoded images as fit. It returns the size of those.
func (l *Loader) reserveToPrepare(
	memory *reservation, f *sceneFile, objects []scene.Object, options []scene.Options,
) (bitmaps int64, err error) {
	var largest []scene.Hash // the images that need most memory at one time
	var largestBytes int64
	consider := func(images ...scene.Hash) {
		if bytes, _ := l.Assets.Decoding(images); bytes > largestBytes {
			largest, largestBytes = images, bytes
		}
	}
	working := plan.PrepareBytes(objects, options)
	meshes := map[*scene.Mesh]bool{}
	var materials [][]*scene.Material
	for _, o := range objects {
		if !meshes[o.Mesh] {
			meshes[o.Mesh] = true
			working += o.Mesh.Bytes()
		}
		materials = append(materials, o.Materials)
		consider(assets.Images(assets.Traced, o.Materials)...)
	}
	all := assets.Images(l.decoded, materials...)
	for _, image := range all {
		consider(image)
	}
	memory.restart()
	if largestBytes > working && working+largestBytes > l.Limits.Reading {
		what := f.images[l.Assets.Largest(largest)]
		if len(largest) > 1 {
			what += fmt.Sprintf(", with the %d more of its object,", len(largest)-1)
		}
		return 0, l.Limits.Refuse("decoding "+what, working+largestBytes, "scale it down")
	}
	wanted, scratch := l.Assets.Decoding(all)
	textures := max(min(wanted, l.Limits.Reading-working), largestBytes)
	return max(textures-scratch, 0), memory.take(working + textures)
}

func (l *Loader) warnOfDamage(ctx context.Context, f *sceneFile, names map[scene.Hash]string) error {
	for _, image := range assets.Images(l.decoded, assets.MaterialsOf(f.objects)...) {
		damage, err := l.damageOf(image)
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if damage != "" {
			const format = "%s cannot be used, so the material's plain colour stands in: %v"
			f.warnings = append(f.warnings, scene.Warnf(format, names[image], errors.New(damage)))
		}
	}
	return nil
}

// damageOf says what is wrong with an image, or nothing. Only decoding can tell, and a warm cache spares
// a bake that, so the cache keeps the answer too.
func (l *Loader) damageOf(image scene.Hash) (string, error) {
	const quickToDecode = 256 << 10 // bytes; a file in the cache would cost more
	if l.Assets.Cost(image).Bitmap <= quickToDecode {
		return l.Assets.Damage(image)
	}
	key := hashOfText("damage", image)
	if answer := l.Cache.Get(key); len(answer) > 0 {
		return string(answer[1:]), nil
	}
	damage, err := l.Assets.Damage(image)
	if err == nil {
		_ = l.Cache.Put(key, []byte(":"+damage)) // an entry cannot be empty, and losing it costs only time
	}
	return damage, err
}
