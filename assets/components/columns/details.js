import { button, el, wholeNumber } from "../shared/dom.js";
import { textField } from "./fields.js";

/** Edits one column's bins, and what each of its texts is read as. */
export function details(row, data, edits) {
  const { name, overview } = row;
  const isNumeric = row.kind !== "categorical";
  const read = (pairs) => edits.read(name, pairs);
  const suggested = overview.entries.filter((entry) => entry.suggestion !== null);
  const pairs = suggested.map((entry) => [entry.text, entry.suggestion]);
  const suggestion = `Read ${pairs.map((pair) => pair.join(" as ")).join(", ")}`;
  const hint = isNumeric
    ? "A cell that is no number is missing, unless you give it one."
    : "Type a new name to rename a level, or another level's name to merge or match them.";
  return el(
    "div",
    { class: "details" },
    isNumeric && binning(row, edits),
    overview.entries.length > 0 && [
      entries(row, data.tables, read),
      el("p", { class: "muted" }, hint),
    ],
    el(
      "div",
      { class: "line" },
      pairs.length > 0 &&
        el("button", { type: "button", class: "primary", onclick: () => read(pairs) }, suggestion),
      Object.keys(edits.of(name)).length > 0 &&
        button("Undo my changes", `Return ${name} to what was proposed`, () =>
          edits.change([name], null),
        ),
    ),
  );
}

function binning({ name, kind, bins }, edits) {
  const { cuts } = edits.of(name);
  const setBins = (text) =>
    edits.change([name], { kind, bins: text ? Math.round(text) : null, cuts: "" });
  const setCuts = (text) => edits.change([name], { kind, cuts: text });
  const addMissing = (text) => text && edits.read(name, [[text, ""]]);
  const count = { type: "number", min: 2, max: 20, class: "short" };
  return [
    el(
      "div",
      { class: "line" },
      el(
        "label",
        {},
        "Equally full bins",
        textField(`Bins of ${name}`, cuts ? "" : bins, setBins, count),
      ),
      el(
        "label",
        {},
        "or cut points",
        textField(`Cut points of ${name}`, cuts, setCuts, { placeholder: "40; 65" }),
      ),
      el(
        "label",
        {},
        "Missing code",
        textField(`A number that means missing in ${name}`, "", addMissing, {
          placeholder: "-99",
          class: "short",
        }),
      ),
    ),
    kind === "numeric" &&
      el("p", { class: "muted" }, "The bins serve only a method that needs levels."),
  ];
}

function entries({ name, kind, overview }, tables, read) {
  const line = ({ text, counts, reading }) => {
    const cell = text || "(empty)";
    const rename = (typed) => read([[text, typed || null]]);
    // Unticking keeps a text such as NA as a level.
    const onchange = ({ target }) => read([[text, target.checked ? "" : text || "(blank)"]]);
    const canBeKept = kind === "categorical" || reading !== "" || Number.isFinite(Number(text));
    const box = { type: "checkbox", checked: reading === "", disabled: !canBeKept, onchange };
    return el(
      "tr",
      {},
      el("th", { scope: "row", title: cell }, cell),
      counts.map((count) =>
        el("td", { class: count ? "count" : "count muted" }, wholeNumber(count)),
      ),
      el(
        "td",
        {},
        textField(`Read ${cell} in ${name} as`, reading, rename, { placeholder: "missing" }),
      ),
      el("td", {}, el("input", { ...box, "aria-label": `${cell} in ${name} is missing` })),
    );
  };
  const sources = (tables.length > 1 ? tables : ["Rows"]).map((title) =>
    el("th", { class: "count", title }, title),
  );
  const head = el(
    "tr",
    {},
    el("th", {}, "Cell"),
    sources,
    el("th", {}, "Read as"),
    el("th", {}, "Missing"),
  );
  return el("table", {}, el("thead", {}, head), el("tbody", {}, overview.entries.map(line)));
}
