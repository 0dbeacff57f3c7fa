package gltf

import "fmt"

// The types here are the parts of glTF's JSON that Kiln reads and writes.

type document struct {
	Asset struct {
		Version   string `json:"version"`
		Generator string `json:"generator,omitempty"`
	} `json:"asset"`
	ExtensionsUsed     []string     `json:"extensionsUsed,omitempty"`
	ExtensionsRequired []string     `json:"extensionsRequired,omitempty"`
	Scene              int          `json:"scene"`
	Scenes             []rootList   `json:"scenes,omitempty"`
	Nodes              []node       `json:"nodes,omitempty"`
	Meshes             []mesh       `json:"meshes,omitempty"`
	Skins              []skin       `json:"skins,omitempty"`
	Cameras            []camera     `json:"cameras,omitempty"`
	Materials          []material   `json:"materials,omitempty"`
	Textures           []textureDef `json:"textures,omitempty"`
	Samplers           []sampler    `json:"samplers,omitempty"`
	Images             []image      `json:"images,omitempty"`
	Accessors          []accessor   `json:"accessors,omitempty"`
	BufferViews        []bufferView `json:"bufferViews,omitempty"`
	Buffers            []buffer     `json:"buffers,omitempty"`
	Extensions         struct {
		Punctual struct {
			Lights []light `json:"lights"`
		} `json:"KHR_lights_punctual,omitzero"`
		IES struct {
			Lights []image `json:"lights"` // they name their files as images do
		} `json:"EXT_lights_ies,omitzero"`
	} `json:"extensions,omitzero"`
}

type rootList struct {
	Nodes  []int `json:"nodes,omitempty"`
	Extras any   `json:"extras,omitempty"`
}

type node struct {
	Name        string       `json:"name,omitempty"`
	Children    []int        `json:"children,omitempty"`
	Mesh        *int         `json:"mesh,omitempty"`
	Skin        *int         `json:"skin,omitempty"`
	Camera      *int         `json:"camera,omitempty"`
	Matrix      *[16]float64 `json:"matrix,omitempty"`
	Translation [3]float64   `json:"translation,omitzero"`
	Rotation    *[4]float64  `json:"rotation,omitempty"`
	Scale       *[3]float64  `json:"scale,omitempty"`
	Weights     []float64    `json:"weights,omitempty"`
	Extras      any          `json:"extras,omitempty"`
	Extensions  struct {
		Punctual struct {
			Light *int `json:"light"`
		} `json:"KHR_lights_punctual,omitzero"`
		IES        *profileUse `json:"EXT_lights_ies,omitempty"`
		Visibility struct {
			Visible *bool `json:"visible"`
		} `json:"KHR_node_visibility,omitzero"`
		Instancing struct {
			Attributes map[string]int `json:"attributes"`
		} `json:"EXT_mesh_gpu_instancing,omitzero"`
	} `json:"extensions,omitzero"`
}

type mesh struct {
	Name       string      `json:"name,omitempty"`
	Primitives []primitive `json:"primitives"`
	Weights    []float64   `json:"weights,omitempty"`
	Extras     any         `json:"extras,omitempty"`
}

type primitive struct {
	Attributes map[string]int   `json:"attributes"`
	Indices    *int             `json:"indices,omitempty"`
	Material   *int             `json:"material,omitempty"`
	Mode       *int             `json:"mode,omitempty"`
	Targets    []map[string]int `json:"targets,omitempty"`
	Extensions struct {
		Draco *struct {
			BufferView int            `json:"bufferView"`
			Attributes map[string]int `json:"attributes"`
		} `json:"KHR_draco_mesh_compression"`
	} `json:"extensions,omitzero"`
}

type skin struct {
	InverseBindMatrices *int  `json:"inverseBindMatrices"`
	Joints              []int `json:"joints"`
}

