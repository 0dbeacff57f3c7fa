import { CustomToneMapping, DataTexture, FloatType, RGBAFormat, ShaderChunk, Texture, WebGLRenderer } from "three";
import type { RGB } from "../src/sh.js";

// The curve of kiln render.
const toneCurve = /* glsl */ `
vec3 CustomToneMapping(vec3 color) {
  const float knee = 0.35;
  color *= toneMappingExposure;
  float peak = max(color.r, max(color.g, color.b));
  if (peak <= knee) return color;
  vec4 each = vec4(color, peak), over = clamp(each - knee, 0.0, 1e6) / (1.0 - knee);
  vec4 rolled = min(each, knee) + (1.0 - knee) * over * inversesqrt(1.0 + over * over);
  return 0.6 * rolled.rgb + 0.4 * color * rolled.a / peak;
}`;

export function newRenderer(canvas: HTMLCanvasElement): WebGLRenderer {
  const context = canvas.getContext("webgl2", { antialias: true, alpha: false });
  if (!context) {
    throw new Error('This browser has no WebGL 2. Turn on its graphics acceleration, or use "kiln render".');
  }
  ShaderChunk.tonemapping_pars_fragment = ShaderChunk.tonemapping_pars_fragment.replace(/vec3 CustomToneMapping.*/, toneCurve);
  Texture.DEFAULT_ANISOTROPY = 8; // or else the ground blurs a few metres ahead
  const renderer = new WebGLRenderer({ canvas, context });
  renderer.toneMapping = CustomToneMapping;
  renderer.shadowMap.enabled = true;
  return renderer;
}

/** The sky is a texture, since three.js does not expose a background colour. */
export function skyOf(radiance: RGB): Texture {
  const sky = new DataTexture(Float32Array.of(...radiance, 1), 1, 1, RGBAFormat, FloatType);
  sky.needsUpdate = true;
  return sky;
}
