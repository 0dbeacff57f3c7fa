const rings = 4;
const hidden = 1e-4;
const doubt = 0.05;
const keyOf = (x, y, z) => 81 * x + 9 * y + z;
const lattice = new Map();
for (let x = -rings; x <= rings; x++) {
    for (let y = -rings; y <= rings; y++) {
        for (let z = -rings; z <= rings; z++) {
            if (Math.abs(x) + Math.abs(y) + Math.abs(z) !== rings)
                continue;
            lattice.set(keyOf(x, y, z), { index: lattice.size, length: Math.hypot(x, y, z) });
        }
    }
}
const fade = (depth) => (depth > 1 ? depth ** -32 : 1);
export function sees(reach, offset) {
    const distance = offset.length();
    if (reach?.length !== lattice.size || !(distance > 1e-12 && distance < Infinity))
        return 1;
    const taxicab = offset.manhattanLength();
    const axes = offset.toArray();
    const scaled = axes.map((v) => (rings * Math.abs(v)) / taxicab);
    const whole = scaled.map(Math.floor);
    const short = rings - whole[0] - whole[1] - whole[2];
    let depth = 0;
    let votes = 0;
    for (let i = 0; i < 3; i++) {
        const part = scaled[i] - whole[i];
        const weight = short === 0 ? 1 / 3 : short === 1 ? part : 1 - part;
        const raised = (axis) => short > 0 && (axis === i) === (short === 1);
        const [x, y, z] = whole.map((v, axis) => (raised(axis) ? v + 1 : v) * (axes[axis] < 0 ? -1 : 1));
        const { index, length } = lattice.get(keyOf(x, y, z));
        const free = reach[index] < 0 ? Infinity : Math.max(reach[index], 1e-6);
        depth += (weight * length) / free;
        votes += weight * fade(distance / free);
    }
    const wall = doubt + (1 - doubt) * fade((depth * taxicab) / rings);
    return hidden + (1 - hidden) * wall * votes ** 4;
}
