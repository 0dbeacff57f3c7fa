export const lampVectors = 5;
export const lampsPerMesh = 8;
const lamps = `
uniform vec4 kilnLamps[${lampVectors * lampsPerMesh}];
uniform int kilnLampCount;
vec4 kilnMask;

// An edge's part of the vector whose dot product with a normal is the irradiance from a polygon of unit radiance.
vec3 kilnEdge(vec3 a, vec3 b) {
  vec3 across = cross(a, b);
  float sine = length(across);
  return across * (0.5 * atan(sine, dot(a, b)) / max(sine, 1e-9));
}

void kilnLamp(int at, vec3 point, out IncidentLight light) {
  vec4 place = kilnLamps[at], facing = kilnLamps[at + 1], color = kilnLamps[at + 2], cone = kilnLamps[at + 3];
  light.direction = -facing.xyz;
  float strength = cone.z < 0.0 ? 1.0 : kilnMask[int(cone.z)];
  if (place.w > 0.0) {
    vec3 to = place.xyz - point;
    float squared = max(dot(to, to), 1e-4), q = min(squared * facing.w, 1.0), window = 1.0 - q * q;
    strength *= color.w == 0.0 ? window : color.w == 1.0 ? window * window : squared * min(1.0, (1.0 - q) / 0.36) / (1.0 + 25.0 * q);
    light.direction = to * inversesqrt(squared);
    float outward = -dot(light.direction, facing.xyz);
    if (place.w == 2.0) strength *= pow2(saturate((outward - cone.x) * cone.y));
    if (place.w < 3.0) {
      strength /= squared;
    } else if (outward > 0.0) {
      vec3 up = kilnLamps[at + 4].xyz, side = normalize(cross(up, facing.xyz)) * kilnLamps[at + 4].w;
      vec3 a = normalize(to - side - up), b = normalize(to - side + up), c = normalize(to + side + up), d = normalize(to + side - up);
      vec3 flow = kilnEdge(a, b) + kilnEdge(b, c) + kilnEdge(c, d) + kilnEdge(d, a);
      strength *= length(flow);
      light.direction = flow * sign(dot(flow, to)) / max(length(flow), 1e-12);
    } else {
      strength = 0.0;
    }
  }
  light.color = color.rgb * strength;
  light.visible = strength > 0.0;
}

// The lamp with shadow maps is also a black SunLight of three.js. This knows it by its direction, and gives it its light.
void kilnAdopt(vec3 towards, inout IncidentLight light) {
  if (kilnLampCount > 0 && kilnLamps[3].w > 0.0 && length(towards + kilnLamps[1].xyz) < 1e-3 && light.color == vec3(0.0)) kilnLamp(0, vec3(0.0), light);
}
#define getSunLightInfo(sun, light) getSunLightInfo(sun, light); kilnAdopt(sun.direction, light)
`;
const declarations = `
${lamps}
uniform vec3 kilnSH[9];
uniform vec4 kilnOcclusion;
uniform vec3 kilnGlow;

vec3 kilnProbe(vec3 n) {
  return max(vec3(0.0), kilnSH[0] + kilnSH[1] * n.y + kilnSH[2] * n.z + kilnSH[3] * n.x + kilnSH[4] * n.x * n.y + kilnSH[5] * n.y * n.z
    + kilnSH[6] * (3.0 * n.z * n.z - 1.0) + kilnSH[7] * n.x * n.z + kilnSH[8] * (n.x * n.x - n.y * n.y));
}

#ifdef KILN_LAYERS
  uniform vec3 kilnTints[KILN_LAYERS];
  centroid in vec2 kilnUV; // or else a multisampled edge would read beyond its chart
  uniform sampler2D kilnLayers[KILN_LAYERS], kilnShadowmask;
  #ifdef KILN_DIRECTIONS
    uniform sampler2D kilnDirections[KILN_DIRECTIONS];
    uniform mat3 kilnViewToBake;

    float kilnTurn(sampler2D map, vec3 normal, float gain) {
      vec4 towards = gain * (2.0 * texture2D(map, kilnUV) - 1.0);
      return max(1.0 + dot(normal, towards.xyz), 0.0) / max(1.0 + towards.a, 2e-4);
    }
  #endif

  vec3 kilnDecode(vec4 texel) {
    #ifdef KILN_RGBM
      texel.rgb *= pow(texel.a, 2.2);
    #endif
    return texel.rgb;
  }
#endif

#ifdef KILN_REFLECTIONS
  uniform samplerCube kilnCubemap;
  uniform float kilnCubemapGain;
  uniform mat4 kilnViewToCube;
  uniform vec3 kilnBox[2]; // round the probe's position; empty if there is no probe

  vec3 kilnReflection(vec3 point, vec3 ray, float roughness, vec3 otherwise) {
    point = (kilnViewToCube * vec4(point, 1.0)).xyz;
    ray = mat3(kilnViewToCube) * ray + 1e-9;
    vec3 inside = min(max(point, kilnBox[0]), kilnBox[1]), exits = max((kilnBox[0] - inside) / ray, (kilnBox[1] - inside) / ray);
    float share = kilnBox[0].x > kilnBox[1].x ? 0.0 : saturate(1.0 - distance(point, inside));
    if (share == 0.0) return otherwise;
    vec3 seen = textureLod(kilnCubemap, inside + ray * min(exits.x, min(exits.y, exits.z)), 6.0 * roughness * (1.7 - 0.7 * roughness)).rgb;
    return mix(otherwise, kilnCubemapGain * seen, share);
  }
#endif
`;
const shadows = `
#ifdef KILN_MASK
  kilnMask = texture2D(kilnShadowmask, kilnUV);
  #ifdef KILN_MASK_DISTANCE
    kilnMask = saturate(8.0 * (kilnMask - 0.5) + 0.5);
  #endif
#else
  kilnMask = kilnOcclusion;
#endif
`;
const layerSum = (count) => Array.from({ length: count }, (_, i) => `kilnTints[${i}] * kilnDecode(texture2D(kilnLayers[${i}], kilnUV))`).join(" + ");
const lighting = (layers) => `
totalEmissiveRadiance *= kilnGlow;
vec3 kilnLight = vec3(0.0);
#ifdef KILN_LAYERS
  kilnLight = ${layerSum(layers)};
  #ifdef KILN_DIRECTIONS
    vec3 kilnNormal = normalize(kilnViewToBake * geometryNormal);
    #ifdef DOUBLE_SIDED
      kilnNormal *= faceDirection;
    #endif
    #if KILN_DIRECTIONS == 3
      kilnLight *= vec3(kilnTurn(kilnDirections[0], kilnNormal, 4.0), kilnTurn(kilnDirections[1], kilnNormal, 4.0),
        kilnTurn(kilnDirections[2], kilnNormal, 4.0));
    #else
      kilnLight *= kilnTurn(kilnDirections[0], kilnNormal, 1.0);
    #endif
  #endif
#endif
irradiance += PI * (kilnLight + kilnProbe(normalize(geometryNormal * mat3(viewMatrix))));

#if defined(KILN_REFLECTIONS) && defined(RE_IndirectSpecular)
  vec3 kilnRay = reflect(-geometryViewDir, geometryNormal);
  radiance += kilnReflection(geometryPosition, kilnRay, material.roughness, kilnLight + kilnProbe(normalize(kilnRay * mat3(viewMatrix))));
#endif

#if defined(STANDARD) && NUM_SUN_LIGHTS + NUM_DIR_LIGHTS + NUM_POINT_LIGHTS + NUM_SPOT_LIGHTS == 0
  // three.js works this out only when it has lights of its own.
  material.multiScatteringCompensation = 1.0 + material.specularColorBlended * (1.0 / (material.dfg.x + material.dfg.y) - 1.0);
#endif
for (int at = 0; at < ${lampVectors} * kilnLampCount; at += ${lampVectors}) {
  if (kilnLamps[at + 3].w > 0.0) continue;
  kilnLamp(at, geometryPosition, directLight);
  RE_Direct(directLight, geometryPosition, geometryNormal, geometryViewDir, geometryClearcoatNormal, material, reflectedLight);
}
`;
function insert(source, before, text) {
    if (!source.includes(before))
        throw new Error(`Kiln cannot light a shader that has no "${before}"`);
    return source.replace(before, () => `${text}\n${before}`);
}
export function patch(shader, layers) {
    if (layers > 0) {
        shader.vertexShader = insert(shader.vertexShader, "void main()", "uniform vec4 kilnScaleOffset;\ncentroid out vec2 kilnUV;");
        shader.vertexShader = insert(shader.vertexShader, "#include <project_vertex>", "kilnUV = uv1 * kilnScaleOffset.xy + kilnScaleOffset.zw;");
    }
    shader.fragmentShader = insert(shader.fragmentShader, "void main()", declarations);
    shader.fragmentShader = insert(shader.fragmentShader, "#include <lights_fragment_begin>", shadows);
    shader.fragmentShader = insert(shader.fragmentShader, "#include <lights_fragment_end>", lighting(layers));
}
