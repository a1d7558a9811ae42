import { Entries, unnamed } from "./entries.js";
import { Store, token } from "./store.js";

// These names are part of the stored format.
const PROJECT = "mbexplorer.project";
const TAB = "mbexplorer.tab";
const LATEST = "mbexplorer.latest";
const WAITING = "mbexplorer.waiting";
const KEPT = "mbexplorer.kept.";
// Homework's first answers. The first tab to give one decides it for all.
const FIRST_ANSWER = `${KEPT}answer/`;
// Python repeats its deliveries until it hears of them. Telling it costs a run, so they pile up.
const LONGEST_PILE = 20_000;

/**
 * What one tab keeps in the browser, and its conversation with pages/mbexplorer_app/state/browser_storage.py.
 *
 * A work is a model as Python describes it. Its `line` stays the same through edits, and is new
 * for each model that is brought in. Every work but an unchanged example is put on the shelf.
 */
export class Tab {
  constructor(localStorage, sessionStorage) {
    this.local = new Store(localStorage);
    this.session = new Store(sessionStorage);
    this.entries = new Entries(this.local);
    // For each line, its shelf entry's id and digest as this tab last saw them.
    this.bases = new Map();
    // The works that storage had no room for, by line.
    this.waiting = new Map();
    this.requests = [];
    this.changes = new EventTarget();
    for (const { base, ...work } of this.session.read(WAITING)?.works ?? []) {
      this.waiting.set(work.line, work);
      this.bases.set(work.line, base);
    }
    this.work = this.find();
  }

  /** This tab's own work after a reload. A new tab starts from the one that was used last. */
  find() {
    const [tab, project] = [this.session.read(TAB), this.session.text(PROJECT)];
    const adopted = this.entries.adopt(PROJECT);
    this.entries.adopt(`${PROJECT}.unread`);
    if (tab && project) {
      const { line, name, own, visit, digest, base } = tab;
      this.bases.set(line, base);
      return { line, name, own, visit, digest, project };
    }
    // A tab that has been open since version 1 has a project but no record.
    if (project && project !== adopted?.project) return this.workOf(unnamed(project));
    const latest = this.local.read(LATEST);
    const entry =
      adopted ??
      this.entries.get(latest?.id) ??
      (latest?.project ? latest : this.entries.list()[0]);
    return entry && this.workOf(entry);
  }

  workOf({ id, name, own, digest, project }) {
    const line = token();
    if (id) this.bases.set(line, { id, digest });
    return { line, name, own, digest, project };
  }

  /** Takes what Python sends with each run. `link` is a share link that has just been opened. */
  update(data, link) {
    const before = this.requests;
    const isNew = data.session !== this.sessionId;
    if (isNew) {
      Object.assign(this, { sessionId: data.session, taken: 0, told: 0, toldWaiting: 0 });
      this.revision = 0;
      const restore = { op: "restore", id: token(), work: this.work, kept: this.kept() };
      this.requests = [restore, ...before.filter(({ op }) => op !== "restore")];
    }
    if (link) this.queue({ op: "link", project: link });
    if (data.work && data.revision >= this.revision) this.receive(data);
    this.requests = this.requests.filter(({ id }) => !data.answered.includes(id));
    if (isNew || this.requests.some((request) => !before.includes(request))) this.flush();
  }

  receive({ deliveries, work, revision }) {
    this.revision = revision;
    for (const delivery of deliveries.filter(({ number }) => number > this.taken)) {
      if (delivery.op === "shelve") this.shelve(delivery.work);
      else if (delivery.op === "discard") this.discard(delivery);
      else this.keep(delivery);
      this.taken = delivery.number;
    }
    if (JSON.stringify(work) !== JSON.stringify(this.work)) this.show(work);
    if (this.taken > this.told && JSON.stringify(deliveries).length > LONGEST_PILE) {
      this.told = this.taken;
      this.queue({ op: "taken", number: this.taken });
    }
    this.settle();
    this.shareName();
  }

  /** The shelf numbers a name that is taken, and another tab may rename. The page follows it. */
  shareName() {
    const { line, name, shelved } = this.work;
    const entry = shelved && !this.waiting.has(line) && this.entries.get(this.openId);
    const isTold = this.requests.some((each) => each.line === line && each.name === entry?.name);
    if (entry && entry.name !== name && !isTold)
      this.queue({ op: "named", line, name: entry.name });
  }

