// Draws a cut through the map at a disagreement.

const METHOD_COLOURS = { emulated: "#f2b04b", hull: "#5eb1f5", exact: "#6fd08c" };
const METHOD_NAMES = { emulated: "pegasus", hull: "hull", exact: "true box" };
const OBSTACLE_COLOURS = { wall: "#f0717a", clip: "#d07bf5", hull: "#d07bf5" };
const OBSTACLE_NAMES = { wall: "the face that is hit", clip: "clip brush", hull: "solid for boxes only" };
const AIR = "#12151b", WALL = "#4b5363", ASKED = "#c5cad4";

/** @param {number[]} a @param {number[]} b */
const dot = (a, b) => a[0] * b[0] + a[1] * b[1] + a[2] * b[2];

/**
 * How far a point is from the nearest line, and whether it is on that line's solid side.
 * @param {number[][]} lines @param {number} x @param {number} y
 */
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

/** The low and the high corner of the rectangle around some points. @param {number[][]} points */
const extent = (points) => [Math.min, Math.max].map((pick) => [0, 1].map((axis) => pick(...points.map((point) => point[axis]))));

/** The box that gets past, some way into the invisible solid that stops the other. @param {Disagreement} item */
function movedOn({ end, picture: { passed } }) {
  const left = end.map((part, axis) => part - passed.origin[axis]), share = Math.min(1, 24 / Math.hypot(...left));
  return { ...passed, origin: passed.origin.map((part, axis) => part + left[axis] * share) };
}

/** One cut, framed on a canvas. Its own points are [right, up], in units from the picture's focus. */
class Cut {
  /**
   * @param {HTMLCanvasElement} canvas @param {Disagreement} item @param {Section} section
   * @param {boolean} whole Whether to frame the whole move, or the place where it is decided.
   */
  constructor(canvas, item, section, whole) {
    this.pen = freshPen(canvas);
    this.item = item;
    this.section = section;
    this.width = canvas.clientWidth;
    this.height = canvas.clientHeight;
    this.passed = item.picture.obstacle === "wall" ? item.picture.passed : movedOn(item);
    const boxes = [item.picture.stopped, this.passed];
    const ends = whole ? [item.start, item.end].map((origin) => ({ ...boxes[0], origin })) : [];
    let [low, high] = extent([...boxes, ...ends].flatMap((box) => this.silhouette(box)));
    let margin = whole ? 40 : 0.9 * Math.max(24, high[1] - low[1]);
    // Where the boxes differ by a hair, close in on the contact until that shows.
    const gap = gapOf(item);
    if (!whole && item.picture.obstacle === "wall" && gap > 0.1 && gap < 2) [low, high, margin] = [[0, 0], [0, 0], Math.max(12, 30 * gap)];
    this.scale = Math.min(this.width / (high[0] - low[0] + margin), this.height / (high[1] - low[1] + margin));
    this.middle = low.map((part, axis) => (part + high[axis]) / 2);
  }

  /** A place in the map, as a point of the cut. @param {number[]} place */
  flat(place) {
    return this.section.axes.map((axis) => dot(axis, place) - dot(axis, this.item.picture.focus));
  }

  /** @param {number[]} point @returns {[number, number]} */
  pixel([x, y]) {
    return [this.width / 2 + (x - this.middle[0]) * this.scale, this.height / 2 - (y - this.middle[1]) * this.scale];
  }

  /** Seen from above a box is turned to the heading, and from the side it is upright. @param {Box} box */
  silhouette({ origin, mins, maxs }) {
    const corners = [0, 1, 3, 2, 4, 5, 7, 6].map((bits) => this.flat(origin.map((part, axis) => part + (bits >> axis & 1 ? maxs : mins)[axis])));
    const [[left, bottom], [right, top]] = extent(corners);
    const shape = this.section.axes[1][2] ? [[left, bottom], [right, bottom], [right, top], [left, top]] : corners.slice(0, 4);
    return [...shape, shape[0]];
  }