type camera struct {
	Name        string `json:"name,omitempty"`
	Type        string `json:"type"`
	Perspective struct {
		YFov  float64 `json:"yfov"`
		ZNear float64 `json:"znear"`
	} `json:"perspective"`
}

type light struct {
	Name      string      `json:"name,omitempty"`
	Type      string      `json:"type"`
	Color     *[3]float64 `json:"color,omitempty"`
	Intensity *float64    `json:"intensity,omitempty"`
	Range     float64     `json:"range,omitempty"`
	Spot      struct {
		Inner float64  `json:"innerConeAngle"`
		Outer *float64 `json:"outerConeAngle"`
	} `json:"spot,omitzero"`
	Extras any `json:"extras,omitempty"`
}

type profileUse struct {
	Light      int         `json:"light"`
	Multiplier *float64    `json:"multiplier"`
	Color      *[3]float64 `json:"color"`
}

type material struct {
	Name string `json:"name,omitempty"`
	PBR  struct {
		BaseColor         *[4]float64 `json:"baseColorFactor,omitempty"`
		BaseTexture       *textureRef `json:"baseColorTexture,omitempty"`
		Metallic          *float64    `json:"metallicFactor,omitempty"`
		Roughness         *float64    `json:"roughnessFactor,omitempty"`
		MetallicRoughness *textureRef `json:"metallicRoughnessTexture,omitempty"`
	} `json:"pbrMetallicRoughness"`
	Normal          *textureRef `json:"normalTexture,omitempty"`
	Occlusion       *textureRef `json:"occlusionTexture,omitempty"`
	EmissionTexture *textureRef `json:"emissiveTexture,omitempty"`
	Emission        [3]float64  `json:"emissiveFactor,omitzero"`
	AlphaMode       string      `json:"alphaMode,omitempty"`
	AlphaCutoff     *float64    `json:"alphaCutoff,omitempty"`
	DoubleSided     bool        `json:"doubleSided,omitempty"`
	Extensions      struct {
		Emission struct {
			Strength *float64 `json:"emissiveStrength"`
		} `json:"KHR_materials_emissive_strength,omitzero"`
		Transmission struct {
			Factor  float64     `json:"transmissionFactor"`
			Texture *textureRef `json:"transmissionTexture,omitempty"`
		} `json:"KHR_materials_transmission,omitzero"`
		Translucent struct {
			Factor       float64     `json:"diffuseTransmissionFactor"`
			Texture      *textureRef `json:"diffuseTransmissionTexture,omitempty"`
			Color        *[3]float64 `json:"diffuseTransmissionColorFactor,omitempty"`
			ColorTexture *textureRef `json:"diffuseTransmissionColorTexture,omitempty"`
		} `json:"KHR_materials_diffuse_transmission,omitzero"`
		Volume struct {
			Thickness float64     `json:"thicknessFactor"`
			Distance  float64     `json:"attenuationDistance,omitempty"`
			Color     *[3]float64 `json:"attenuationColor,omitempty"`
		} `json:"KHR_materials_volume,omitzero"`
		Unlit  *struct{} `json:"KHR_materials_unlit,omitempty"`
		Glossy *struct {
			Diffuse        *[4]float64 `json:"diffuseFactor"`
			DiffuseTexture *textureRef `json:"diffuseTexture"`
			Glossiness     *float64    `json:"glossinessFactor"`
		} `json:"KHR_materials_pbrSpecularGlossiness,omitempty"`
	} `json:"extensions,omitzero"`
}

type textureRef struct {
	Index      int      `json:"index"`
	TexCoord   int      `json:"texCoord,omitempty"`
	Scale      *float64 `json:"scale,omitempty"`
	Strength   *float64 `json:"strength,omitempty"`
	Extensions struct {
		Transform struct {
			Offset   [2]float32  `json:"offset,omitzero"`
			Rotation float32     `json:"rotation,omitempty"`
			Scale    *[2]float32 `json:"scale,omitempty"`
			TexCoord *int        `json:"texCoord,omitempty"`
		} `json:"KHR_texture_transform,omitzero"`
	} `json:"extensions,omitzero"`
}