  show(work) {
    const [before, entry] = [this.work, this.entries.get(this.bases.get(work.line)?.id)];
    const isUsed = work.line !== before?.line || work.digest !== before.digest;
    // Python's own name for an example changes with the first edit, and with its undoing.
    if (work.line === before?.line && work.name !== before.name && entry?.name === before.name) {
      this.entries.write({ ...entry, name: this.entries.freeName(work.name, entry.id) });
    }
    this.work = work;
    this.shelve(work);
    this.remember();
    // Neither the reload of an older tab nor a look at a link decides where a new tab starts.
    const latest = this.entries.get(this.local.read(LATEST)?.id);
    if (!this.waiting.has(work.line) && ((isUsed && !work.visit) || !latest?.own)) {
      const { name, project } = work;
      this.local.write(LATEST, this.openId ? { id: this.openId } : { name, project });
    }
  }

  remember() {
    const { project, line, name, own, visit, digest } = this.work;
    const tab = { line, name, own, visit, digest, base: this.bases.get(line) };
    if (this.session.setText(PROJECT, project) && this.session.write(TAB, tab)) return;
    // A reload must not bring back an older state as if it were the last.
    [PROJECT, TAB].forEach((key) => this.session.remove(key));
  }

  shelve(work) {
    const [base, isOpen] = [this.bases.get(work.line), work.line === this.work?.line];
    const isWanted = work.shelved || this.entries.get(base?.id);
    const { entry, isTwin, rival } = isWanted ? this.entries.put(work, base) : {};
    if (isWanted && !entry) this.waiting.set(work.line, work);
    else this.waiting.delete(work.line);
    if (entry && !isTwin) this.bases.set(work.line, { id: entry.id, digest: entry.digest });
    if (isOpen) this.openId = entry?.id ?? (isWanted && !rival ? base?.id : undefined);
    if (entry && rival) {
      this.queue({ op: "parted", line: work.line, name: entry.name, rival: rival.name });
    }
  }

  discard({ id, line }) {
    this.entries.remove(id);
    this.waiting.delete(line);
  }

  keep({ name, value, lasting }) {
    const store = lasting ? this.local : this.session;
    if (lasting && value !== null && store.read(KEPT + name) && this.hear(KEPT + name)) return;
    store.remove(KEPT + name);
    if (value !== null && !store.write(KEPT + name, { value })) this.queue({ op: "unkept", name });
  }

  /** Tells Python what another tab stored under `key`. Returns whether that binds this tab. */
  hear(key) {
    if (!key?.startsWith(FIRST_ANSWER)) return false;
    const value = this.local.read(key)?.value ?? null;
    this.queue({ op: "kept", name: key.slice(KEPT.length), value });
    return true;
  }

  kept() {
    const of = (store) =>
      store.keys(KEPT).map((key) => [key.slice(KEPT.length), store.read(key)?.value]);
    return Object.fromEntries([...of(this.local), ...of(this.session)]);
  }

  /** Shelves what was waiting for room, and tells Python how much still is. */
  settle() {
    const waited = [...this.waiting.values()];
    waited.forEach((work) => this.shelve(work));
    const works = [...this.waiting.values()].map((w) => ({ ...w, base: this.bases.get(w.line) }));
    if (waited.length) this.remember();
    if (works.length) this.session.write(WAITING, { works });
    else this.session.remove(WAITING);
    if (works.length !== this.toldWaiting) this.queue({ op: "waiting", count: works.length });
    this.toldWaiting = works.length;
    this.changes.dispatchEvent(new Event("change"));
  }

  queue(request) {
    this.requests = [...this.requests, { ...request, id: token() }];
  }

  /** Streamlit keeps only a component's last message, so each repeats what is unanswered. */
  flush() {
    if (this.requests.length) this.send({ session: this.sessionId, requests: this.requests });
  }

  /** What the shelf shows. A row that is waiting for room has a `line`, and any other an `id`. */
  rows() {
    const waiting = [...this.waiting.values()];
    return [
      ...waiting.map((work) => ({ ...work, isOpen: work.line === this.work.line })),
      ...this.entries.list().map((entry) => ({
        ...entry,
        isOpen: entry.id === this.openId && !this.waiting.has(this.work.line),
      })),
    ];
  }

  /** Carries out "open", "rename", "duplicate" or "delete". Returns false if there is no room. */
  act(action, row, name) {
    const entry = row.id ? this.entries.get(row.id) : row;
    let fits = true;
    if (entry && action === "open") {
      this.queue({ op: "open", work: row.id ? this.workOf(entry) : row });
    } else if (entry && action === "rename") {
      name = this.entries.freeName(name, entry.id);
      fits = Boolean(this.entries.write({ ...entry, name, own: true }));
      if (fits && row.isOpen) this.queue({ op: "named", line: this.work.line, name });
    } else if (entry && action === "duplicate") {
      fits = Boolean(this.entries.add({ ...entry, name: `${entry.name} (copy)`, own: true }));
    } else if (row.isOpen && action === "delete") {
      // Python closes it first, or the next run would put it back.
      this.queue({ op: "close", line: this.work.line, entry: row.id });
    } else if (action === "delete") this.discard(row);
    this.settle();
    this.flush();
    return fits;
  }
}
