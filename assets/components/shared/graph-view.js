import { button, el, themeOf, typeScale, wholeNumber } from "./dom.js";
import {
  courseOf,
  distanceTo,
  drawHeads,
  isDashed,
  pointOn,
  strokeLine,
  thicknessOf,
} from "./edges.js";
import { Finder } from "./finder.js";
import { AS_DRAWN, fitted, spaced } from "./fitting.js";
import { FullScreen } from "./full-screen.js";
import { legendEntries } from "./legend.js";
import { drawNode, gapTo, haloOf, traceNode } from "./shapes.js";

const FEWEST_TO_SEARCH = 13;
// How near to an edge a pointer must be, in pixels of the screen.
const EDGE_REACH = { mouse: 10, touch: 18 };
const FINGER_RADIUS = 8;

// vis-network keeps its items in plain objects, where a name such as "constructor" would clash.
const nodeId = (name) => `n:${name}`;
export const edgeId = (edge) => JSON.stringify([edge.start, edge.end, edge.bidirected]);

/**
 * A picture from mbexplorer.render on a vis-network canvas, with a legend, panning and zooming.
 * vis-network has no curve that can weave between nodes, so the edges are drawn here.
 */
export class GraphView {
  /** Full screen takes the graph's frame along, with its controls, unless the graph is `alone`. */
  constructor({ maxScale = 1.45, steadyHalo = 0, alone = false } = {}) {
    // A steady halo keeps the arrowheads still while rings come and go.
    Object.assign(this, { maxScale, steadyHalo, nodes: new Map(), edges: new Map() });
    this.spacing = AS_DRAWN;
    this.surface = el("div", { class: "surface", role: "img" });
    this.surface.graphView = this;
    this.legend = el("div", { class: "legend" });
    this.finder = new Finder((name) => this.find(name));
    this.surface.addEventListener("pointerup", () => this.finder.close());
    this.surface.addEventListener("pointerdown", (event) => this.press(event), { capture: true });
    const toFill = () => (!alone && this.element.closest(".frame")) || this.element;
    this.fullScreen = new FullScreen(toFill, () => (this.held = false));
    this.partNote = el("p", { class: "part", role: "status" });
    this.stage = el("div", { class: "stage" }, this.surface, this.finder.element);
    this.footer = el("div", { class: "footer" }, this.legend, this.buildButtons());
    this.element = el("div", { class: "graph" }, this.partNote, this.stage, this.footer);
  }

  buildButtons() {
    this.findButton = button("Find", "Find a node by its name", () =>
      this.finder.toggle([...this.nodes.keys(), ...(this.canRecenter ? this.part.hidden : [])]),
    );
    this.nearbyButton = button("Nearby", "Show only one node's neighborhood", () =>
      this.askForNeighborhood(this.part ? false : (this.found ?? true)),
    );
    return el(
      "div",
      { class: "zoom" },
      this.findButton,
      this.nearbyButton,
      el(
        "div",
        { class: "group" },
        button("−", "Zoom out", () => this.zoom(0.8)),
        button("+", "Zoom in", () => this.zoom(1.25)),
        button("Show all", "Fit the graph in the view", () => this.fit()),
        this.fullScreen.button,
      ),
    );
  }

  start() {
    this.items = new vis.DataSet();
    const options = {
      autoResize: false,
      physics: false,
      layout: { improvedLayout: false },
      interaction: { dragNodes: false, selectable: false, zoomSpeed: 0.6 },
      nodes: { shape: "custom", ctxRenderer: (item) => this.render(item) },
    };
    this.network = new vis.Network(this.surface, { nodes: this.items }, options);
    this.network.on("beforeDrawing", (context) => {
      const drawn = [...this.edges.values()].filter(({ weight, style }) => weight !== 0 || style);
      this.courses = drawn.map((edge) => [edge, this.courseOf(edge)]);
      this.drawBands(context);
      this.drawSpotlight(context);
      this.underlay?.(context);
      this.drawLines(context);
    });
    this.network.on("afterDrawing", (context) => {
      this.drawHeadsAndTags(context);
      this.drawCoefficients(context);
      this.overlay?.(context);
    });
    for (const gesture of ["zoom", "dragging"]) this.network.on(gesture, () => this.hold());
    this.network.on("zoom", () => this.setZoomed(true));
    this.resizing = new ResizeObserver(() => this.resize());
    // The footer changes with the size of the type, even if the stage does not.
    for (const part of [this.stage, this.footer]) this.resizing.observe(part);
  }

