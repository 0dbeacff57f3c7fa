import { Counted } from "./counted.js";
import { all, read } from "./files.js";
export function runAll(cleanups) {
    for (const cleanup of cleanups.splice(0))
        cleanup();
}
export class SharedFiles {
    fetch;
    decoded = new Counted((d) => runAll(d.cleanups));
    constructor(fetch) {
        this.fetch = fetch;
    }
    async hold(files, edition, variant, decode) {
        const responses = await all(files.map((file) => read(this.fetch, file, async (response) => response)));
        const tags = responses.map((response) => response.headers?.get("ETag"));
        const key = JSON.stringify([files, tags.every(Boolean) ? tags : edition, variant]);
        const fetched = async (url) => responses[files.findIndex(({ href }) => href === url)];
        let unread = responses;
        const { ready, release } = this.decoded.hold(key, async () => {
            const cleanups = [];
            unread = [];
            try {
                return { value: await decode(fetched, files, cleanups), cleanups };
            }
            catch (error) {
                runAll(cleanups);
                throw error;
            }
        });
        for (const { body } of unread)
            body?.cancel().catch(() => { });
        return { ready: ready.then(({ value }) => value), release };
    }
}
