export const lampVectors = 5;
export const lampsPerMesh = 8;
const lamps = `
uniform vec4 kilnLamps[${lampVectors * lampsPerMesh}];
uniform int kilnLampCount;
vec4 kilnMasks[KILN_MASKS];

// An edge's part of the vector whose dot product with a normal is the irradiance from a polygon of unit radiance.
vec3 kilnEdge(vec3 a, vec3 b) {
  vec3 across = cross(a, b);
  float sine = length(across);
  return across * (0.5 * atan(sine, dot(a, b)) / max(sine, 1e-9));
}

void kilnLamp(int at, vec3 point, out IncidentLight light) {
  vec4 place = kilnLamps[at], facing = kilnLamps[at + 1], color = kilnLamps[at + 2], cone = kilnLamps[at + 3];
  light.direction = -facing.xyz;
  float strength = cone.z < 0.0 ? 1.0 : kilnMasks[min(int(cone.z) / 4, KILN_MASKS - 1)][int(cone.z) % 4];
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

// A lamp with shadow maps is also a black SunLight of three.js. This knows it by its direction, and gives it its light.
void kilnAdopt(vec3 towards, inout IncidentLight light) {
  if (light.color != vec3(0.0)) return;
  for (int at = 0; at < ${lampVectors} * kilnLampCount && kilnLamps[at + 3].w > 0.0; at += ${lampVectors}) {
    if (length(towards + kilnLamps[at + 1].xyz) >= 1e-3) continue;
    vec3 others = light.color;
    kilnLamp(at, vec3(0.0), light);
    light.color += others;
    light.visible = light.color != vec3(0.0);
  }
}
#define getSunLightInfo(sun, light) getSunLightInfo(sun, light); kilnAdopt(sun.direction, light)
`;
const terms = (count, term) => Array.from({ length: count }, (_, i) => term(i));
const declarations = ({ vertices, cubemaps }) => `
${vertices ? "centroid in vec3 kilnVertex;" : "const vec3 kilnVertex = vec3(0.0);"}
${lamps}
uniform vec3 kilnSH[9];
uniform vec3 kilnGlow;

vec3 kilnProbe(vec3 n) {
  return max(vec3(0.0), kilnSH[0] + kilnSH[1] * n.y + kilnSH[2] * n.z + kilnSH[3] * n.x + kilnSH[4] * n.x * n.y + kilnSH[5] * n.y * n.z
    + kilnSH[6] * (3.0 * n.z * n.z - 1.0) + kilnSH[7] * n.x * n.z + kilnSH[8] * (n.x * n.x - n.y * n.y));
}

#if KILN_LAYERS > 0
  uniform vec3 kilnTints[KILN_LAYERS];
  centroid in vec2 kilnUV; // or else a multisampled edge would read beyond its chart
  uniform sampler2D kilnLayers[KILN_LAYERS];
  #if KILN_SHADOWMASKS > 0
    uniform sampler2D kilnShadowmasks[KILN_SHADOWMASKS];
  #endif
  #if KILN_DIRECTIONS > 0
    uniform sampler2D kilnDirections[KILN_DIRECTIONS];
    uniform mat3 kilnViewToBake;

    float kilnTurn(sampler2D map, vec3 normal, float gain) {
      vec4 towards = gain * (2.0 * texture2D(map, kilnUV) - 1.0);
      return max(1.0 + dot(normal, towards.xyz), 0.0) / max(1.0 + towards.a, 2e-4);
    }
  #endif

  vec3 kilnRGBM(vec4 texel) {
    return texel.rgb * pow(texel.a, 2.2);
  }
#endif

#if KILN_CUBEMAPS > 0
  uniform samplerCube kilnCubemaps[KILN_CUBEMAPS];
  uniform float kilnCubemapGains[KILN_CUBEMAPS];
  uniform mat4 kilnViewToCube;
  uniform vec3 kilnBox[2]; // round the probe's position; empty if there is no probe

  vec3 kilnReflection(vec3 point, vec3 ray, float roughness, vec3 otherwise) {
    point = (kilnViewToCube * vec4(point, 1.0)).xyz;
    ray = mat3(kilnViewToCube) * ray + 1e-9;
    vec3 inside = min(max(point, kilnBox[0]), kilnBox[1]), exits = max((kilnBox[0] - inside) / ray, (kilnBox[1] - inside) / ray);
    float share = kilnBox[0].x > kilnBox[1].x ? 0.0 : saturate(1.0 - distance(point, inside));
    if (share == 0.0) return otherwise;
    vec3 way = inside + ray * min(exits.x, min(exits.y, exits.z));
    float level = 6.0 * roughness * (1.7 - 0.7 * roughness);
    vec3 seen = ${terms(cubemaps, (i) => `kilnCubemapGains[${i}] * textureLod(kilnCubemaps[${i}], way, level).rgb`).join(" + ")};
    return mix(otherwise, seen, share);
  }
#endif
`;
function shadows({ pages }) {
    let next = 0;
    return pages.map(({ mask }, s) => {
        const texel = mask ? `texture2D(kilnShadowmasks[${next++}], kilnUV)` : "vec4(1.0)";
        return `kilnMasks[${s}] = ${mask === "distance" ? `saturate(8.0 * (${texel} - 0.5) + 0.5)` : texel};`;
    }).join("\n");
}
function pageSum({ pages }) {
    let [layer, direction] = [0, 0];
    return pages.map(({ layers, rgbm, directions }) => {
        const light = terms(layers, () => `kilnTints[${layer}] * ${rgbm ? "kilnRGBM" : "vec3"}(texture2D(kilnLayers[${layer++}], kilnUV))`);
        const turns = terms(directions, () => `kilnTurn(kilnDirections[${direction++}], kilnNormal, ${directions === 3 ? "4.0" : "1.0"})`);
        return `kilnLight += (${light.join(" + ") || "0.0"}) * vec3(${turns.join(", ") || "1.0"});`;
    }).join("\n");
}
const lighting = (layout) => `
totalEmissiveRadiance *= kilnGlow;
vec3 kilnLight = kilnVertex;
#if KILN_DIRECTIONS > 0
  vec3 kilnNormal = normalize(kilnViewToBake * geometryNormal);
  #ifdef DOUBLE_SIDED
    kilnNormal *= faceDirection;
  #endif
#endif
${pageSum(layout)}
irradiance += PI * (kilnLight + kilnProbe(normalize(geometryNormal * mat3(viewMatrix))));

#if KILN_CUBEMAPS > 0 && defined(RE_IndirectSpecular)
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
function sizes({ pages, cubemaps }) {
    const total = (count) => pages.reduce((sum, page) => sum + count(page), 0);
    return Object.entries({
        LAYERS: total(({ layers }) => layers), DIRECTIONS: total(({ directions }) => directions),
        SHADOWMASKS: total(({ mask }) => (mask ? 1 : 0)), MASKS: Math.max(pages.length, 1), CUBEMAPS: cubemaps,
    }).map(([name, size]) => `#define KILN_${name} ${size}\n`).join("");
}
export function patch(shader, layout) {
    const pass = (declared, statement) => {
        shader.vertexShader = insert(insert(shader.vertexShader, "void main()", declared), "#include <project_vertex>", statement);
    };
    if (layout.pages.length > 0) {
        pass("uniform vec4 kilnScaleOffset;\ncentroid out vec2 kilnUV;", "kilnUV = uv1 * kilnScaleOffset.xy + kilnScaleOffset.zw;");
    }
    if (layout.vertices)
        pass("in vec3 kilnVertexLight;\ncentroid out vec3 kilnVertex;", "kilnVertex = kilnVertexLight;");
    shader.fragmentShader = insert(shader.fragmentShader, "void main()", sizes(layout) + declarations(layout));
    shader.fragmentShader = insert(shader.fragmentShader, "#include <lights_fragment_begin>", shadows(layout));
    shader.fragmentShader = insert(shader.fragmentShader, "#include <lights_fragment_end>", lighting(layout));
}
