// Decodes the lightmaps and probes of `kiln export unreal`. For GLSL 3.30, and ES 3.00 at highp.
// Textures are linear, never sRGB. Normals are in world space on Unreal's axes, with Z up.
//
// Sample a page, call the kilnDecode function for its layout, add what else the export has with the kilnWith
// functions, and pass the result to kilnShade.

// Takes a mesh's lightmap coordinates to its page, by its renderer's scale_offset.
vec2 kilnPageUV(vec2 uv, vec4 scaleOffset) {
    return uv * scaleOffset.xy + scaleOffset.zw;
}

// Reads both halves of a texture whose bottom is not "none". size is the page's: width, height and levels.
// The filter is kept off the line between the halves, at every level.
void kilnSampleHalves(sampler2D lightmap, vec2 pageUV, vec3 size, out vec4 top, out vec4 bottom) {
    float footprint = max(length(dFdx(pageUV) * size.xy), length(dFdy(pageUV) * size.xy));
    float level = min(log2(max(footprint, 1.0)), size.z - 1.0);
    float margin = 0.5 * exp2(ceil(level - 1.0 / 256.0)) / size.y; // a level that weighs less does not show
    vec2 at = vec2(pageUV.x, 0.5 * clamp(pageUV.y, margin, 1.0 - margin));
    top = textureLod(lightmap, at, level);
    bottom = textureLod(lightmap, at + vec2(0.0, 0.5), level);
}

// ---- Decoding: from here on, the GLSL and the HLSL differ only in the names of types and of one function.

// A set's vectors, from its page in chunk.json. Those that the page lacks are never read.
struct KilnSet {
    vec4 colorScale;
    vec4 colorAdd;
    vec4 directionScale;
    vec4 directionAdd;
    vec4 skyScale;
    vec4 skyAdd;
};

// A probe's seven vectors, in the order of unreal-probes.json and of a probe volume's textures.
struct KilnProbe {
    vec4 ar;
    vec4 ag;
    vec4 ab;
    vec4 br;
    vec4 bg;
    vec4 bb;
    vec4 c;
};

// The baked light at a point, in parts that can still be changed. Light is irradiance / pi.
struct KilnLight {
    vec3 rest;
    vec3 sky;
    float directionality; // already in rest and sky
    float ao;             // 1 is open
    vec4 shadow;          // for kilnShadow
};

// What to change after the bake. kilnAsBaked() changes nothing.
struct KilnLook {
    vec3 skyTint;
    float skyScale;
    vec3 aoTint;   // multiplies the light where it is wholly occluded
    float aoScale; // 0 is no AO, and 1 is all of it
};

KilnLight kilnLight(vec3 color, float directionality) {
    KilnLight light;
    light.rest = color * directionality;
    light.sky = vec3(0.0, 0.0, 0.0);
    light.directionality = directionality;
    light.ao = 1.0;
    light.shadow = vec4(1.0, 1.0, 1.0, 1.0);
    return light;
}

// residual is a second byte of luminance, or 0.5 for none.
vec3 kilnLogLUVW(vec4 texel, float residual, vec4 scale, vec4 add) {
    float logLuminance = (texel.a + (residual - 0.5) / 255.0) * scale.w + add.w;
    return max(exp2(logLuminance) - 0.01858136, 0.0) * (texel.rgb * texel.rgb * scale.rgb + add.rgb);
}

vec3 kilnLogRGB(vec4 texel, vec4 scale, vec4 add) {
    vec3 color = texel.rgb * scale.rgb + add.rgb;
    float logLuminance = max(dot(color, vec3(0.3, 0.59, 0.11)), 1e-6);
    return color * ((exp2(16.0 * logLuminance - 8.0) - 0.00390625) / logLuminance);
}

float kilnDirectionality(vec4 bottom, KilnSet vectors, vec3 normal) {
    return max(dot(bottom * vectors.directionScale + vectors.directionAdd, vec4(normal.yzx, 1.0)), 0.0);
}

// Turns a direction on glTF's axes into one on Unreal's, and back.
vec3 kilnSwapAxes(vec3 direction) {
    return direction.xzy;
}

// ---- What can be added to any layout.

// texel is of the ao-mask texture.
KilnLight kilnWithAOMask(KilnLight light, vec4 texel) {
    light.ao = texel.r * texel.r;
    return light;
}

// For alpha = "ao". top is the LQ colour's texel.
KilnLight kilnWithAlphaAO(KilnLight light, vec4 top) {
    light.ao = top.a * top.a;
    return light;
}

// texel is of the shadow texture.
KilnLight kilnWithShadow(KilnLight light, vec4 texel) {
    light.shadow = texel;
    return light;
}

// With sky_group the colour lacks the sky's light, so one of these two must follow. texel is of hq-sky or lq-sky.
KilnLight kilnWithSkyHQ(KilnLight light, vec4 texel, KilnSet vectors) {
    light.sky = kilnLogLUVW(texel, 0.5, vectors.skyScale, vectors.skyAdd) * light.directionality;
    return light;
}

KilnLight kilnWithSkyLQ(KilnLight light, vec4 texel, KilnSet vectors) {
    light.sky = kilnLogRGB(texel, vectors.skyScale, vectors.skyAdd) * light.directionality;
    return light;
}

