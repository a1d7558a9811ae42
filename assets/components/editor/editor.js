import { el, host } from "../shared/dom.js";
import { ROLES, Toolbar } from "./toolbar.js";
import { GraphView, edgeId } from "../shared/graph-view.js";
import { isForControl } from "../shared/key-claim.js";
import { askName, freeName } from "./name-box.js";
import { Outbox, PIXELS } from "./outbox.js";
import { Preview } from "./preview.js";
import { haloOf, traceNode } from "../shared/shapes.js";
import { forThisDevice, isTouchScreen } from "../shared/touch.js";

const DRAG_THRESHOLD = { mouse: 5, touch: 12 };
const CHOSEN_EDGE = { kind: "band", color: "#8A8F98", dash: [] };

/** Turns gestures on the graph into edits. Python applies them and sends the new picture. */
class Editor {
  constructor(parent, send) {
    this.outbox = new Outbox(send);
    this.preview = new Preview(this.outbox, () => this.element.isConnected && this.refresh());
    this.view = new GraphView();
    this.view.overlay = (context) => this.drawGesture(context);
    this.toolbar = new Toolbar(this);
    this.hint = el("div", { class: "hint", role: "status" });
    // It lies over the canvas, so that no node moves from under the pointer when it appears.
    this.note = el("p", { class: "note", role: "status" });
    this.view.stage.append(this.toolbar.help, this.note);
    this.element = el(
      "div",
      { class: "editor frame" },
      this.toolbar.element,
      this.hint,
      this.view.element,
    );
    parent.append(this.element);
    this.tool = "move";
    this.chosen = {};

    this.listening = new AbortController();
    const options = { capture: true, signal: this.listening.signal };
    const { surface } = this.view;
    surface.addEventListener("pointerdown", (event) => this.press(event), options);
    // A finger on a node drags it, and does not scroll the page.
    const claim = (event) => this.gesture?.name !== undefined && event.preventDefault();
    surface.addEventListener("touchstart", claim, { ...options, passive: false });
    // The click that follows a tap would take the focus, or the selected text, from a name box.
    const unclick = (event) => event.cancelable && event.preventDefault();
    surface.addEventListener("touchend", unclick, options);
    // Joining A to B and then B to C clicks B twice too, but that leaves B chosen.
    const doubleClick = (event) =>
      this.picking || this.choice().node || this.act("r", this.view.under(event));
    surface.addEventListener("dblclick", doubleClick, options);
    window.addEventListener("pointermove", (event) => this.drag(event), options);
    window.addEventListener("pointerup", (event) => this.release(event), options);
    window.addEventListener("pointercancel", () => (this.gesture = undefined), options);
    window.addEventListener("keydown", (event) => this.key(event), options);
  }

  update(data) {
    this.outbox.settle(data.session, data.acknowledged);
    // A link or a reload brings its choice with it.
    if (data.epoch !== this.data?.epoch)
      this.chosen = data.chosen && !data.picking ? { name: data.chosen } : {};
    else if (data.picking !== this.data.picking) this.chosen = {};
    this.data = data;
    // Python explains the chosen node, so it must hear when a choice lapses.
    const name = this.chosen.name ?? null;
    if (name !== data.chosen && !this.outbox.pending.length)
      this.outbox.add({ op: "select", name });
    this.refresh();
  }

  refresh() {
    const { data, outbox, view, gesture } = this;
    const picture = this.preview.pictureOf(data);
    const edges = picture.edges.map((edge) =>
      edgeId(edge) === this.chosen.edge ? { ...edge, style: CHOSEN_EDGE } : edge,
    );
    view.show({ ...picture, edges }, data.epoch);
    if (gesture?.movedTo && view.nodes.has(gesture.name)) view.move(gesture.name, gesture.movedTo);
    const busy = outbox.pending.length > 0;
    const choice = this.choice();
    const history = { canUndo: data.canUndo || busy, canRedo: data.canRedo || busy };
    const hasHistory = data.canUndo || data.canRedo;
    const hasTreatment = picture.nodes.some((node) => node.role === "treatment");
    this.toolbar.refresh({ tool: this.tool, hasTreatment, ...choice, ...history, hasHistory });
    this.hint.textContent = data.refusal || forThisDevice(this.advice(choice));
    this.hint.classList.toggle("refusal", Boolean(data.refusal));
    this.note.textContent = data.note;
    this.element.setAttribute("aria-busy", busy);
  }

