const DATA = JSON.parse(document.getElementById("data").textContent);

/** Colours that are easy to tell apart on the page's background. */
const PALETTE = ["#f2b04b", "#5eb1f5", "#f0717a", "#6fd08c", "#c49bf5", "#52d6d0", "#f58fd0",
  "#d5db63", "#f58a52", "#8f9ef7", "#c9b79c", "#e4e6eb"];

const byId = (id) => document.getElementById(id);
const themeColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const count = (number) => Math.round(number).toLocaleString("en-US");

/** An element with these properties. Strings among its children become text, never markup. */
function el(tag, properties, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children.flat().filter((child) => child != null));
  return element;
}

const swatch = (colour) => el("span", { className: "swatch", style: `background: ${colour}` });

/** Headline figures for an element of class `tiles`, from [figure, caption] pairs. */
const tiles = (pairs) => pairs.map(([figure, caption]) =>
  el("div", { className: "card" }, el("b", {}, figure), el("span", { className: "muted" }, caption)));

/**
 * A table of `rows`. A column is {title, cell: row => content}, with `number: true` to align it
 * right. With `choose`, a row can be clicked.
 */
function table(columns, rows, choose) {
  const cells = (tag, content) =>
    columns.map((column) => el(tag, { className: column.number ? "number" : "" }, content(column)));
  const lines = rows.map((row) => {
    const line = el("tr", {}, cells("td", (column) => column.cell(row)));
    if (choose) {
      line.tabIndex = 0;
      line.onkeydown = (event) => { if (event.key === "Enter") line.click(); };
      line.onclick = () => {
        for (const other of lines) other.classList.toggle("chosen", other === line);
        choose(row);
      };
    }
    return line;
  });
  const heading = el("tr", {}, cells("th", (column) => column.title));
  return el("table", {}, el("thead", {}, heading), el("tbody", {}, lines));
}

/** Clears a canvas at the screen's resolution, and gives a context that draws in CSS pixels. */
function freshPen(canvas) {
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const pen = canvas.getContext("2d");
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.lineJoin = pen.lineCap = "round";
  pen.font = `12px ${getComputedStyle(canvas).fontFamily}`;
  return pen;
}

/** Starts a path through [x, y] points. */
function outline(pen, points) {
  pen.beginPath();
  for (const [x, y] of points) pen.lineTo(x, y);
}

/** The highest of the `values` in each of at most `most` equal columns. */
function columnPeaks(values, most) {
  const peaks = Array(Math.min(values.length, Math.floor(most))).fill(0);
  values.forEach((value, index) => {
    const column = Math.floor((index * peaks.length) / values.length);
    peaks[column] = Math.max(peaks[column], value);
  });
  return peaks;
}

