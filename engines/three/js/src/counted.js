export class Counted {
    free;
    entries = new Map();
    constructor(free) {
        this.free = free;
    }
    hold(key, load) {
        const entry = this.entries.get(key) ?? this.start(key, load);
        entry.holds++;
        let held = true;
        const release = () => {
            if (!held)
                return;
            held = false;
            if (--entry.holds > 0)
                return;
            this.drop(key, entry);
            if (entry.made)
                this.free(entry.made.value);
        };
        return { ready: entry.ready, release };
    }
    forget(key) {
        this.entries.delete(key);
    }
    start(key, load) {
        const entry = { ready: load(), holds: 0 };
        entry.ready.then((value) => (entry.holds > 0 ? (entry.made = { value }) : this.free(value)), () => this.drop(key, entry));
        this.entries.set(key, entry);
        return entry;
    }
    drop(key, entry) {
        if (this.entries.get(key) === entry)
            this.entries.delete(key);
    }
}
