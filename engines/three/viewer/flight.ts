import { Box3, Euler, MathUtils, type PerspectiveCamera, Vector3 } from "three";
import { boxOf } from "../src/files.js";
import type { Manifest, Triple } from "../src/format.js";

// By the keys' places, so that they are the same on any keyboard.
const moves: Record<string, Triple> = {
  KeyW: [0, 0, -1], KeyS: [0, 0, 1], KeyA: [-1, 0, 0], KeyD: [1, 0, 0], KeyQ: [0, -1, 0], KeyE: [0, 1, 0],
  ArrowUp: [0, 0, -1], ArrowDown: [0, 0, 1], ArrowLeft: [-1, 0, 0], ArrowRight: [1, 0, 0],
};

/** Flies a camera by the keyboard and the pointer. */
export class Flight {
  private readonly held = new Set<string>();
  private speed = 5; // metres a second
  private hurried = false;
  /** The arrows work a control only for someone who came to it by the keyboard. */
  private tabbing = false;

  constructor(private readonly camera: PerspectiveCamera, canvas: HTMLElement) {
    addEventListener("keydown", (event) => {
      this.hurried = event.shiftKey;
      this.tabbing ||= event.code === "Tab";
      const onControl = event.target instanceof Element && event.target.matches("input, select");
      const forControl = this.tabbing && onControl && event.code.startsWith("Arrow");
      if (!(event.code in moves) || forControl || event.ctrlKey || event.metaKey || event.altKey) return;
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
      if (!canvas.hasPointerCapture(pointerId)) return;
      const perPixel = (1.5 * MathUtils.degToRad(camera.fov)) / canvas.clientHeight;
      const { x, y } = new Euler().setFromQuaternion(camera.quaternion, "YXZ");
      camera.quaternion.setFromEuler(new Euler(MathUtils.clamp(x - movementY * perPixel, -1.56, 1.56), y - movementX * perPixel, 0, "YXZ"));
    });
  }

  advance(seconds: number): void {
    const way = new Vector3();
    for (const key of this.held) way.add(new Vector3(...moves[key]));
    const rise = way.y;
    way.setY(0).applyQuaternion(this.camera.quaternion).y += rise;
    this.camera.position.addScaledVector(way.normalize(), seconds * this.speed * (this.hurried ? 4 : 1));
  }

  /** Goes to one of the scenes' cameras. With no such camera it looks at the world, or as much of its middle as is within reach. */
  goTo({ cameras = [], chunks, placements = [] }: Manifest, index: number, reach: number): void {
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
