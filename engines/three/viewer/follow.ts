import type { Vector3 } from "three";
import { readJSON } from "../src/files.js";

const pollMilliseconds = 100;
const stallMilliseconds = 15000;

/** Which bake the server has now. A revision changes whenever its files do. */
export interface State {
  live: boolean;
  manifest: string;
  /** By ID. An export has none. */
  chunks: Record<string, string>;
}

/** Fetches a file, and gives up once nothing has come for a while. */
export async function fetchOrGiveUp(url: string, options?: RequestInit): Promise<Response> {
  const stall = new AbortController();
  let timer: number | undefined;
  const wait = (): void => {
    clearTimeout(timer);
    timer = setTimeout(() => stall.abort(new Error("the download has stalled")), stallMilliseconds);
  };
  try {
    wait();
    const response = await fetch(url, { ...options, signal: stall.signal });
    const [reader, parts] = [response.body!.getReader(), [] as BlobPart[]];
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      parts.push(part.value);
      wait();
    }
    return new Response(new Blob(parts), response);
  } finally {
    clearTimeout(timer);
  }
}

export const ask = <T>(path: string): Promise<T> => readJSON<T>(fetchOrGiveUp, new URL(path, location.href));

/** The page asks again and again, since a browser allows all its tabs only six open streams to one server. */
export const pause = (): Promise<void> => new Promise((resume) => setTimeout(resume, pollMilliseconds));

/** Tells a watch where the camera is, so that it lights that place first. */
export class Focus {
  private sent?: string;

  constructor() {
    addEventListener("focus", () => (this.sent = undefined)); // another program may have moved it meanwhile
  }

  async send({ live }: State, camera: Vector3): Promise<void> {
    const body = live ? JSON.stringify(camera.toArray()) : undefined;
    if (body && body !== this.sent) await fetchOrGiveUp("focus", { method: "POST", body });
    this.sent = body;
  }
}