type imageRef struct {
	Source *int `json:"source,omitempty"`
}

type textureDef struct {
	imageRef
	Sampler    *int `json:"sampler,omitempty"`
	Extensions struct {
		WebP imageRef `json:"EXT_texture_webp"`
		KTX2 imageRef `json:"KHR_texture_basisu"`
		AVIF imageRef `json:"EXT_texture_avif"`
		DDS  imageRef `json:"MSFT_texture_dds"`
	} `json:"extensions,omitzero"`
}

type sampler struct {
	MagFilter int `json:"magFilter,omitempty"`
	WrapS     int `json:"wrapS,omitempty"`
	WrapT     int `json:"wrapT,omitempty"`
}

type image struct {
	Name       string `json:"name,omitempty"`
	URI        string `json:"uri,omitempty"`
	MimeType   string `json:"mimeType,omitempty"`
	BufferView *int   `json:"bufferView,omitempty"`
}

// Sizes and offsets are uint32, so that they are never negative and their sums fit an int.

type accessor struct {
	BufferView    *int      `json:"bufferView,omitempty"`
	ByteOffset    uint32    `json:"byteOffset,omitempty"`
	ComponentType int       `json:"componentType"`
	Normalized    bool      `json:"normalized,omitempty"`
	Count         uint32    `json:"count"`
	Type          string    `json:"type"`
	Min           []float64 `json:"min,omitempty"`
	Max           []float64 `json:"max,omitempty"`
	Sparse        *struct {
		Count   uint32     `json:"count"`
		Indices sparsePart `json:"indices"`
		Values  sparsePart `json:"values"`
	} `json:"sparse,omitempty"`
}

type sparsePart struct {
	BufferView    int    `json:"bufferView"`
	ByteOffset    uint32 `json:"byteOffset"`
	ComponentType int    `json:"componentType"`
}

type span struct {
	Buffer     int    `json:"buffer"`
	ByteOffset uint32 `json:"byteOffset,omitempty"`
	ByteLength uint32 `json:"byteLength"`
	ByteStride uint16 `json:"byteStride,omitempty"`
}

type bufferView struct {
	span
	Target     int `json:"target,omitempty"`
	Extensions struct {
		EXT *packedView `json:"EXT_meshopt_compression"`
		KHR *packedView `json:"KHR_meshopt_compression"`
	} `json:"extensions,omitzero"`
}

type packedView struct {
	span
	Count  uint32 `json:"count"`
	Mode   string `json:"mode"`
	Filter string `json:"filter"`
}

type buffer struct {
	URI        string `json:"uri,omitempty"`
	ByteLength uint32 `json:"byteLength"`
}

// OpenGL's numbers, as glTF uses them.
const (
	modeTriangles = 4
	modeStrip     = 5
	modeFan       = 6

	typeInt8    = 5120
	typeUint8   = 5121
	typeInt16   = 5122
	typeUint16  = 5123
	typeUint32  = 5125
	typeFloat32 = 5126

	filterNearest = 9728
	wrapClamp     = 33071
	wrapMirror    = 33648

	targetVertices = 34962
	targetIndices  = 34963
)

// or returns what p points at, or the default of an absent property.
func or[T any](p *T, absent T) T {
	if p == nil {
		return absent
	}
	return *p
}

// element follows an index from the file.
func element[T any](list []T, kind string, i int) (*T, error) {
	if i < 0 || i >= len(list) {
		return nil, damaged("%s %d is named, but the file has only %d", kind, i, len(list))
	}
	return &list[i], nil
}

// damaged reports a file that breaks the rules of glTF.
func damaged(format string, args ...any) error {
	return fmt.Errorf(format+"; export the scene again", args...)
}