  /** Until the view is zoomed, a finger scrolls the page, of which a graph can fill a phone's screen. */
  press({ pointerType }) {
    const pans = pointerType !== "touch" || this.isZoomed || Boolean(this.fullScreen.filling);
    this.network?.interactionHandler.setOptions({ dragView: pans });
  }

  setZoomed(isZoomed) {
    this.isZoomed = isZoomed;
    this.surface.classList.toggle("zoomed", isZoomed);
  }

  /** A view that the user holds keeps its zoom and its top left corner. */
  resize() {
    const { network, stage } = this;
    const scale = network.getScale();
    const center = network.DOMtoCanvas({ x: stage.clientWidth / 2, y: stage.clientHeight / 2 });
    network.setSize("100%", "100%");
    if (this.held && this.typeScale === typeScale()) network.moveTo({ position: center, scale });
    else this.fit();
  }

  /** The view is fitted again for a new `epoch`, as when a model is loaded, or to show a new tag. */
  show(picture, epoch) {
    if (!this.network) this.start();
    this.theme = themeOf(this.element);
    this.shown = picture;
    this.showLegend(picture);
    this.showPart(picture);
    const drawn = picture.edges.filter(({ weight }) => weight !== 0);
    const count = `${picture.nodes.length} nodes and ${drawn.length} edges`;
    this.surface.setAttribute(
      "aria-label",
      `A ${picture.meanings ? "class of graphs" : "causal graph"} of ${count}`,
    );
    // A neighborhood has a layout of its own.
    const layout = this.part && JSON.stringify(picture.nodes.map(({ x, y }) => [x, y]));
    const isNew = epoch !== this.epoch || layout !== this.layout;
    if (epoch !== this.epoch) this.found = undefined;
    if (isNew) this.spacing = AS_DRAWN;
    Object.assign(this, { epoch, layout });
    const { nodes, edges } = spaced(picture, this.spacing);
    this.nodes = new Map(nodes.map((node) => [node.name, node]));
    this.edges = new Map(edges.map((edge) => [edgeId(edge), edge]));
    this.sync();
    if (isNew || (!this.held && this.clipsATag())) this.fit();
    this.redraw();
    // vis-network ends a line where its arrowhead was in the drawing before.
    this.network.body.emitter.emit("_requestRedraw");
  }

  clipsATag() {
    const { clientWidth, clientHeight } = this.stage;
    const isOutside = ({ x, y }) => x < 0 || y < 0 || x > clientWidth || y > clientHeight;
    const corners = [...this.nodes.values()].flatMap(({ x, y, chips }) =>
      chips.flatMap(({ dx, dy, width }) =>
        [-1, 1].map((side) => ({ x: x + dx + (side * width) / 2, y: y + dy + side * 8 })),
      ),
    );
    return corners.some((corner) => isOutside(this.onStage(corner)));
  }

  showLegend(picture) {
    const entries = legendEntries(picture);
    const text = entries.map((entry) => entry.textContent).join("");
    if (text !== this.legend.textContent) this.legend.replaceChildren(...entries);
  }

  showPart({ nodes, part, narrows }) {
    this.part = part ?? undefined;
    // In a file, nothing can draw another neighborhood.
    this.canRecenter = Boolean(part && narrows);
    const total = nodes.length + (part?.hidden.length ?? 0);
    this.findButton.hidden = total < FEWEST_TO_SEARCH;
    this.nearbyButton.hidden = !narrows;
    this.nearbyButton.setAttribute("aria-pressed", Boolean(part));
    this.partNote.hidden = !part;
    if (!part) return;
    const count = `${nodes.length} of ${wholeNumber(total)} nodes`;
    const highlighted = part.highlighted
      ? ` Highlights reach ${wholeNumber(part.highlighted)} of the others.`
      : "";
    this.partNote.textContent = `The neighborhood of ${part.center}: ${count}.${highlighted}`;
  }