  modelPoint(point) {
    const { x, y } = this.view.unspaced(point);
    return [x, y].map((value) => Math.round(value) / PIXELS);
  }

  choice() {
    const { name, edge } = this.chosen;
    return { node: this.view.nodes.get(name), edge: this.view.edges.get(edge) };
  }

  /** Whether a click on a node is a question for the panel, and not the start of an edge. */
  get picking() {
    return Boolean(this.data.picking) && this.tool === "move";
  }

  advice({ node, edge }) {
    const symbol = this.tool === "arc" ? "↔" : "→";
    if (this.picking) return this.data.picking;
    const letGo = isTouchScreen() ? "tap this one again" : "press Esc";
    if (node) return `Click another node to add ${node.name} ${symbol} it, or ${letGo} to let go.`;
    if (edge?.coefficient)
      return "Click its coefficient to change it, or press Delete to remove it.";
    if (edge) return "Press Delete to remove this edge.";
    if (this.tool !== "move") return `Drag from one node to another to add ${symbol}.`;
    if (this.view.part)
      return "Click two nodes to join them. To add or move a node, turn Nearby off.";
    return "Click empty canvas to add a node, or two nodes to join them. Drag a node to move it.";
  }

  edit(edit) {
    this.view.hold();
    this.outbox.add(edit);
    this.preview.ask(this.data);
    this.refresh();
  }

  choose(chosen) {
    const changed = chosen.name !== this.chosen.name;
    this.chosen = chosen;
    if (changed) this.edit({ op: "select", name: chosen.name ?? null });
    else this.refresh();
  }

  chooseTool(tool) {
    this.tool = tool;
    this.choose({});
  }

  press(event) {
    // A second finger starts a pinch.
    if (!event.isPrimary && !this.gesture?.movedTo) this.gesture = undefined;
    if (event.button !== 0 || !event.isPrimary) return;
    const wasNaming = Boolean(this.view.stage.querySelector(".name-box, .finder:not([hidden])"));
    // Leaving a name box or a form field commits it, and frees the keys for shortcuts.
    (this.element.getRootNode().activeElement ?? document.activeElement)?.blur();
    this.toolbar.help.hidden = true;
    const { node, edge, point, onCoefficient } = this.view.under(event);
    const tool = event.shiftKey ? "arrow" : event.altKey ? "arc" : this.tool;
    const grip = node && { x: node.x - point.x, y: node.y - point.y };
    this.gesture = {
      name: node?.name,
      edge,
      point,
      tool,
      grip,
      wasNaming,
      onCoefficient,
      x: event.clientX,
      y: event.clientY,
    };
    // Only a drag on the background is vis-network's, to pan with.
    if (node) event.stopPropagation();
  }

  drag(event) {
    const { gesture, view } = this;
    if (!view.network || !event.isPrimary) return;
    this.pointer = event.composedPath().includes(view.surface) || gesture ? event : undefined;
    const { node, edge, point } = this.pointer ? view.under(event) : {};
    view.surface.style.cursor = node || edge ? "pointer" : this.picking ? "" : "crosshair";
    if (gesture) {
      const distance = Math.hypot(event.clientX - gesture.x, event.clientY - gesture.y);
      gesture.dragged ||= distance > (DRAG_THRESHOLD[event.pointerType] ?? DRAG_THRESHOLD.mouse);
      // A neighborhood has a layout of its own, in which a place means nothing to the model.
      const canMove = gesture.tool === "move" && !view.part && view.nodes.has(gesture.name);
      if (gesture.dragged && canMove) {
        gesture.movedTo = { x: point.x + gesture.grip.x, y: point.y + gesture.grip.y };
        view.move(gesture.name, gesture.movedTo);
      }
    }
    if (gesture?.name !== undefined || this.chosen.name !== undefined) view.redraw();
  }

