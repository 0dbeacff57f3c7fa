// Package encode turns one baked chunk into the files of an export, and measures them as a GPU will decode them.
// It holds what all engines share. What is particular to one is behind its [Target].
package encode

import (
	"context"
	"io/fs"
	"strconv"
	"strings"

	"kiln/bake/seam"
	"kiln/config"
	"kiln/formats/baked"
	"kiln/formats/ktx2"
	"kiln/scene"
)

// Target is an engine to export for.
type Target interface {
	Traits() Traits
	// Finish edits a chunk's record and mesh, and adds any files of the engine's own. Its textures have been encoded.
	Finish(*Chunk) error
}

// Traits are how an engine differs from plain glTF.
type Traits struct {
	MirrorX      bool // its importers negate X
	BottomUp     bool // it wants block-compressed textures with their bottom row first
	Recompresses bool // its importer compresses a PNG
	FixedRange   bool // its shaders fix the range of RGBM and dLDR
	Switches     bool // Kiln's package for it switches between scenarios, so it gets them all

	// ChunkFiles is a regular expression for the names that it adds to a chunk's folder. Kiln replaces and
	// deletes only names that it knows.
	ChunkFiles string
	RootFiles  fs.FS // these go beside the manifest
	// Assemble is set if it makes files of the whole world, by the names in WorldFiles, to go beside the manifest. It
	// may read the exported files by their paths from the export's folder.
	Assemble   func(p *Profile, exported fs.FS) (map[string][]byte, error)
	WorldFiles []string
	// MeshOnly is whether a chunk keeps only its mesh and its pages, without probes, cubemaps or source UVs.
	MeshOnly bool

	// NewLayout is set if it packs pages in its own way, and not as one texture for the light and one for each map.
	NewLayout func(*Profile) Layout
	// Restitches is whether that layout closes seams again, for which it needs [Chunk.Neighbours].
	Restitches bool
}

// Layout is a way to pack a page into textures. A chunk is exported again when its layout's JSON changes.
type Layout interface {
	// Name is the manifest's "decode": what a shader must do to the colour.
	Name() string
	// Check refuses, before anything is written, if the layout is unsound or needs what the bake lacks.
	Check(*baked.Folder) error
	// Packer returns the function that fills in each page of a chunk. Several may be packed at once.
	Packer(*Chunk) func(context.Context, *Page) error
	// Decoder returns what a shader makes of a filtered read of one form of the light.
	Decoder(form string) seam.Decoder
	// Advice says how to make uncompressed textures smaller, and how to make any more accurate.
	Advice() (smaller, finer string)
}

// Profile is an [[export]] with its target, and the bake that it is made from.
type Profile struct {
	config.Export
	Traits
	Engine Target
	Layout Layout
	Config *config.Config
	Bake   *baked.Folder
}

// NewProfile binds a profile to its target and a bake.
func NewProfile(e config.Export, target Target, c *config.Config, bake *baked.Folder) *Profile {
	p := &Profile{Export: e, Traits: target.Traits(), Engine: target, Config: c, Bake: bake}
	p.Layout = standard{p}
	if p.NewLayout != nil {
		p.Layout = p.NewLayout(p)
	}
	return p
}

// IsRanged reports whether the light is RGBM or dLDR.
func (p *Profile) IsRanged() bool { return p.Layout.Name() == "rgbm" || p.Layout.Name() == "dldr" }

// Ceiling returns the brightest light that the profile holds, or 0 if it holds any.
func (p *Profile) Ceiling() float64 {
	if p.Layout.Name() == "linear" && p.Encoding != "exr" {
		return scene.LargestHalf
	}
	return p.Range
}

// ASTC returns a profile's block format, and whether its encoding uses that.
func ASTC(e *config.Export) (f ktx2.Format, used bool) {
	width, _, _ := strings.Cut(e.Block, "x")
	side, _ := strconv.Atoi(width) // config allows only blocks that parse
	return ktx2.Format{ASTC: true, Side: side}, strings.HasPrefix(e.Encoding, "astc")
}