// Counts up to this much of the light as the sky's. The sum stays as it is.
KilnLight kilnWithSkyEstimate(KilnLight light, vec3 estimate) {
    vec3 moved = min(light.rest, max(estimate - light.sky, 0.0));
    light.rest -= moved;
    light.sky += moved;
    return light;
}

// Without sky_group, finds the light that came straight from a sky of this radiance. texel is of sky-occlusion.
KilnLight kilnWithSkyOcclusion(KilnLight light, vec4 texel, vec3 bakedSky) {
    return kilnWithSkyEstimate(light, bakedSky * (texel.a * texel.a));
}

// The mean direction to the open sky. texel is of sky-occlusion.
vec3 kilnBentNormal(vec4 texel) {
    return normalize(2.0 * texel.rgb - 1.0);
}

// ---- One function for each set and each kind of bottom half.

KilnLight kilnDecodeHQ(vec4 texel, KilnSet vectors) {
    return kilnLight(kilnLogLUVW(texel, 0.5, vectors.colorScale, vectors.colorAdd), 0.6);
}

KilnLight kilnDecodeHQDirection(vec4 top, vec4 bottom, KilnSet vectors, vec3 normal) {
    vec3 color = kilnLogLUVW(top, bottom.a, vectors.colorScale, vectors.colorAdd);
    return kilnLight(color, kilnDirectionality(bottom, vectors, normal));
}

KilnLight kilnDecodeHQShadow(vec4 top, vec4 bottom, KilnSet vectors) {
    return kilnWithShadow(kilnDecodeHQ(top, vectors), bottom);
}

KilnLight kilnDecodeHQAO(vec4 top, vec4 bottom, KilnSet vectors) {
    vec3 color = kilnLogLUVW(top, bottom.a, vectors.colorScale, vectors.colorAdd);
    return kilnWithAOMask(kilnLight(color, 0.6), bottom);
}

KilnLight kilnDecodeLQ(vec4 texel, KilnSet vectors) {
    return kilnLight(kilnLogRGB(texel, vectors.colorScale, vectors.colorAdd), 0.6);
}

KilnLight kilnDecodeLQDirection(vec4 top, vec4 bottom, KilnSet vectors, vec3 normal) {
    vec3 color = kilnLogRGB(top, vectors.colorScale, vectors.colorAdd);
    return kilnLight(color, kilnDirectionality(bottom, vectors, normal));
}

KilnLight kilnDecodeLQShadow(vec4 top, vec4 bottom, KilnSet vectors) {
    return kilnWithShadow(kilnDecodeLQ(top, vectors), bottom);
}

KilnLight kilnDecodeLQAO(vec4 top, vec4 bottom, KilnSet vectors) {
    return kilnWithAOMask(kilnDecodeLQ(top, vectors), bottom);
}

// ---- Probes. Their vectors are on glTF's axes, and the normal is on Unreal's as everywhere.

vec3 kilnEvaluate(KilnProbe probe, vec3 normal) {
    vec3 n = kilnSwapAxes(normal);
    vec4 a = vec4(n, 1.0);
    vec4 b = n.xyzz * n.yzzx;
    vec3 first = vec3(dot(probe.ar, a), dot(probe.ag, a), dot(probe.ab, a));
    vec3 second = vec3(dot(probe.br, b), dot(probe.bg, b), dot(probe.bb, b));
    return max(first + second + probe.c.rgb * (n.x * n.x - n.y * n.y), 0.0);
}

KilnLight kilnDecodeProbe(KilnProbe probe, vec3 normal) {
    return kilnLight(kilnEvaluate(probe, normal), 1.0);
}

// With sky_group, this must follow.
KilnLight kilnWithProbeSky(KilnLight light, KilnProbe sky, vec3 normal) {
    light.sky = kilnEvaluate(sky, normal);
    return light;
}

KilnLight kilnWithProbeSkyOcclusion(KilnLight light, KilnProbe openness, vec3 normal, vec3 bakedSky) {
    return kilnWithSkyEstimate(light, bakedSky * min(kilnEvaluate(openness, normal).g, 1.0));
}

KilnLight kilnWithProbeAO(KilnLight light, KilnProbe openness, vec3 normal) {
    light.ao = min(kilnEvaluate(openness, normal).r, 1.0);
    return light;
}

// ---- Shading, for pages and probes alike.

KilnLook kilnLook(vec3 skyTint, float skyScale, vec3 aoTint, float aoScale) {
    KilnLook look;
    look.skyTint = skyTint;
    look.skyScale = skyScale;
    look.aoTint = aoTint;
    look.aoScale = aoScale;
    return look;
}

KilnLook kilnAsBaked() {
    return kilnLook(vec3(1.0, 1.0, 1.0), 1.0, vec3(0.0, 0.0, 0.0), 0.0);
}

// A surface shows its albedo times this.
vec3 kilnShade(KilnLight light, KilnLook look) {
    float occluded = clamp((1.0 - light.ao) * look.aoScale, 0.0, 1.0);
    return (light.rest + light.sky * look.skyTint * look.skyScale) * mix(vec3(1.0, 1.0, 1.0), look.aoTint, occluded);
}

// How much of each channel's mixed light arrives. Where the page's shadow is "visibility", sharpness is 1.
// Where it is "distance", an edge w texels wide has a sharpness of 2 * shadow_range / w.
vec4 kilnShadow(KilnLight light, float sharpness) {
    vec4 lit = clamp((light.shadow - 0.5) * sharpness + 0.5, 0.0, 1.0);
    return lit * lit;
}
