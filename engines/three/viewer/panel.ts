export const element = <T extends HTMLElement = HTMLInputElement>(id: string): T => document.getElementById(id) as T;

const problems = new Map<string, HTMLElement>();

/** Shows a problem in place of the last one of its kind, or with none takes that away. */
export function report(kind: string, problem?: unknown): void {
  const textContent = problem instanceof Error ? problem.message : String(problem);
  if (problems.get(kind)?.textContent === textContent) return;
  problems.get(kind)?.remove();
  problems.delete(kind);
  if (problem === undefined) return;
  problems.set(kind, element("problems").appendChild(Object.assign(document.createElement("p"), { textContent })));
  if (kind === "start") element("status").textContent = "";
}

/** Applies a slider now and whenever it moves. Apply returns the text to show beside it. */
export function slide(input: HTMLInputElement, apply: (value: number) => string): void {
  const move = (): void => void (input.nextElementSibling!.textContent = apply(input.valueAsNumber));
  input.oninput = move;
  move();
}

const levels = new Map<string, number>();

/** Shows a slider for each light group, where it was last left. A group that has gone is forgotten. */
export function listGroups(groups: readonly string[], apply: (group: string, level: number) => void): void {
  for (const group of levels.keys()) if (!groups.includes(group)) levels.delete(group);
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

/** Offers the scenarios, keeping the two that were chosen if they are still there. */
export function listScenarios(names: readonly string[]): void {
  ["scenario", "other"].forEach((id, fallback) => {
    const select = element<HTMLSelectElement>(id);
    const chosen = names.indexOf(select.value);
    select.replaceChildren(...names.map((name) => new Option(name, name)));
    select.selectedIndex = chosen >= 0 ? chosen : Math.min(fallback, names.length - 1);
  });
  element("scenarios").hidden = names.length < 2;
}

/** Returns the weights that the panel shows, or none if there are no scenarios. */
export function chosenBlend(): Record<string, number> | undefined {
  const [from, to, fade] = [element("scenario").value, element("other").value, element("fade").valueAsNumber];
  if (!from) return undefined;
  return from === to || fade === 0 ? { [from]: 1 } : { [from]: 1 - fade, [to]: fade };
}

export function listCameras(names: readonly string[]): void {
  const select = element<HTMLSelectElement>("camera");
  const chosen = select.value;
  select.replaceChildren(...names.map((name) => new Option(name, name)));
  select.value = chosen;
  select.parentElement!.hidden = names.length === 0;
}
