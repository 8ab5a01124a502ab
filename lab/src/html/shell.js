const DATA = JSON.parse(document.getElementById("data")?.textContent ?? "null");

/** Colours that are easy to tell apart on the page's background. */
const PALETTE = ["#f2b04b", "#5eb1f5", "#f0717a", "#6fd08c", "#c49bf5", "#52d6d0", "#f58fd0",
  "#d5db63", "#f58a52", "#8f9ef7", "#c9b79c", "#e4e6eb"];

/** @typedef {Node | string | number | null | undefined} Child */
/** @typedef {Child | Child[]} Content */

/**
 * @template {HTMLElement} T
 * @param {new () => T} kind
 * @returns {(id: string) => T}
 */
const elementFinder = (kind) => (id) => {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`the page has no ${kind.name} #${id}`);
};
const byId = elementFinder(HTMLElement);
const canvasById = elementFinder(HTMLCanvasElement);
const inputById = elementFinder(HTMLInputElement);
const selectById = elementFinder(HTMLSelectElement);

/** @param {string} name */
const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
/** @param {number} number */
const count = (number) => Math.round(number).toLocaleString("en-US");
/** @param {number} number @param {number} low @param {number} high */
const clamp = (number, low, high) => Math.max(low, Math.min(high, number));

/**
 * An element with these properties. Strings among its children become text, never markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<Omit<HTMLElementTagNameMap[Tag], "style">> & {style?: string}} properties
 * @param {Content[]} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function el(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  for (const child of children.flat()) if (child != null) element.append(child instanceof Node ? child : String(child));
  return element;
}

/** @param {string} colour */
const swatch = (colour) => el("span", { className: "swatch", style: `background: ${colour}` });
/** A key to a picture, from colours by name. @param {Record<string, string>} colours */
const legend = (colours) => Object.entries(colours).map(([name, colour]) => el("span", {}, swatch(colour), name));
/** A button that looks like a link. @param {Content} content @param {() => void} onclick */
const link = (content, onclick) => el("button", { className: "link", onclick }, content);

/** Headline figures for an element of class `tiles`, from [figure, caption] pairs. @param {string[][]} pairs */
const tiles = (pairs) => pairs.map(([figure, caption]) =>
  el("div", { className: "card" }, el("b", {}, figure), el("span", { className: "muted" }, caption)));

/** A command line, which wraps only between its words, with a button that copies it. @param {string} command */
function copyable(command) {
  const text = el("pre", {}, command.split(" ").flatMap((word) => [" ", el("span", {}, word)]).slice(1));
  const button = el("button", {}, "Copy");
  button.onclick = () => navigator.clipboard.writeText(command).then(
    () => { button.textContent = "Copied"; }, () => getSelection()?.selectAllChildren(text));
  return el("div", { className: "copyable" }, text, button);
}

/** Says at the top of the page, and in its title, that the run ended in a fault. @param {string} fault @param {Content[]} more */
function showFault(fault, ...more) {
  const heading = el("div", { className: "bar" }, el("h2", { className: "bad" }, "This run ended in a fault"), ...more);
  document.querySelector("main")?.prepend(el("section", { id: "fault", className: "card", role: "alert" }, heading, el("pre", {}, fault)));
  document.title = `Fault: ${document.title}`;
}

/**
 * Makes clickable `items` one stop for the Tab key. The arrow keys, Home and End move among them,
 * and Enter or Space clicks.
 * @template {HTMLElement} T
 * @param {T[]} items
 */
function keyboardList(items) {
  items.forEach((item, index) => {
    item.tabIndex = index ? -1 : 0;
    item.addEventListener("focus", () => { for (const other of items) other.tabIndex = other === item ? 0 : -1; });
    item.addEventListener("keydown", (event) => {
      /** @type {Record<string, number | undefined>} */
      const moves = { ArrowUp: index - 1, ArrowLeft: index - 1, ArrowDown: index + 1, ArrowRight: index + 1, Home: 0, End: items.length };
      const next = moves[event.key];
      if (next !== undefined) items[clamp(next, 0, items.length - 1)].focus();
      else if (event.key === "Enter" || event.key === " ") item.click();
      else return;
      event.preventDefault();
    });
  });
  return items;
}

/**
 * A column of a table. With `number` it is aligned right.
 * @template Row
 * @typedef {{title: string, cell: (row: Row) => Content, number?: boolean}} Column
 */

/**
 * A table of `rows`, which scrolls sideways if it must. With `choose`, a row can be chosen.
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {(row: Row) => void} [choose]
 */
function table(columns, rows, choose) {
  /** @param {"td" | "th"} tag @param {(column: Column<Row>) => Content} content */
  const cells = (tag, content) =>
    columns.map((column) => el(tag, { className: column.number ? "number" : "" }, content(column)));
  const lines = rows.map((row) => el("tr", {}, cells("td", (column) => column.cell(row))));
  if (choose) {
    keyboardList(lines).forEach((line, index) => {
      line.onclick = () => {
        for (const other of lines) other.classList.toggle("chosen", other === line);
        choose(rows[index]);
      };
    });
  }
  const heading = el("tr", {}, cells("th", (column) => column.title));
  return el("div", { className: "table" }, el("table", {}, el("thead", {}, heading), el("tbody", {}, lines)));
}

/** Calls `open` with what follows the address's #, once the page is built and whenever it changes. @param {(hash: string) => void} open */
function onHash(open) {
  for (const event of ["DOMContentLoaded", "hashchange"]) addEventListener(event, () => open(location.hash.slice(1)));
}

/** Makes the address a link to what is shown. @param {string | number} hash */
const setHash = (hash) => history.replaceState(null, "", `#${hash}`);

/** Clears a canvas at the screen's resolution, and gives a context that draws in CSS pixels. @param {HTMLCanvasElement} canvas */
function freshPen(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineJoin = pen.lineCap = "round";
  pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  return pen;
}

/** Starts a path through [x, y] points. @param {CanvasRenderingContext2D} pen @param {number[][]} points */
function outline(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

/** The highest of the `values` in each of at most `most` equal columns. @param {number[]} values @param {number} most */
function columnPeaks(values, most) {
  /** @type {number[]} */
  const peaks = Array(Math.min(values.length, Math.floor(most))).fill(0);
  values.forEach((value, index) => {
    const column = Math.floor((index * peaks.length) / values.length);
    peaks[column] = Math.max(peaks[column], value);
  });
  return peaks;
}

