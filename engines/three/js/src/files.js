import { Box3, Vector3 } from "three";
export async function read(fetch, url, decode) {
    try {
        const response = await fetch(url.href);
        if (!response.ok)
            throw new Error(`the server answers ${response.status}`);
        return await decode(response);
    }
    catch (cause) {
        throw new Error(`cannot load ${decodeURI(url.pathname)}: ${cause instanceof Error ? cause.message : cause}`, { cause });
    }
}
export function readJSON(fetch, url) {
    return read(fetch, url, (response) => response.json());
}
export function beside(file, path) {
    return new URL(path.split("/").map(encodeURIComponent).join("/"), file);
}
export function readManifest(fetch, url) {
    return read(fetch, url, async (response) => {
        const manifest = await response.json();
        if (manifest.version !== 1)
            throw new Error(`it has format version ${manifest.version}, and this package reads version 1`);
        if (manifest.target && manifest.target !== "gltf")
            throw new Error(`it was exported for ${manifest.target}; use "kiln export gltf"`);
        return manifest;
    });
}
export function boxOf({ min, max }) {
    return new Box3(new Vector3(...min), new Vector3(...max));
}
export async function all(tasks) {
    await Promise.allSettled(tasks);
    return Promise.all(tasks);
}
