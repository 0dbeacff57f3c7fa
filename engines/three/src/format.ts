// The JSON files of a bake and of a gltf export, as far as this package reads them.

export type Triple = [number, number, number];

export interface Bounds {
  min: Triple;
  max: Triple;
}

export interface Manifest {
  version: number;
  chunk_size: number;
  sky: { r: number; g: number; b: number };
  cameras?: ListedCamera[];
  groups?: string[];
  lights?: ListedLight[];
  chunks: Entry[];
  prefabs?: Prefab[];
  placements?: Placement[];
  scenarios?: { name: string; manifest: string }[];
  target?: string;
  decode?: string;
  range?: number;
}

export interface ListedCamera {
  name: string;
  position: Triple;
  forward: { x: number; y: number; z: number };
  up: { x: number; y: number; z: number };
  field_of_view: number;
}

export interface ListedLight {
  name: string;
  type: "directional" | "point" | "spot" | "area";
  mode: "realtime" | "indirect" | "shadowmask" | "subtractive";
  channel?: number;
  important: boolean;
  group?: string;
  placement?: string;
  color: Triple;
  intensity: number;
  position?: Triple;
  direction?: Triple;
  range?: number;
  falloff?: "gltf" | "urp" | "legacy";
  cone?: [number, number];
  up?: Triple;
  size?: [number, number];
}

export interface Entry {
  id: string;
  file: string;
  bounds: Bounds;
}

export interface Prefab extends Entry {
  name: string;
  lights?: ListedLight[];
}

export interface Placement {
  prefab: string;
  name: string;
  matrix: number[];
  bounds: Bounds;
}

export interface ChunkFile {
  mesh: string;
  pages: PageFile[] | null;
  renderers: Binding[] | null;
  unmapped?: Binding[];
  vertex_light?: string;
  emission?: { node: number; scale: number }[];
  probes?: string;
  reflections?: { name: string; cubemap: string; position: Triple; box: Bounds }[];
}

export interface PageFile {
  color: string;
  direction?: string;
  sh_red?: string;
  sh_green?: string;
  sh_blue?: string;
  shadowmask?: string;
  shadow_distance?: string;
  groups?: Record<string, string>;
  mips?: Partial<PageFile>[];
}

/** A node of the mesh. It has a page and a place on it, or light at its vertices, or else may be lit by probes. */
export interface Binding {
  node: number;
  source: string;
  id?: string;
  lod?: number;
  shadowless?: boolean;
  page?: number;
  scale_offset?: [number, number, number, number];
  vertex_light?: { offset: number; vertices: number };
  probes?: boolean;
}

export interface ProbesFile {
  positions: Triple[];
  sh: number[][];
  tetrahedra: number[][];
  occlusion?: number[][];
  groups?: number[][][];
  reach?: number[][];
}
