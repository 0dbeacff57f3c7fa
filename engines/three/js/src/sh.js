import { Matrix3, Vector3 } from "three";
export function darkness() {
    return new Array(27).fill(0);
}
function polynomials({ x, y, z }) {
    return [1, y, z, x, x * y, y * z, 3 * z * z - 1, x * z, x * x - y * y];
}
export function evaluate(sh, normal) {
    const terms = polynomials(normal);
    const channel = (c) => terms.reduce((sum, term, k) => sum + term * sh[9 * c + k], 0);
    return [channel(0), channel(1), channel(2)];
}
export function add(sh, other, tint) {
    for (let k = 0; k < 27; k++)
        sh[k] += other[k] * tint[Math.floor(k / 9)];
}
const projection = [1 / 4, 1 / 2, 1 / 2, 1 / 2, 15 / 16, 15 / 16, 5 / 64, 15 / 16, 15 / 64].map((w) => w / Math.PI);
export function addDirectional(sh, towards, lux) {
    polynomials(towards).forEach((term, k) => {
        for (let c = 0; c < 3; c++)
            sh[9 * c + k] += term * projection[k] * lux[c];
    });
}
export function rotate(sh, rotation) {
    const back = rotation.clone().transpose();
    for (let at = 0; at < 27; at += 9) {
        const c = sh.slice(at, at + 9);
        const linear = new Vector3(c[3], c[1], c[2]).applyMatrix3(rotation);
        const square = new Matrix3(c[8] - c[6], c[4] / 2, c[7] / 2, c[4] / 2, -c[8] - c[6], c[5] / 2, c[7] / 2, c[5] / 2, 2 * c[6]);
        const q = square.premultiply(rotation).multiply(back).elements;
        sh.splice(at + 1, 8, linear.y, linear.z, linear.x, 2 * q[1], 2 * q[5], q[8] / 2, 2 * q[2], (q[0] - q[4]) / 2);
    }
}
