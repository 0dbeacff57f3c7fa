export const element = (id) => document.getElementById(id);
const problems = new Map();
export function report(kind, problem) {
    problems.get(kind)?.remove();
    if (problem === undefined)
        return;
    const line = Object.assign(document.createElement("p"), { textContent: problem instanceof Error ? problem.message : String(problem) });
    problems.set(kind, element("problems").appendChild(line));
}
export function slide(input, apply) {
    const move = () => void (input.nextElementSibling.textContent = apply(input.valueAsNumber));
    input.oninput = move;
    move();
}
const levels = new Map();
export function listGroups(groups, apply) {
    element("groups").replaceChildren(...groups.map((group) => {
        const label = document.createElement("label");
        const input = Object.assign(document.createElement("input"), { type: "range", min: "0", max: "2", step: "0.05", value: String(levels.get(group) ?? 1) });
        label.append(group, input, document.createElement("output"));
        slide(input, (level) => {
            levels.set(group, level);
            apply(group, level);
            return `${Math.round(100 * level)}%`;
        });
        return label;
    }));
}
export function listCameras(names) {
    const select = element("camera");
    const chosen = select.value;
    select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
    select.parentElement.hidden = names.length === 0;
}
