import { BufferAttribute, BufferGeometry } from "three";
const attribute = "kilnVertexLight";
export function makeRoomForLight(meshes, { node, vertex_light }) {
    const { offset, vertices } = vertex_light;
    let count = 0;
    for (const mesh of meshes) {
        const { attributes, index } = mesh.geometry;
        const light = new BufferAttribute(new Float32Array(3 * attributes.position.count), 3);
        mesh.geometry = Object.assign(new BufferGeometry(), { index, attributes: { ...attributes, [attribute]: light } });
        mesh.geometry.userData = { start: offset / 4 + 3 * count };
        count += light.count;
    }
    if (count !== vertices)
        throw new Error(`node ${node} has ${count} vertices, and light for ${vertices}`);
}
export function setVertexLight(geometry, files, weights) {
    const { start, held } = geometry.userData;
    if (start === undefined)
        return;
    const wanted = [...files, ...weights.flat()];
    if (held?.length === wanted.length && wanted.every((value, i) => value === held[i]))
        return;
    geometry.userData.held = wanted;
    const light = geometry.attributes[attribute];
    const sum = light.array.fill(0);
    files.forEach((rows, s) => {
        for (let i = 0; i < sum.length; i++)
            sum[i] += weights[s][i % 3] * rows[start + i];
    });
    light.needsUpdate = true;
}
