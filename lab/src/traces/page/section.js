const METHOD_COLOURS = { emulated: "#f2b04b", hull: "#5eb1f5", exact: "#6fd08c", face: "#f0717a" };

const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
const plus = (a, b) => a.map((part, axis) => part + b[axis]);

/** How far a point is from the nearest line, and whether it is on that line's solid side. */
function sideOf(lines, x, y) {
  let nearest = Infinity, side = 0;
  for (const [ax, ay, bx, by] of lines) {
    const dx = bx - ax, dy = by - ay, length = Math.hypot(dx, dy);
    const share = Math.max(0, Math.min(1, ((x - ax) * dx + (y - ay) * dy) / (length * length)));
    const distance = Math.hypot(x - ax - dx * share, y - ay - dy * share);
    const off = ((x - ax) * dy - (y - ay) * dx) / length;
    // At a corner two lines are as near, and the one that faces the point more squarely decides.
    if (distance < nearest - 0.2 || (distance < nearest + 0.2 && Math.abs(off) > Math.abs(side))) side = off;
    nearest = Math.min(nearest, distance);
  }
  return { distance: nearest, solid: side > 0 };
}

/** Draws one cut through a disagreement: the open space around it, the three paths and the blocking face. */
function drawSection(canvas, item, { axes, lines }, caption) {
  const pen = freshPen(canvas), width = canvas.clientWidth, height = canvas.clientHeight;
  const flat = (place) => axes.map((axis) => dot(axis, place) - dot(axis, item.focus));
  const corners = (place, maxs) => [0, 1, 2, 3, 4, 5, 6, 7].map((bits) =>
    flat(plus(place, [0, 1, 2].map((axis) => (bits >> axis & 1 ? maxs : item.mins)[axis]))));
  const extent = (points) => [Math.min, Math.max].map((pick) => [0, 1].map((axis) => pick(...points.map((point) => point[axis]))));

  const [low, high] = extent([item.start, item.end].flatMap((place) =>
    [item.hull.maxs, item.exact.maxs].flatMap((maxs) => corners(place, maxs))));
  const scale = Math.min(width / (high[0] - low[0] + 48), height / (high[1] - low[1] + 48));
  const middle = low.map((part, axis) => (part + high[axis]) / 2);
  const pixel = ([x, y]) => [width / 2 + (x - middle[0]) * scale, height / 2 - (y - middle[1]) * scale];
  const stroke = (points, colour, thickness, dashes = []) => {
    Object.assign(pen, { strokeStyle: colour, lineWidth: thickness }).setLineDash(dashes);
    outline(pen, points.map(pixel));
    pen.stroke();
  };

  pen.fillStyle = "#272c37";
  // A square that no line can cross is all open or all solid.
  const shade = (left, top, size) => {
    const half = size / 2;
    const { distance, solid } = sideOf(lines, middle[0] + (left + half - width / 2) / scale, middle[1] - (top + half - height / 2) / scale);
    if (size > 1 && distance * scale < half * Math.SQRT2) {
      for (const x of [left, left + half]) for (const y of [top, top + half]) shade(x, y, half);
    } else if (!solid) {
      pen.fillRect(left, top, size, size);
    }
  };
  for (let top = 0; top < height; top += 32) for (let left = 0; left < width; left += 32) shade(left, top, 32);
  for (const [ax, ay, bx, by] of lines) stroke([[ax, ay], [bx, by]], "#7b8599", 1.2);
  if (item.face) {
    stroke([...item.face, item.face[0]].map(flat), METHOD_COLOURS.face, 1.5);
    pen.fillStyle = `${METHOD_COLOURS.face}1c`;
    pen.fill();
  }

  // Seen from above a box is turned to the heading, and from the side it is upright.
  const silhouette = (place, maxs) => {
    const all = corners(place, maxs), [[left, bottom], [right, top]] = extent(all);
    return axes[1][2] ? [[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]]
      : [0, 1, 3, 2, 0].map((index) => all[index]);
  };
  for (const place of [item.start, item.end]) stroke(silhouette(place, item.exact.maxs), "#9299a880", 1, [3, 4]);
  stroke([item.start, item.end].map(flat), "#9299a8", 1, [3, 4]);
  // Widest first, so that paths that coincide all show.
  for (const [method, thickness] of [["hull", 8], ["exact", 4.5]]) {
    const { end, maxs } = item[method], colour = METHOD_COLOURS[method];
    stroke(silhouette(end, maxs), colour, thickness / 3);
    pen.fillStyle = `${colour}18`;
    pen.fill();
    stroke([item.start, end].map(flat), colour, thickness);
  }
  pen.fillStyle = METHOD_COLOURS.emulated;
  for (const { start, end, outcome } of item.emulated.legs) {
    stroke([start, end].map(flat), METHOD_COLOURS.emulated, 1.8, outcome === "flown" ? [] : [2, 5]);
    pen.beginPath();
    pen.arc(...pixel(flat(outcome === "flown" ? end : start)), 3, 0, 7);
    pen.fill();
  }

  const ruler = 2 ** Math.floor(Math.log2(90 / scale));
  pen.fillStyle = themeColour("muted");
  pen.fillText(caption, 10, 18);
  pen.fillText(`${ruler} units`, 16 + ruler * scale, height - 9);
  pen.fillRect(10, height - 14, ruler * scale, 2);
}

