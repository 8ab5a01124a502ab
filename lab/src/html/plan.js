/**
 * A map from above, on a canvas whose height is set in CSS. Drag to pan, scroll to zoom, double
 * click to see it all. `overlay(pen, view)` draws over it, using `view.pixel([x, y])`; call `draw`
 * when what it shows changes. `click(pixel)` hears of a click that was not a drag.
 */
class PlanView {
  constructor(canvas, plan, overlay = () => {}, click = () => {}) {
    Object.assign(this, { canvas, overlay });
    const pixelOf = (event) => [event.offsetX, event.offsetY];
    let dragged = 0;
    canvas.onpointerdown = (event) => { dragged = 0; canvas.setPointerCapture(event.pointerId); };
    canvas.onpointermove = (event) => {
      if (!event.buttons) return;
      dragged += Math.hypot(event.movementX, event.movementY);
      this.centre = [this.centre[0] - event.movementX / this.scale, this.centre[1] + event.movementY / this.scale];
      this.draw();
    };
    canvas.onclick = (event) => { if (dragged < 4) click(pixelOf(event)); };
    canvas.ondblclick = () => this.show(this.plan);
    canvas.onwheel = (event) => {
      event.preventDefault();
      const before = this.place(pixelOf(event));
      this.scale = Math.min(20, Math.max(1e-4, this.scale * Math.exp(-event.deltaY / 500)));
      const after = this.place(pixelOf(event));
      this.centre = this.centre.map((part, axis) => part + before[axis] - after[axis]);
      this.draw();
    };
    addEventListener("resize", () => this.show(this.plan));
    this.show(plan);
  }

  /** Shows all of a plan. */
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
    this.scale = 0.94 * Math.min(clientWidth / (high[0] - low[0] + 1), clientHeight / (high[1] - low[1] + 1));
    this.draw();
  }

  pixel([x, y]) {
    const { canvas, centre, scale } = this;
    return [canvas.clientWidth / 2 + (x - centre[0]) * scale, canvas.clientHeight / 2 - (y - centre[1]) * scale];
  }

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

