import { button, el } from "../shared/dom.js";
import { isTouchScreen } from "../shared/touch.js";

const TOOLS = {
  move: ["Move", "Drag nodes to move them"],
  arrow: ["→ Cause", "Drag from a cause to its effect (or Shift-drag with any tool)"],
  arc: ["↔ Confound", "Drag between two nodes with a hidden common cause (or Alt-drag)"],
};

/** By the names that Python knows them by, as `NodeRole` in model/edits.py. */
export const ROLES = {
  treatment: { key: "e", text: "As treatment", title: "Make this node the treatment" },
  "another treatment": {
    key: "+",
    text: "+",
    title: "Add this node to the treatments, to set them together",
  },
  outcome: { key: "o", text: "As outcome", title: "Make this node the outcome" },
  latent: { key: "u", text: "Latent", title: "Make this node unmeasured" },
  selected: {
    key: "s",
    text: "Selected",
    title: "Keep only the rows with one value of this node: its last level, if it has levels",
  },
};

const HELP = [
  ["Add a node", "Click empty canvas, type a name, press Enter"],
  ["Add → or ↔", "Click two nodes, or drag between them with the → or ↔ tool"],
  ["Change a node", "Click it, and its buttons appear above"],
  ["Without changing tool", "Shift-drag for →, Alt-drag for ↔"],
  ["Over a node", "e treatment, o outcome, u latent, s selected, r rename, d or Delete remove"],
  ["Several treatments", "Click another node, then +, to set it together with the treatment"],
  ["Over an edge", "d or Delete removes it"],
  ["In a linear model", "Click a coefficient to change it"],
  ["View", "Drag the background to pan, scroll to zoom"],
  ["In a large graph", "Find looks for a node, and Nearby shows only its neighborhood"],
  ["Undo, redo", "Ctrl+Z, Ctrl+Shift+Z"],
  ["No mouse", "The form and the text view below the canvas make every edit"],
];

const TOUCH_HELP = [
  ["Add a node", "Tap empty canvas, type a name, tap OK"],
  ["Add → or ↔", "Tap two nodes, or drag between them with the → or ↔ tool"],
  ["Change a node", "Tap it, and its buttons appear above. Drag it to move it."],
  ["Several treatments", "Tap another node, then +, to set it together with the treatment"],
  ["Remove an edge", "Tap it, then Delete"],
  ["In a linear model", "Tap a coefficient to change it"],
  ["View", "Pinch to zoom, and then drag to pan. After Show all, a swipe scrolls the page."],
  ["In a large graph", "Find looks for a node, and Nearby shows only its neighborhood"],
];
const helpRow = ([term, how]) => [el("dt", {}, term), el("dd", {}, how)];
/** What is not shown keeps its room, so that no node moves from under the pointer. */
const reveal = (element, isShown) => element.classList.toggle("unseen", !isShown);

export class Toolbar {
  constructor(editor) {
    const group = (buttons) => el("div", { class: "group" }, Object.values(buttons));
    this.tools = Object.fromEntries(
      Object.entries(TOOLS).map(([tool, [text, title]]) => [
        tool,
        button(text, title, () => editor.chooseTool(tool)),
      ]),
    );
    const action = (text, title, key) => button(text, `${title} (${key})`, () => editor.act(key));
    this.actions = {
      ...Object.fromEntries(
        Object.entries(ROLES).map(([role, { text, title, key }]) => [
          role,
          action(text, title, key),
        ]),
      ),
      rename: action("Rename", "Rename this node", "r"),
      remove: action("Delete", "Delete this node or edge", "d"),
    };
    this.another = this.actions["another treatment"];
    this.another.setAttribute("aria-label", "Add to the treatments");
    const command = (text, title, op) => button(text, title, () => editor.edit({ op }));
    this.history = {
      undo: command("Undo", "Undo (Ctrl+Z)", "undo"),
      redo: command("Redo", "Redo (Ctrl+Shift+Z)", "redo"),
    };
    this.help = el(
      "dl",
      { class: "help", hidden: "" },
      (isTouchScreen() ? TOUCH_HELP : HELP).flatMap(helpRow),
    );
    const others = [
      command("Tidy", "Lay the graph out in layers", "tidy"),
      command("New", "Start a blank model (Undo brings this one back)", "blank"),
      button("Help", "How to draw", () => this.help.toggleAttribute("hidden")),
    ];
    this.groups = {
      actions: group(this.actions),
      others: group(others),
      history: group(this.history),
    };
    this.element = el(
      "div",
      { class: "toolbar", role: "toolbar", "aria-label": "Drawing tools" },
      group(this.tools),
      el("div", { class: "either" }, this.groups.others, this.groups.actions),
      this.groups.history,
    );
  }

  refresh({ tool, node, edge, canUndo, canRedo, hasHistory, hasTreatment }) {
    for (const [name, control] of Object.entries(this.tools)) {
      control.setAttribute("aria-pressed", name === tool);
    }
    for (const [name, control] of Object.entries(this.actions)) {
      reveal(control, node || (edge && name === "remove"));
    }
    this.another.disabled = !hasTreatment || node?.role === "treatment";
    reveal(this.groups.actions, node || edge);
    reveal(this.groups.others, !node && !edge);
    reveal(this.groups.history, hasHistory);
    for (const role of Object.keys(ROLES)) {
      if (this.actions[role] === this.another) continue;
      const held = node?.role === role || node?.[role];
      this.actions[role].setAttribute("aria-pressed", Boolean(held));
    }
    this.history.undo.disabled = !canUndo;
    this.history.redo.disabled = !canRedo;
  }
}
