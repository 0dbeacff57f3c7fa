import { Matrix4, Mesh, MeshLambertMaterial, MeshStandardMaterial, PerspectiveCamera, Scene, SphereGeometry } from "three";
import { Streamer, World } from "../src/index.js";
import { newRenderer, skyOf } from "./film.js";
import { Flight } from "./flight.js";
import { element, listCameras, listGroups, report, slide } from "./panel.js";
const canvas = document.querySelector("canvas");
class Viewer {
    renderer = newRenderer(canvas);
    scene = new Scene();
    camera = new PerspectiveCamera(45, 1, 0.1, 1e5);
    flight = new Flight(this.camera, canvas);
    ballShape = new SphereGeometry(0.3, 48, 24);
    drawnFrom = new Matrix4();
    ball;
    world;
    streamer;
    tasks = Promise.resolve();
    stale = true;
    news = "";
    async start(stops, camera) {
        const cameras = element("camera");
        await this.open();
        if (camera !== null)
            cameras.value = camera;
        cameras.onchange = () => this.flight.goTo(this.world.manifest, cameras.selectedIndex, this.streamer.radius);
        cameras.dispatchEvent(new Event("change"));
        element("gloss").onchange = () => this.queue(() => this.open());
        slide(element("exposure"), (more) => {
            this.renderer.toneMappingExposure = 2 ** (stops + more);
            return more.toFixed(2);
        });
        for (const event of ["input", "change", "resize"])
            addEventListener(event, () => (this.stale = true));
        canvas.addEventListener("webglcontextrestored", () => (this.stale = true));
        let last = Infinity;
        this.renderer.setAnimationLoop((time) => {
            this.flight.advance(Math.min(Math.max(time - last, 0) / 1000, 0.1));
            last = time;
            this.frame();
        });
    }
    queue(task) {
        this.tasks = this.tasks.then(task).then(() => report("load"), (error) => report("load", error));
    }
    async reload(files) {
        if (!this.world)
            return location.reload();
        const { chunks, prefabs = [] } = this.world.manifest;
        const folderOf = (file) => file.slice(0, file.lastIndexOf("/"));
        const folders = new Set(files?.map(folderOf));
        const ids = files && [...chunks, ...prefabs].filter(({ file }) => folders.has(folderOf(file))).map(({ id }) => id);
        report("stream");
        await this.world.reload(ids).finally(() => this.readManifest());
        if (ids?.length)
            this.news = `Reloaded ${ids.length > 3 ? `${ids.length} chunks` : ids.join(", ")} at ${new Date().toLocaleTimeString()}.`;
    }
    async open() {
        const matt = !element("gloss").checked;
        const world = await World.open("baked/manifest.json", { matt });
        this.streamer?.dispose();
        this.world?.dispose();
        this.world = world;
        this.streamer = new Streamer(world, { radius: 0, onLoad: () => (this.stale = true), onError: (error) => report("stream", error) });
        this.ball = new Mesh(this.ballShape, matt ? new MeshLambertMaterial({ color: 0xcccccc }) : new MeshStandardMaterial({ metalness: 1, roughness: 0.1 }));
        this.ball.castShadow = this.ball.receiveShadow = true;
        world.light(this.ball);
        this.scene.add(world.root.add(this.ball));
        this.readManifest();
    }
    readManifest() {
        const { manifest } = this.world;
        this.scene.background?.dispose();
        this.scene.background = skyOf(manifest);
        listCameras((manifest.cameras ?? []).map(({ name }) => name));
        listGroups(manifest.groups ?? [], (group, level) => this.world.setGroup(group, level));
        slide(element("radius"), (steps) => `${(this.streamer.radius = Math.round(steps * Math.max(manifest.chunk_size, 32)))} m`);
        this.stale = true;
    }
    frame() {
        const { camera, renderer, ball } = this;
        camera.updateMatrixWorld();
        if (this.stale || !this.drawnFrom.equals(camera.matrixWorld)) {
            this.stale = false;
            this.drawnFrom.copy(camera.matrixWorld);
            this.streamer.update(camera.position);
            const [width, height] = [canvas.clientWidth, canvas.clientHeight].map((side) => Math.max(Math.floor(side * devicePixelRatio), 1));
            if (canvas.width !== width || canvas.height !== height)
                renderer.setSize(width, height, false);
            camera.aspect = width / height;
            camera.updateProjectionMatrix();
            ball.visible = element("ball").checked;
            camera.localToWorld(ball.position.set(0, -0.3, -2.5));
            renderer.render(this.scene, camera);
        }
        const { loading } = this.streamer;
        const status = loading ? "Loading…" : `At ${camera.position.toArray().map((v) => v.toFixed(1))}. ${this.news}`;
        if (element("status").textContent !== status)
            element("status").textContent = status;
    }
}
export async function start() {
    const asked = new URLSearchParams(location.search);
    const stops = asked.has("stops") ? Number(asked.get("stops")) : await (await fetch("stops")).json();
    const viewer = new Viewer();
    const changes = new EventSource("changes");
    await new Promise((resolve, reject) => {
        changes.onopen = resolve;
        changes.onerror = () => reject(new Error('Cannot watch the bake: see what "kiln view" says.'));
    });
    const started = viewer.start(stops, asked.get("camera"));
    viewer.queue(() => started);
    changes.onmessage = ({ data }) => viewer.queue(() => viewer.reload(JSON.parse(data)));
    changes.onerror = () => report("server", '"kiln view" has stopped, so nothing more will load.');
    changes.onopen = () => {
        report("server");
        viewer.queue(() => viewer.reload());
    };
}
