"use strict";
const collator = new Intl.Collator(undefined, { numeric: true });
function compare(a, b, numeric) {
    if (numeric)
        return Number(a.dataset.sort ?? -1) - Number(b.dataset.sort ?? -1);
    return collator.compare(a.textContent ?? "", b.textContent ?? "");
}
for (const table of document.querySelectorAll("table")) {
    const heads = table.querySelectorAll("th");
    const body = table.tBodies[0];
    heads.forEach((head, column) => {
        head.addEventListener("click", () => {
            const numeric = head.classList.contains("n");
            const order = head.getAttribute("aria-sort");
            const down = order ? order === "ascending" : numeric;
            heads.forEach((other) => other.removeAttribute("aria-sort"));
            head.setAttribute("aria-sort", down ? "descending" : "ascending");
            const rows = [...body.rows];
            rows.sort((a, b) => (down ? -1 : 1) * compare(a.cells[column], b.cells[column], numeric));
            body.append(...rows);
        });
    });
}
