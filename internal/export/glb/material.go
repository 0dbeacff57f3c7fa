package glb

import "maps"

// deepCopy copies an object and the objects in it.
func deepCopy(o object) object {
	o = maps.Clone(o)
	for key, value := range o {
		if inner, ok := value.(object); ok {
			o[key] = deepCopy(inner)
		}
	}
	return o
}

// eachTexture visits the references to textures in a material.
func eachTexture(o object, visit func(reference object)) {
	if o["index"] != nil {
		visit(o)
	}
	for _, value := range o {
		if inner, ok := value.(object); ok {
			eachTexture(inner, visit)
		}
	}
}
