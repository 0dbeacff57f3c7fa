import { Box3, Euler, MathUtils, Vector3 } from "three";
import { boxOf } from "../src/files.js";
const moves = {
    KeyW: [0, 0, -1], KeyS: [0, 0, 1], KeyA: [-1, 0, 0], KeyD: [1, 0, 0], KeyQ: [0, -1, 0], KeyE: [0, 1, 0],
    ArrowUp: [0, 0, -1], ArrowDown: [0, 0, 1], ArrowLeft: [-1, 0, 0], ArrowRight: [1, 0, 0],
};
export class Flight {
    camera;
    held = new Set();
    speed = 5;
    hurried = false;
    tabbing = false;
    constructor(camera, canvas) {
        this.camera = camera;
        addEventListener("keydown", (event) => {
            this.hurried = event.shiftKey;
            this.tabbing ||= event.code === "Tab";
            const onControl = event.target instanceof Element && event.target.matches("input, select");
            const forControl = this.tabbing && onControl && event.code.startsWith("Arrow");
            if (!(event.code in moves) || forControl || event.ctrlKey || event.metaKey || event.altKey)
                return;
            event.preventDefault();
            this.held.add(event.code);
        });
        addEventListener("keyup", (event) => {
            this.hurried = event.shiftKey;
            this.held.delete(event.code);
        });
        addEventListener("pointerdown", () => (this.tabbing = false));
        addEventListener("blur", () => this.held.clear());
        canvas.addEventListener("wheel", ({ deltaY }) => (this.speed = MathUtils.clamp(this.speed * 1.2 ** -Math.sign(deltaY), 0.1, 500)), { passive: true });
        canvas.addEventListener("pointerdown", ({ pointerId }) => canvas.setPointerCapture(pointerId));
        canvas.addEventListener("pointermove", ({ pointerId, movementX, movementY }) => {
            if (!canvas.hasPointerCapture(pointerId))
                return;
            const perPixel = (1.5 * MathUtils.degToRad(camera.fov)) / canvas.clientHeight;
            const { x, y } = new Euler().setFromQuaternion(camera.quaternion, "YXZ");
            camera.quaternion.setFromEuler(new Euler(MathUtils.clamp(x - movementY * perPixel, -1.56, 1.56), y - movementX * perPixel, 0, "YXZ"));
        });
    }
    advance(seconds) {
        const way = new Vector3();
        for (const key of this.held)
            way.add(new Vector3(...moves[key]));
        const rise = way.y;
        way.setY(0).applyQuaternion(this.camera.quaternion).y += rise;
        this.camera.position.addScaledVector(way.normalize(), seconds * this.speed * (this.hurried ? 4 : 1));
    }
    goTo({ cameras = [], chunks, placements = [] }, index, reach) {
        const { camera } = this;
        const listed = cameras[index];
        if (listed) {
            camera.position.fromArray(listed.position);
            camera.up.copy(listed.up);
            camera.lookAt(camera.position.clone().add(listed.forward));
            camera.fov = MathUtils.radToDeg(listed.field_of_view) || 45;
            return;
        }
        const boxes = [...chunks, ...placements].map(({ bounds }) => boxOf(bounds));
        const whole = boxes.reduce((sum, box) => sum.union(box), new Box3());
        const middle = whole.getCenter(new Vector3());
        const distance = Math.min(1.2 * whole.getSize(new Vector3()).length(), reach / 2);
        const nearest = boxes.sort((a, b) => a.distanceToPoint(middle) - b.distanceToPoint(middle)).at(0);
        nearest?.clampPoint(middle, middle);
        camera.position.set(1, 1, 1.5).setLength(distance).add(middle);
        camera.lookAt(middle);
    }
}
