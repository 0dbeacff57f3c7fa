import { Box3, Triangle, Vector3 } from "three";
const faces = [[1, 3, 2], [0, 2, 3], [0, 3, 1], [0, 1, 2]];
const faceOf = (cell, i) => faces[i].map((corner) => cell.corners[corner]);
export const nowhere = { corners: [], weights: [], distance: Infinity };
const [ab, ac, ap] = [new Vector3(), new Vector3(), new Vector3()];
export class Tetrahedra {
    points;
    cells;
    hull = [];
    last = 0;
    constructor(points, tetrahedra) {
        this.points = points;
        this.cells = tetrahedra.map((corners) => ({ corners: [...corners], next: [-1, -1, -1, -1] }));
        const open = new Map();
        this.cells.forEach((cell, t) => {
            const [a, b, c, d] = cell.corners;
            if (this.volume([a, b, c], points[d]) < 0)
                cell.corners = [b, a, c, d];
            for (let i = 0; i < 4; i++) {
                const key = faceOf(cell, i).sort((p, q) => p - q).join();
                const other = open.get(key);
                if (!other) {
                    open.set(key, [t, i]);
                    continue;
                }
                cell.next[i] = other[0];
                this.cells[other[0]].next[other[1]] = t;
                open.delete(key);
            }
        });
        for (const [t, i] of open.values()) {
            const corners = faceOf(this.cells[t], i);
            const [a, b, c] = corners.map((corner) => points[corner]);
            this.hull.push({ corners, triangle: new Triangle(a, b, c), bounds: new Box3().setFromPoints([a, b, c]) });
        }
    }
    locate(point) {
        for (let steps = 0; steps < this.cells.length; steps++) {
            const cell = this.cells[this.last];
            const volumes = this.volumes(cell, point);
            const exit = volumes.indexOf(Math.min(...volumes));
            if (exit < 0 || volumes[exit] >= 0) {
                const found = this.within(cell, volumes, point);
                if (found.distance === 0)
                    return found;
                break;
            }
            if (cell.next[exit] < 0)
                return this.onHull(point);
            this.last = cell.next[exit];
        }
        return this.search(point);
    }
    search(point) {
        let best = this.onHull(point);
        for (let t = 0; t < this.cells.length && best.distance > 0; t++) {
            const found = this.within(this.cells[t], this.volumes(this.cells[t], point), point);
            if (found.distance < best.distance)
                [best, this.last] = [found, t];
        }
        return best;
    }
    within({ corners }, volumes, point) {
        const total = volumes.reduce((sum, v) => sum + Math.max(v, 0), 0);
        if (!(total > 0))
            return nowhere;
        const weights = volumes.map((v) => Math.max(v, 0) / total);
        const miss = new Vector3();
        let size = 0;
        corners.forEach((corner, i) => {
            miss.addScaledVector(ap.subVectors(this.points[corner], point), weights[i]);
            size += ap.manhattanLength();
        });
        return { corners, weights, distance: miss.length() > 1e-9 * size ? miss.length() : 0 };
    }
    onHull(point) {
        let best = nowhere;
        const [nearest, weights] = [new Vector3(), new Vector3()];
        for (const { corners, triangle, bounds } of this.hull) {
            if (bounds.distanceToPoint(point) >= best.distance)
                continue;
            const distance = triangle.closestPointToPoint(point, nearest).distanceTo(point);
            if (distance < best.distance && triangle.getBarycoord(nearest, weights))
                best = { corners, weights: weights.toArray(), distance };
        }
        return best;
    }
    volumes(cell, point) {
        return faces.map((_, i) => this.volume(faceOf(cell, i), point));
    }
    volume(face, point) {
        const a = this.points[face[0]];
        ab.subVectors(this.points[face[1]], a);
        ac.subVectors(this.points[face[2]], a);
        ap.subVectors(point, a);
        const rounding = 1e-14 * ab.manhattanLength() * ac.manhattanLength() * ap.manhattanLength();
        const volume = ab.cross(ac).dot(ap);
        return Math.abs(volume) > rounding ? volume : 0;
    }
}
