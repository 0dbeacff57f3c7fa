@tool
extends RefCounted
## Converts lights and the environment. Godot's energy of 1 shows a white surface as 1, which takes π lux.

const Materials := preload("materials.gd")
const MAX_SKY_SIDE := 1024


## Returns a light of KHR_lights_punctual, and adds what that cannot say to its extras.
static func convert(light: Light3D, extras: Dictionary, user: String, warnings: Dictionary[String, bool]) -> Dictionary:
	var out := {"type": "directional", "color": Materials.linear(light.light_color)}
	out.intensity = PI * light.light_energy
	extras.mode = "baked" if light.light_bake_mode == Light3D.BAKE_STATIC else "mixed"
	extras.indirect = light.light_indirect_energy
	if light.light_projector:
		warnings["%s has a projector, which is not baked." % user] = true
	if light is DirectionalLight3D:
		extras.angle = light.light_angular_distance
		return out
	var reach := light.get_param(Light3D.PARAM_RANGE)
	var decay := light.get_param(Light3D.PARAM_ATTENUATION)
	var matched := reach / 3  # where the two falloffs are made equal
	out.merge({"type": "point", "range": reach}, true)
	extras.radius = light.light_size
	extras.falloff = "urp" if decay > 1.5 else "legacy"
	out.intensity *= pow(matched, -decay) * (matched * matched if decay > 1.5 else 1 + 25.0 / 9)
	if not is_equal_approx(decay, 2):
		warnings["%s is baked with the nearest falloff to its own. An attenuation of 2 is exact." % user] = true
	var spot := light as SpotLight3D
	if spot:
		out.type = "spot"
		out.spot = _cone(spot)
	return out


## Fits glTF's cone to Godot's with equal power. Sizes here are one minus a cosine.
static func _cone(spot: SpotLight3D) -> Dictionary:
	var size := 1 - cos(deg_to_rad(minf(spot.spot_angle, 90)))
	var power := size / (1 + spot.spot_angle_attenuation)
	var outer := minf(3 * power, size)
	var inner := clampf((3 * power - outer) / 2, 0, 0.999 * outer)
	return {"innerConeAngle": acos(1 - inner), "outerConeAngle": acos(1 - outer)}


## Returns the keys of Kiln's sky for an environment's ambient light. Its image, if it has one, is an Image.
static func sky(environment: Environment, warnings: Dictionary[String, bool]) -> Dictionary:
	var energy := environment.background_energy_multiplier
	var from_background := environment.ambient_light_source == Environment.AMBIENT_SOURCE_BG
	if environment.ambient_light_source == Environment.AMBIENT_SOURCE_COLOR:
		energy = environment.ambient_light_energy
		return {"color": Materials.linear(environment.ambient_light_color), "intensity": energy}
	if environment.ambient_light_source == Environment.AMBIENT_SOURCE_DISABLED:
		return {"emit": false}
	if from_background and environment.background_mode == Environment.BG_COLOR:
		return {"color": Materials.linear(environment.background_color), "intensity": energy}
	if from_background and environment.background_mode != Environment.BG_SKY:
		return {"color": Materials.linear(RenderingServer.get_default_clear_color()), "intensity": energy}
	var material := environment.sky.sky_material if environment.sky else null
	var procedural := material as ProceduralSkyMaterial
	var panorama := material as PanoramaSkyMaterial
	if procedural:
		return {"image": _gradient(procedural), "intensity": energy * procedural.energy_multiplier}
	var image := Materials.pixels(panorama.panorama, MAX_SKY_SIDE) if panorama and panorama.panorama else null
	if not image:
		warnings["Only a procedural or a panorama sky is baked. Give [sky] in kiln.toml."] = true
		return {}
	if image.get_format() <= Image.FORMAT_RGBA8:
		image.convert(Image.FORMAT_RGB8)
		image.srgb_to_linear()
	image.convert(Image.FORMAT_RGBF)
	# The middle of Godot's panorama is +Z, and that of Kiln's is +X.
	var rotation := rad_to_deg(environment.sky_rotation.y) - 90
	return {"image": image, "intensity": energy * panorama.energy_multiplier, "rotation": rotation}


static func _gradient(material: ProceduralSkyMaterial) -> Image:
	var image := Image.create_empty(128, 64, false, Image.FORMAT_RGBF)
	for row in image.get_height():
		var y := cos(PI * (row + 0.5) / image.get_height())
		var pole := material.sky_top_color if y > 0 else material.ground_bottom_color
		var horizon := material.sky_horizon_color if y > 0 else material.ground_horizon_color
		var curve := material.sky_curve if y > 0 else material.ground_curve
		var energy := material.sky_energy_multiplier if y > 0 else material.ground_energy_multiplier
		var haze := pow(1 - absf(y), 0.6 / curve)
		var color := (pole * energy).srgb_to_linear().lerp((horizon * energy).srgb_to_linear(), haze)
		image.fill_rect(Rect2i(0, row, image.get_width(), 1), color)
	return image