  release(event) {
    if (!event.isPrimary) return;
    const { gesture } = this;
    this.gesture = undefined;
    if (event.pointerType === "touch") this.pointer = undefined;
    if (!gesture) return;
    const { name, tool, movedTo } = gesture;
    if (!gesture.dragged) this.click(gesture);
    else if (movedTo) this.edit({ op: "move", name, at: this.modelPoint(movedTo) });
    else if (name !== undefined && tool !== "move")
      this.join(name, this.view.under(event).node?.name, tool);
  }

  click({ name, edge, point, tool, wasNaming, onCoefficient }) {
    const chosen = this.choice();
    if (name === undefined) {
      if (edge || chosen.node || chosen.edge) this.choose({ edge: edge && edgeId(edge) });
      else if (!this.picking && !wasNaming && !this.view.part) this.addNode(point);
      if (onCoefficient) this.askCoefficient(edge, point);
    } else if (this.picking) this.edit({ op: "pick", name });
    else if (chosen.node) this.join(chosen.node.name, name, tool);
    else this.choose({ name });
  }

  join(start, end, tool) {
    if (end !== undefined && end !== start) {
      this.edit({ op: "join", start, end, bidirected: tool === "arc" });
    }
    this.choose({});
  }

  addNode(point) {
    askName(this.view, point, freeName(this.view.nodes), (name) =>
      this.edit({ op: "add", name, at: this.modelPoint(point) }),
    );
  }

  rename(node) {
    this.choose({});
    askName(this.view, node, node.name, (to) => this.edit({ op: "rename", name: node.name, to }));
  }

  askCoefficient({ start, end, bidirected, coefficient }, point) {
    const accept = (text) => this.edit({ op: "weigh", start, end, bidirected, text });
    askName(this.view, point, String(coefficient.value), accept, "Coefficient");
  }

  /** Carries out a shortcut on a node or an edge. Returns whether the key was one. */
  act(key, { node, edge } = this.choice()) {
    const removing = ["d", "delete", "backspace"].includes(key);
    if (node && key === "r") {
      this.rename(node);
      return true;
    }
    const role = Object.keys(ROLES).find((name) => ROLES[name].key === key);
    if (node && role) this.edit({ op: "role", role, name: node.name });
    else if (node && removing) this.edit({ op: "remove", name: node.name });
    else if (edge && removing) {
      this.edit({ op: "unjoin", start: edge.start, end: edge.end, bidirected: edge.bidirected });
    } else return false;
    this.choose({});
    return true;
  }

  key(event) {
    const key = event.key.toLowerCase();
    // In a field, this key is far more likely to be meant for the text than for a node.
    if (isForControl(event) || (key === "backspace" && event.target.matches("input"))) return;
    if (key === "escape") return this.choose({});
    if (event.ctrlKey || event.metaKey) {
      if (key !== "z" && key !== "y") return;
      this.edit({ op: key === "y" || event.shiftKey ? "redo" : "undo" });
    } else {
      const hovered = this.pointer ? this.view.under(this.pointer) : {};
      if (event.altKey || !this.act(key, hovered.node || hovered.edge ? hovered : undefined))
        return;
    }
    event.preventDefault();
    event.stopPropagation();
  }

  /** The choice, and the edge that the pointer is about to make. */
  drawGesture(context) {
    const { gesture, view } = this;
    const pulling = gesture?.dragged && gesture.tool !== "move";
    const from = view.nodes.get(pulling ? gesture.name : this.chosen.name);
    if (!from) return;
    context.save();
    context.strokeStyle = view.theme.ink;
    context.lineWidth = 1.5;
    traceNode(context, from, haloOf(from) + 3);
    context.stroke();
    const to = this.pointer && view.under(this.pointer);
    if (to && to.node !== from && (pulling || (!this.picking && !gesture?.dragged))) {
      const end = to.node ?? to.point;
      context.globalCompositeOperation = "destination-over";
      context.strokeStyle = view.theme.accent;
      context.lineWidth = 3;
      context.setLineDash((pulling ? gesture.tool : this.tool) === "arc" ? [7, 5] : []);
      context.beginPath();
      context.moveTo(from.x, from.y);
      context.lineTo(end.x, end.y);
      context.stroke();
    }
    context.restore();
  }

  destroy() {
    this.listening.abort();
    this.outbox.close();
    this.view.destroy();
    this.element.remove();
  }
}

export default host(Editor, { needsGraph: true });
