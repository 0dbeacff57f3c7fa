import { Matrix4, Mesh, MeshLambertMaterial, MeshStandardMaterial, PerspectiveCamera, Scene, SphereGeometry } from "three";
import { Streamer, World } from "../src/index.js";
import { Exposure } from "./exposure.js";
import { newRenderer, skyOf } from "./film.js";
import { Flight } from "./flight.js";
import { ask, fetchOrGiveUp, Focus, pause } from "./follow.js";
import { chosenBlend, element, listCameras, listGroups, listScenarios, report, slide } from "./panel.js";
const retryMilliseconds = 2000;
const canvas = document.querySelector("canvas");
class Viewer {
    state;
    exposure;
    renderer = newRenderer(canvas);
    scene = new Scene();
    camera = new PerspectiveCamera(45, 1, 0.1, 1e5);
    flight = new Flight(this.camera, canvas);
    ballShape = new SphereGeometry(0.3, 48, 24);
    drawnFrom = new Matrix4();
    pickedAt = new Matrix4();
    focus = new Focus();
    ball;
    world;
    streamer;
    tasks = Promise.resolve();
    stale = true;
    stops = 0;
    switching = 0;
    news = "";
    listed = "";
    retry;
    constructor(state, exposure) {
        this.state = state;
        this.exposure = exposure;
    }
    async start(camera, scenario) {
        const cameras = element("camera");
        await this.open();
        await this.offerScenarios(scenario);
        const names = [...cameras.options].map(({ value }) => value);
        cameras.selectedIndex = Math.max(names.findIndex((name) => name === camera), 0);
        if (camera !== null && !names.includes(camera)) {
            report("camera", `There is no camera "${camera}". The bake has ${names.join(", ") || "none"}.`);
        }
        cameras.onchange = () => {
            this.flight.goTo(this.world.manifest, cameras.selectedIndex, this.streamer.radius);
            this.camera.updateMatrixWorld();
            this.pickedAt.copy(this.camera.matrixWorld);
        };
        cameras.dispatchEvent(new Event("change"));
        cameras.addEventListener("change", () => report("camera"));
        element("gloss").onchange = () => void this.queue(() => this.open());
        slide(element("exposure"), (more) => {
            this.renderer.toneMappingExposure = 2 ** (this.stops + more);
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
    async follow() {
        for (;; await pause()) {
            if (document.hidden)
                continue;
            try {
                const state = await ask("state");
                await this.focus.send(state, this.camera.position);
                report("server");
                await this.catchUp(state);
            }
            catch {
                report("server", '"kiln view" does not answer, so nothing more will load.');
            }
        }
    }
    async offerScenarios(first) {
        const { scenarios } = this.world;
        if (first !== null && !scenarios.includes(first)) {
            report("scenario", `There is no scenario "${first}". The bake has ${scenarios.join(", ") || "none"}.`);
        }
        else if (first !== null && first !== scenarios[0]) {
            [element("scenario").value, element("other").value] = [first, scenarios[0]];
        }
        slide(element("fade"), (fade) => `${Math.round(100 * fade)}%`);
        element("scenarios").addEventListener("input", ({ target }) => {
            report("scenario");
            if (target === element("scenario"))
                Object.assign(element("fade"), { value: "0" }).dispatchEvent(new Event("input"));
            this.showBlend().catch((error) => report("scenario", error));
        });
        await this.showBlend();
    }
    async showBlend() {
        const blend = chosenBlend();
        this.switching++;
        try {
            const stops = await this.exposure.of(blend, blend && this.world.scenarios[0]);
            if (JSON.stringify(blend) !== JSON.stringify(chosenBlend()))
                return;
            if (blend)
                await this.world.setScenario(blend);
            this.stops = stops;
            this.renderer.toneMappingExposure = 2 ** (stops + element("exposure").valueAsNumber);
            this.showSky();
        }
        finally {
            this.switching--;
        }
    }
    showSky() {
        this.scene.background?.dispose();
        this.scene.background = skyOf(this.world.sky);
        this.stale = true;
    }
    queue(task) {
        return (this.tasks = this.tasks.then(task).then(() => report("load"), (error) => report("load", error)));
    }
    async catchUp(state) {
        const [before, retry] = [this.state, this.retry];
        const changed = Object.keys(state.chunks).filter((id) => state.chunks[id] !== before.chunks[id]);
        const due = retry && retry.at < performance.now();
        this.state = state;
        if (changed.length === 0 && state.manifest === before.manifest && !due)
            return;
        const everything = this.world.manifest.target || (retry && !retry.ids);
        const ids = everything ? undefined : [...new Set([...changed, ...(retry?.ids ?? [])])];
        this.retry = undefined;
        await this.queue(async () => {
            report("stream");
            try {
                await this.world.reload(ids);
            }
            catch (error) {
                this.retry = { ids, at: performance.now() + retryMilliseconds };
                throw error;
            }
            finally {
                this.readManifest();
            }
            const names = ids && ids.length > 3 ? `${ids.length} chunks` : (ids?.join(", ") ?? "the export");
            if (names)
                this.news = `Reloaded ${names} at ${new Date().toLocaleTimeString()}.`;
        });
    }
    async open() {
        const matt = !element("gloss").checked;
        const world = await World.open("baked/manifest.json", { matt, fetch: fetchOrGiveUp, scenario: chosenBlend() });
        this.streamer?.dispose();
        this.world?.dispose();
        this.world = world;
        this.listed = "";
        const onError = (error) => {
            report("stream", error);
            this.retry ??= { ids: [], at: performance.now() + retryMilliseconds };
        };
        this.streamer = new Streamer(world, { radius: 0, onLoad: () => (this.stale = true), onError });
        this.ball = new Mesh(this.ballShape, matt ? new MeshLambertMaterial({ color: 0xcccccc }) : new MeshStandardMaterial({ metalness: 1, roughness: 0.1 }));
        this.ball.castShadow = this.ball.receiveShadow = true;
        world.light(this.ball);
        this.scene.add(world.root.add(this.ball));
        this.readManifest();
    }
    readManifest() {
        const { manifest, groups, scenarios } = this.world;
        const { cameras, chunk_size } = manifest;
        this.showSky();
        const listed = JSON.stringify([scenarios, cameras, groups, chunk_size]);
        if (listed === this.listed)
            return;
        this.listed = listed;
        this.world.setGroup("base", 1);
        this.scene.backgroundIntensity = 1;
        listScenarios(scenarios);
        listCameras((manifest.cameras ?? []).map(({ name }) => name));
        listGroups(groups, (group, level) => {
            this.world.setGroup(group, level);
            if (group === "base")
                this.scene.backgroundIntensity = level;
        });
        slide(element("radius"), (steps) => `${(this.streamer.radius = Math.round(steps * Math.max(manifest.chunk_size, 32)))} m`);
    }
    frame() {
        const { camera, renderer, ball } = this;
        camera.updateMatrixWorld();
        if (!this.pickedAt.equals(camera.matrixWorld) && !this.drawnFrom.equals(camera.matrixWorld)) {
            element("camera").selectedIndex = -1;
        }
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
        const loading = this.streamer.loading || this.switching > 0;
        const place = `At ${camera.position.toArray().map((v) => v.toFixed(1))}.`;
        const status = loading ? "Loading…" : `${place} ${this.state.live ? "The light is live. " : ""}${this.news}`;
        if (element("status").textContent !== status)
            element("status").textContent = status;
    }
}
export async function start() {
    const asked = new URLSearchParams(location.search);
    const state = await ask("state");
    const viewer = new Viewer(state, new Exposure(asked.get("stops")));
    try {
        await viewer.start(asked.get("camera"), asked.get("scenario"));
    }
    catch (error) {
        report("start", error);
        while (JSON.stringify(await ask("state")) === JSON.stringify(state))
            await pause();
        return location.reload();
    }
    await viewer.follow();
}
