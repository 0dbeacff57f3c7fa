import { Counted, type Hold } from "./counted.js";
import { all, type Fetch, read } from "./files.js";

export type Cleanups = (() => void)[];

/** Decodes files, and lists what frees the result. */
export type Decode<T> = (fetch: Fetch, files: URL[], cleanups: Cleanups) => Promise<T>;

export function runAll(cleanups: Cleanups): void {
  for (const cleanup of cleanups.splice(0)) cleanup();
}

/** Shares decoded files by their ETags, so that a reload or another scenario decodes and uploads only what is new. */
export class SharedFiles {
  private readonly decoded = new Counted<{ value: unknown; cleanups: Cleanups }>((d) => runAll(d.cleanups));

  constructor(private readonly fetch: Fetch) {}

  /** Variant is whatever else the result depends on. Files without ETags are taken to last for one edition. */
  async hold<T>(files: URL[], edition: string, variant: unknown, decode: Decode<T>): Promise<Hold<T>> {
    const responses = await all(files.map((file) => read(this.fetch, file, async (response) => response)));
    const tags = responses.map((response) => response.headers?.get("ETag"));
    const key = JSON.stringify([files, tags.every(Boolean) ? tags : edition, variant]);
    const fetched: Fetch = async (url) => responses[files.findIndex(({ href }) => href === url)];
    let unread = responses;
    const { ready, release } = this.decoded.hold(key, async () => {
      const cleanups: Cleanups = [];
      unread = [];
      try {
        return { value: await decode(fetched, files, cleanups), cleanups };
      } catch (error) {
        runAll(cleanups);
        throw error;
      }
    });
    for (const { body } of unread) body?.cancel().catch(() => {}); // nothing of it is needed
    return { ready: ready.then(({ value }) => value as T), release };
  }
}
