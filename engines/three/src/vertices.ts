import { BufferAttribute, BufferGeometry, type Mesh } from "three";
import type { Binding } from "./format.js";

const attribute = "kilnVertexLight";

/** Gives the meshes of a node geometries of their own, for its light. They share all else with other instances. */
export function makeRoomForLight(meshes: Mesh[], { node, vertex_light }: Binding): void {
  const { offset, vertices } = vertex_light!;
  let count = 0;
  for (const mesh of meshes) {
    const { attributes, index } = mesh.geometry;
    const light = new BufferAttribute(new Float32Array(3 * attributes.position.count), 3);
    mesh.geometry = Object.assign(new BufferGeometry(), { index, attributes: { ...attributes, [attribute]: light } });
    mesh.geometry.userData = { start: offset / 4 + 3 * count };
    count += light.count;
  }
  if (count !== vertices) throw new Error(`node ${node} has ${count} vertices, and light for ${vertices}`);
}

/** Sets a geometry's light, if it has room for any, to a weighted sum of files of vertex light. */
export function setVertexLight(geometry: BufferGeometry, files: Float32Array[], weights: (readonly number[])[]): void {
  const { start, held } = geometry.userData;
  if (start === undefined) return;
  const wanted = [...files, ...weights.flat()];
  if (held?.length === wanted.length && wanted.every((value, i) => value === held[i])) return;
  geometry.userData.held = wanted;
  const light = geometry.attributes[attribute] as BufferAttribute;
  const sum = light.array.fill(0);
  files.forEach((rows, s) => {
    for (let i = 0; i < sum.length; i++) sum[i] += weights[s][i % 3] * rows[start + i];
  });
  light.needsUpdate = true;
}
