const KIND_COLOURS = { phase: "#8b95a9", class: "#6fd08c", function: "#f2b04b", builtin: "#5eb1f5" };
const FLAME_ROW = 22;

/**
 * Draws a call tree in `box`, with callers on top. `rows` are in preorder, each with its depth;
 * `weight(row)` gives a width, and `point(row)` hears of the row under the pointer. The row at
 * index `focus` fills the box.
 */
function drawFlame(box, rows, weight, point, focus = 0) {
  const bars = [];
  const addBar = (index, left, width, className) => {
    const row = rows[index];
    bars.push(el("div", {
      className,
      style: `left: ${left}%; width: ${width}%; top: ${row.depth * FLAME_ROW}px; background: ${KIND_COLOURS[row.kind]}`,
      onclick: () => drawFlame(box, rows, weight, point, index),
      onpointerenter: () => point(row),
    }, (width * box.clientWidth) / 100 > 28 ? row.name : null));
  };
  for (let index = focus, depth = rows[focus].depth; depth > 0; index--) {
    if (rows[index].depth < depth) { addBar(index, 0, 100, "outer"); depth--; }
  }
  // Where the next bar of each depth starts.
  const edges = { [rows[focus].depth]: 0 };
  let deepest = 0;
  for (let index = focus; index === focus || rows[index]?.depth > rows[focus].depth; index++) {
    const { depth } = rows[index], left = edges[depth];
    const width = index === focus ? 100 : (100 * weight(rows[index])) / weight(rows[focus]) || 0;
    [edges[depth], edges[depth + 1]] = [left + width, left];
    if (width < 0.15) continue;
    addBar(index, left, width, "");
    deepest = Math.max(deepest, depth);
  }
  box.replaceChildren(...bars);
  box.style.height = `${(deepest + 1) * FLAME_ROW}px`;
}

