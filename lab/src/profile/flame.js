const KIND_COLOURS = { phase: "#8b95a9", class: "#6fd08c", function: "#f2b04b", builtin: "#5eb1f5" };
const FLAME_ROW = 22;

/**
 * The bars of a call tree, with callers on top, in the tree's order.
 * @param {TreeRow[]} rows In preorder.
 * @param {(row: TreeRow) => number} weight Gives a width.
 * @param {number} focus The index of the row that fills the width.
 * @returns {{index: number, left: number, width: number}[]} Left and width are in percent.
 */
function flameBars(rows, weight, focus) {
  const bars = [];
  for (let index = focus, depth = rows[focus].depth; depth > 0; index--) {
    if (rows[index].depth < depth) { bars.unshift({ index, left: 0, width: 100 }); depth--; }
  }
  /** Where the next bar of each depth starts. */
  const edges = { [rows[focus].depth]: 0 };
  for (let index = focus; index === focus || rows[index]?.depth > rows[focus].depth; index++) {
    const { depth } = rows[index], left = edges[depth];
    const width = index === focus ? 100 : (100 * weight(rows[index])) / weight(rows[focus]) || 0;
    [edges[depth], edges[depth + 1]] = [left + width, left];
    if (width >= 0.15) bars.push({ index, left, width });
  }
  return bars;
}

/**
 * Draws a flame graph in `box`. A click on a bar zooms to it.
 * @param {HTMLElement} box @param {TreeRow[]} rows @param {(row: TreeRow) => number} weight
 * @param {{point: (row: TreeRow) => void, choose: (row: TreeRow) => void}} listener Hears of the
 *   row under the pointer or the keyboard's focus, and of the one that is clicked.
 * @returns {HTMLElement} The bar of the row at index `focus`.
 */
function drawFlame(box, rows, weight, listener, focus = 0) {
  const bars = flameBars(rows, weight, focus);
  const buttons = keyboardList(bars.map(({ index, left, width }) => {
    const row = rows[index], point = () => listener.point(row);
    return el("button", {
      className: index < focus ? "outer" : "",
      style: `left: ${left}%; width: ${width}%; top: ${row.depth * FLAME_ROW}px; background: ${KIND_COLOURS[row.kind]}`,
      onpointerenter: point,
      onfocus: point,
      onclick: () => { drawFlame(box, rows, weight, listener, index).focus(); listener.choose(row); },
    }, el("span", {}, row.name));
  }));
  box.replaceChildren(...buttons);
  box.style.height = `${(bars.reduce((deepest, { index }) => Math.max(deepest, rows[index].depth), 0) + 1) * FLAME_ROW}px`;
  return buttons[rows[focus].depth];
}