  /** Of a name, of the target (true), or of none (false). `host` passes it on to Python. */
  askForNeighborhood(center) {
    this.element.dispatchEvent(new CustomEvent("nearby", { bubbles: true, detail: center }));
  }

  find(name) {
    this.found = name;
    if (this.canRecenter) this.askForNeighborhood(name);
    else if (this.nodes.has(name)) {
      this.hold();
      this.setZoomed(true);
      const { x, y } = this.nodes.get(name);
      const scale = Math.max(this.network.getScale(), 0.85 * typeScale());
      this.network.moveTo({ position: { x, y }, scale });
    }
    this.redraw();
  }

  /** Hands vis-network only the nodes that differ from those it has. */
  sync() {
    const { body } = this.network;
    this.items.remove(this.items.getIds().filter((id) => !this.nodes.has(id.slice(2))));
    const wanted = [...this.nodes.values()].map(({ name, x, y }) => ({ id: nodeId(name), x, y }));
    const added = wanted.filter(({ id }) => !body.nodes[id]);
    if (added.length) this.items.add(added);
    // It would leave out a node that is in view, going by a stale or too small box.
    const isBoundingBoxOverlappingWith = () => true;
    for (const { id, x, y } of wanted) {
      Object.assign(body.nodes[id], { x, y, isBoundingBoxOverlappingWith });
    }
  }

  endsOf({ start, end }) {
    return [this.nodes.get(start), this.nodes.get(end)];
  }

  courseOf(edge) {
    const ends = this.endsOf(edge);
    const halos = ends.map((node) => Math.max(this.steadyHalo, haloOf(node)));
    return courseOf(ends, edge, halos);
  }

  drawBands(context) {
    context.save();
    context.globalAlpha = 0.6;
    for (const [{ style }, course] of this.courses) {
      if (style?.kind === "band") strokeLine(context, course, style.color, 12, style.dash);
    }
    context.restore();
  }

  drawSpotlight(context) {
    const node = this.nodes.get(this.found);
    if (!node) return;
    traceNode(context, node, haloOf(node) + 14);
    context.fillStyle = "#F0E442AA";
    context.fill();
  }

  drawLines(context) {
    context.save();
    // Far out, a line of the usual width would vanish.
    const least = 0.5 / this.network.getScale();
    for (const [edge, course] of this.courses) {
      if (edge.weight === 0) continue;
      context.globalAlpha = edge.style?.kind === "cut" ? 0.3 : 0.85;
      const width = Math.max(thicknessOf(edge), least);
      strokeLine(context, course, this.theme.ink, width, isDashed(edge) ? [7, 5] : []);
    }
    context.restore();
  }

  /** After the nodes and their tags, so that no arrowhead is hidden. */
  drawHeadsAndTags(context) {
    const { ink, paper, font } = this.theme;
    context.save();
    context.setLineDash([]);
    Object.assign(context, { font: `14px ${font}`, textAlign: "center", textBaseline: "middle" });
    context.lineJoin = "round";
    for (const [{ style, weight }, course] of this.courses) {
      context.globalAlpha = style?.kind === "cut" ? 0.3 : 1;
      if (weight !== 0) drawHeads(context, course, this.theme);
      if (!style?.tag) continue;
      Object.assign(context, { globalAlpha: 1, fillStyle: ink, strokeStyle: paper, lineWidth: 6 });
      context.strokeText(style.tag, course.middle.x, course.middle.y);
      context.fillText(style.tag, course.middle.x, course.middle.y);
    }
    context.restore();
  }

  /** The box of each coefficient that is shown. An edge with a tag has no room for one. */
  coefficientBoxes() {
    const shown = [...this.edges.values()].filter((edge) => edge.coefficient && !edge.style?.tag);
    return shown.map((edge) => {
      const { text, place } = edge.coefficient;
      return { edge, ...pointOn(this.endsOf(edge), edge, place), width: 10 + 7.5 * text.length };
    });
  }

