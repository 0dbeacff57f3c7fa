export const element = (id) => document.getElementById(id);
const problems = new Map();
export function report(kind, problem) {
    const textContent = problem instanceof Error ? problem.message : String(problem);
    if (problems.get(kind)?.textContent === textContent)
        return;
    problems.get(kind)?.remove();
    problems.delete(kind);
    if (problem === undefined)
        return;
    problems.set(kind, element("problems").appendChild(Object.assign(document.createElement("p"), { textContent })));
    if (kind === "start")
        element("status").textContent = "";
}
export function slide(input, apply) {
    const move = () => void (input.nextElementSibling.textContent = apply(input.valueAsNumber));
    input.oninput = move;
    move();
}
const levels = new Map();
export function listGroups(groups, apply) {
    for (const group of levels.keys())
        if (!groups.includes(group))
            levels.delete(group);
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
export function listScenarios(names) {
    ["scenario", "other"].forEach((id, fallback) => {
        const select = element(id);
        const chosen = names.indexOf(select.value);
        select.replaceChildren(...names.map((name) => new Option(name, name)));
        select.selectedIndex = chosen >= 0 ? chosen : Math.min(fallback, names.length - 1);
    });
    element("scenarios").hidden = names.length < 2;
}
export function chosenBlend() {
    const [from, to, fade] = [element("scenario").value, element("other").value, element("fade").valueAsNumber];
    if (!from)
        return undefined;
    return from === to || fade === 0 ? { [from]: 1 } : { [from]: 1 - fade, [to]: fade };
}
export function listCameras(names) {
    const select = element("camera");
    const chosen = select.value;
    select.replaceChildren(...names.map((name) => new Option(name, name)));
    select.value = chosen;
    select.parentElement.hidden = names.length === 0;
}