  /** @param {number[][]} points @param {string} colour @param {number} thickness @param {number[]} dashes */
  stroke(points, colour, thickness, dashes = []) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: thickness }).setLineDash(dashes);
    outline(this.pen, points.map((point) => this.pixel(point)));
    this.pen.stroke();
  }

  /** Text on a plate, kept within the canvas. @param {string} text @param {string} colour @param {number[]} pixel */
  label(text, colour, [x, y]) {
    const { pen } = this, width = pen.measureText(text).width + 8;
    const [left, top] = [clamp(x - width / 2, 2, this.width - width - 2), clamp(y - 9, 2, this.height - 20)];
    pen.fillStyle = "#0b0d11dd";
    pen.fillRect(left, top, width, 18);
    pen.fillStyle = colour;
    pen.fillText(text, left + 4, top + 13);
  }

  drawWalls() {
    const { pen, width, height, scale, middle, section: { lines } } = this;
    /** A square that no line can cross is all open or all solid. @param {number} left @param {number} top @param {number} size */
    const shade = (left, top, size) => {
      const half = size / 2;
      const { distance, solid } = sideOf(lines, middle[0] + (left + half - width / 2) / scale, middle[1] - (top + half - height / 2) / scale);
      if (size > 1 && distance * scale < half * Math.SQRT2) {
        for (const x of [left, left + half]) for (const y of [top, top + half]) shade(x, y, half);
      } else {
        pen.fillStyle = solid ? WALL : AIR;
        pen.fillRect(left, top, size, size);
      }
    };
    for (let top = 0; top < height; top += 32) for (let left = 0; left < width; left += 32) shade(left, top, 32);
    for (const [ax, ay, bx, by] of lines) this.stroke([[ax, ay], [bx, by]], "#8d97ab", 1.2);
  }

  /** The line in which the cut meets a face, or nothing if it misses it. @param {number[][]} face */
  crossing(face) {
    const [[ax, ay, az], [bx, by, bz]] = this.section.axes, across = [ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx];
    const depths = face.map((corner) => dot(across, corner) - dot(across, this.item.picture.focus));
    return face.flatMap((corner, index) => {
      const next = (index + 1) % face.length, share = depths[index] / (depths[index] - depths[next]);
      return depths[index] < 0 === depths[next] < 0 ? [] : [this.flat(corner.map((part, axis) => part + (face[next][axis] - part) * share))];
    });
  }

  drawObstacle() {
    const { pen, item: { picture: { obstacle, face } } } = this, colour = OBSTACLE_COLOURS[obstacle];
    pen.beginPath();
    for (const [left, bottom, right, top] of this.section.invisible) {
      pen.rect(...this.pixel([left, top]), (right - left) * this.scale, (top - bottom) * this.scale);
    }
    pen.fillStyle = `${colour}66`;
    pen.fill();
    if (face) this.stroke(this.crossing(face), colour, 3.5);
  }

  drawMove() {
    const { pen, passed, item: { start, end, legs, between, picture: { stopped } } } = this;
    const [from, to] = [start, end].map((place) => this.flat(place));
    this.stroke([from, to], ASKED, 1.2, [3, 4]);
    const back = Math.atan2(from[1] - to[1], from[0] - to[0]), barb = 9 / this.scale;
    const [left, right] = [back - 0.4, back + 0.4].map((angle) => [to[0] + Math.cos(angle) * barb, to[1] + Math.sin(angle) * barb]);
    this.stroke([left, to, right], ASKED, 1.5);
    for (const leg of between === "emulated_vs_hull" ? legs : []) {
      this.stroke([this.flat(leg.start), this.flat(leg.end)], METHOD_COLOURS.emulated, 1.6, leg.outcome === "flown" ? [] : [2, 5]);
    }
    this.stroke(this.silhouette(stopped), METHOD_COLOURS[stopped.method], 2.5);
    pen.fillStyle = `${METHOD_COLOURS[stopped.method]}38`;
    pen.fill();
    this.stroke(this.silhouette(passed), METHOD_COLOURS[passed.method], 1.8, [6, 5]);
  }

  drawLabels() {
    const { passed, item: { picture: { stopped, starts_in_solid: inSolid, obstacle } } } = this;
    const [low, high] = extent([stopped, passed].flatMap((box) => this.silhouette(box)));
    const [[left, bottom], [right, top]] = [this.pixel(low), this.pixel(high)], x = (left + right) / 2;
    this.label(`${METHOD_NAMES[stopped.method]} ${inSolid ? "starts in solid" : "is stopped"}`, METHOD_COLOURS[stopped.method], [x, Math.max(32, top - 13)]);
    this.label(`${METHOD_NAMES[passed.method]} gets past`, METHOD_COLOURS[passed.method], [x, Math.min(this.height - 32, bottom + 13)]);
    const [contactX, contactY] = this.pixel([0, 0]);
    if (obstacle === "wall") this.label("✕", OBSTACLE_COLOURS.wall, [contactX + 12 * Math.sign(contactX - x), contactY]);
    else this.label(OBSTACLE_NAMES[obstacle], OBSTACLE_COLOURS[obstacle], [contactX + 44 * Math.sign(contactX - x), contactY]);
  }

  /** @param {string} caption */
  draw(caption) {
    this.drawWalls();
    this.drawObstacle();
    this.drawMove();
    const { pen, height } = this, ruler = 2 ** Math.floor(Math.log2(60 / this.scale));
    this.label(caption, ASKED, [0, 0]);
    pen.fillRect(8, height - 11, ruler * this.scale, 2);
    pen.fillText(`${ruler} units`, 14 + ruler * this.scale, height - 6);
    return this;
  }
}