  drawCoefficients(context) {
    const { ink, paper, font } = this.theme;
    context.save();
    Object.assign(context, { font: `14px ${font}`, textAlign: "center", textBaseline: "middle" });
    for (const { edge, x, y, width } of this.coefficientBoxes()) {
      Object.assign(context, { fillStyle: paper, strokeStyle: "#8F949D", lineWidth: 1 });
      context.beginPath();
      context.roundRect(x - width / 2, y - 10, width, 20, 5);
      context.fill();
      context.stroke();
      context.fillStyle = ink;
      context.fillText(edge.coefficient.text, x, y + 1);
    }
    context.restore();
  }

  render({ ctx, id }) {
    const node = this.nodes.get(id?.slice(2));
    if (!node) return {};
    const margin = 2 * haloOf(node);
    return {
      drawNode: () => drawNode(ctx, node, this.theme),
      nodeDimensions: { width: node.width + margin, height: node.height + margin },
    };
  }

  /** Replaces every node's styles, without the cost of a new picture. */
  highlight(stylesFor) {
    for (const node of this.nodes.values()) node.styles = stylesFor(node.name).filter(Boolean);
    this.redraw();
  }

  move(name, { x, y }) {
    Object.assign(this.nodes.get(name), { x, y });
    this.network.moveNode(nodeId(name), x, y);
  }

  redraw() {
    this.network.redraw();
  }

  hold() {
    this.held = true;
  }

  zoom(factor) {
    this.hold();
    this.setZoomed(true);
    this.network.moveTo({ scale: this.network.getScale() * factor });
  }

  fit() {
    this.held = false;
    this.setZoomed(false);
    this.typeScale = typeScale();
    const stage = { x: this.stage.clientWidth, y: this.stage.clientHeight };
    const { spacing, position, scale } = fitted(this.shown, stage, this);
    this.spacing = spacing;
    // Styles and marks that were set since the picture was shown stay.
    const { nodes, edges } = spaced(this.shown, spacing);
    for (const { name, x, y } of nodes) Object.assign(this.nodes.get(name), { x, y });
    for (const edge of edges) {
      const { style, marks, weight } = this.edges.get(edgeId(edge));
      this.edges.set(edgeId(edge), { ...edge, style, marks, weight });
    }
    this.sync();
    this.network.moveTo({ position, scale });
  }

  /** Where a point of the canvas is in the picture that was given. */
  unspaced({ x, y }) {
    return { x: x / this.spacing.x, y: y / this.spacing.y };
  }

  /** Where a pointer event is on the canvas, and the node or else the edge under it. */
  under(event) {
    const frame = this.surface.getBoundingClientRect();
    const onSurface = { x: event.clientX - frame.left, y: event.clientY - frame.top };
    const point = this.network.DOMtoCanvas(onSurface);
    const pointer = event.pointerType === "touch" ? "touch" : "mouse";
    const reach = pointer === "touch" ? FINGER_RADIUS / this.network.getScale() : 3;
    const within = (gap) =>
      [...this.nodes.values()].findLast((n) => gapTo(n, point) < haloOf(n) + gap);
    const node = within(3) ?? within(reach);
    if (node) return { point, node };
    const number = this.coefficientBoxes().findLast(
      ({ x, y, width }) => Math.abs(point.x - x) < width / 2 + 4 && Math.abs(point.y - y) < 14,
    );
    const edge = number?.edge ?? this.edgeNear(point, EDGE_REACH[pointer]);
    return { point, edge, onCoefficient: Boolean(number) };
  }

  edgeNear(point, reach) {
    let [nearest, least] = [undefined, reach / this.network.getScale()];
    for (const [edge, course] of this.courses) {
      const distance = distanceTo(course, point);
      if (distance < least) [nearest, least] = [edge, distance];
    }
    return nearest;
  }

  /** A point of the canvas, in pixels from the stage's corner. */
  onStage(point) {
    return this.network.canvasToDOM(point);
  }

  destroy() {
    this.fullScreen.destroy();
    this.resizing?.disconnect();
    this.network?.destroy();
  }
}
