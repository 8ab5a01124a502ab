/** @typedef {{floors: number[][], walls: number[][]}} Plan */

/**
 * A map from above, on a canvas whose height is set in CSS. Drag or W, A, S and D pan it; the wheel
 * or its buttons zoom.
 */
class PlanView {
  centre = [0, 0];
  /** Pixels to a unit. */
  scale = 1;
  /** The scale at which all of the plan fits. */
  #wholeScale = 1;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {Plan} plan
   * @param {(pen: CanvasRenderingContext2D, view: PlanView) => void} overlay Draws over the plan,
   *   using `view.pixel([x, y])`. Call `draw` when what it shows changes.
   * @param {(pixel: number[]) => void} click Hears of a click that was not a drag.
   */
  constructor(canvas, plan, overlay = () => {}, click = () => {}) {
    this.canvas = canvas;
    this.plan = plan;
    this.overlay = overlay;
    let dragged = 0;
    canvas.onpointerdown = (event) => { dragged = 0; canvas.setPointerCapture(event.pointerId); };
    canvas.onpointermove = (event) => {
      if (!event.buttons) return;
      dragged += Math.hypot(event.movementX, event.movementY);
      this.pan([-event.movementX, event.movementY]);
    };
    canvas.onclick = (event) => { if (dragged < 4) click([event.offsetX, event.offsetY]); };
    canvas.ondblclick = () => this.show(this.plan);
    canvas.onwheel = (event) => {
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 500), [event.offsetX, event.offsetY]);
    };
    /** @type {Record<string, number[] | undefined>} */
    const pans = { KeyW: [0, 60], KeyA: [-60, 0], KeyS: [0, -60], KeyD: [60, 0] };
    Object.assign(canvas, { tabIndex: 0, role: "application", ariaLabel: "The map from above. W, A, S and D pan it." });
    const buttons = el("div", { className: "zoom" }, el("div", {},
      el("button", { ariaLabel: "Zoom in", onclick: () => this.zoom(1.6) }, "+"),
      el("button", { ariaLabel: "Zoom out", onclick: () => this.zoom(1 / 1.6) }, "−"),
      el("button", { ariaLabel: "Show the whole map", onclick: () => this.show(this.plan) }, "all")));
    canvas.before(buttons);
    canvas.onkeydown = buttons.onkeydown = (event) => {
      const step = pans[event.code];
      if (step && !event.ctrlKey && !event.metaKey) this.pan(step);
    };
    new ResizeObserver(() => {
      if (this.scale === this.#wholeScale) this.show(this.plan); else this.draw();
    }).observe(canvas);
    this.show(plan);
  }

  /** Shows all of a plan. @param {Plan} plan */
  show(plan) {
    this.plan = plan;
    const low = [Infinity, Infinity], high = [-Infinity, -Infinity];
    for (const floor of plan.floors.length ? plan.floors : [[0, -512, -512, 512, 512]]) {
      floor.slice(1).forEach((part, index) => {
        low[index % 2] = Math.min(low[index % 2], part);
        high[index % 2] = Math.max(high[index % 2], part);
      });
    }
    this.centre = low.map((part, axis) => (part + high[axis]) / 2);
    const { clientWidth, clientHeight } = this.canvas;
    this.scale = this.#wholeScale = 0.94 * Math.min(clientWidth / (high[0] - low[0] + 1), clientHeight / (high[1] - low[1] + 1));
    this.draw();
  }

  /** @param {number[]} pixels To the right and up. */
  pan(pixels) {
    this.centre = this.centre.map((part, axis) => part + pixels[axis] / this.scale);
    this.draw();
  }

  /** @param {number} factor @param {number[]} pixel The point that stays where it is. */
  zoom(factor, pixel = this.pixel(this.centre)) {
    const before = this.place(pixel);
    this.scale = clamp(this.scale * factor, 1e-4, 20);
    const after = this.place(pixel);
    this.centre = this.centre.map((part, axis) => part + before[axis] - after[axis]);
    this.draw();
  }

  /** Where a place in the map is on the canvas. @param {number[]} place @returns {[number, number]} */
  pixel([x, y]) {
    const { canvas, centre, scale } = this;
    return [canvas.clientWidth / 2 + (x - centre[0]) * scale, canvas.clientHeight / 2 - (y - centre[1]) * scale];
  }

  /** The inverse of `pixel`. @param {number[]} pixel */
  place([x, y]) {
    const [left, top] = this.pixel([0, 0]);
    return [(x - left) / this.scale, (top - y) / this.scale];
  }

  draw() {
    const pen = freshPen(this.canvas), { floors, walls } = this.plan;
    const [left, top] = this.pixel([0, 0]);
    pen.save();
    pen.transform(this.scale, 0, 0, -this.scale, left, top);
    pen.lineWidth = 0.8 / this.scale;
    // Shaded by rank, so that one deep pit does not flatten all the other floors.
    let rank = 0;
    floors.forEach((floor, index) => {
      if (floor[0] !== floors[rank][0]) rank = index;
      pen.fillStyle = pen.strokeStyle = `hsl(222 13% ${16 + (20 * rank) / floors.length}%)`;
      pen.beginPath();
      for (let at = 1; at < floor.length; at += 2) pen.lineTo(floor[at], floor[at + 1]);
      pen.closePath();
      pen.fill();
      pen.stroke();
    });
    pen.beginPath();
    for (const [x, y, toX, toY] of walls) { pen.moveTo(x, y); pen.lineTo(toX, toY); }
    pen.strokeStyle = "#7b8599";
    pen.stroke();
    pen.restore();
    this.overlay(pen, this);
  }
}

