// Draws entities and hits on the plan.

/** A step longer than this is a teleport, through which no trail is drawn. */
const TELEPORT = 200;
const HIT_SECONDS = 0.7;

/** @param {CanvasRenderingContext2D} pen @param {PlanView} view @param {Track} track @param {number} index Of the key that holds now. */
function drawTrail(pen, view, track, index) {
  const since = replay.frame - Number(selectById("trails").value) * run.fps;
  const keys = track.keys.slice(Math.max(0, countUntil(track.keys, (key) => key[0], since) - 1), index + 1);
  pen.beginPath();
  keys.forEach(([, x, y], at) => {
    const walked = at && Math.hypot(x - keys[at - 1][1], y - keys[at - 1][2]) <= TELEPORT;
    pen[walked ? "lineTo" : "moveTo"](...view.pixel([x, y]));
  });
  Object.assign(pen, { globalAlpha: 0.55, lineWidth: 1.5 });
  pen.stroke();
}

/** @param {CanvasRenderingContext2D} pen @param {PlanView} view @param {Track} track */
function drawEntity(pen, view, track) {
  const { place, yaw, look, index } = stateOf(track);
  const [x, y] = view.pixel(place), [left, bottom, right, top] = track.outline.map((edge) => edge * view.scale);
  pen.strokeStyle = pen.fillStyle = COLOURS[look];
  if (["player", "monster", "missile"].includes(track.role)) drawTrail(pen, view, track, index);
  Object.assign(pen, { globalAlpha: 1, lineWidth: 1 });
  if (track.role === "brush") {
    pen.globalAlpha = 0.18;
    pen.fillRect(x + left, y - top, right - left, top - bottom);
    pen.globalAlpha = 0.6;
    pen.strokeRect(x + left, y - top, right - left, top - bottom);
  } else if (look === "dead") {
    pen.lineWidth = 2;
    for (const side of [-3, 3]) { outline(pen, [[x - 3, y - side], [x + 3, y + side]]); pen.stroke(); }
  } else if (track.role === "player" || track.role === "monster") {
    const size = Math.max(6.5, right * 1.3);
    outline(pen, [[0, 1.2], [140, 1], [180, 0.35], [220, 1]].map(([turn, reach]) => {
      const angle = ((yaw + turn) * Math.PI) / 180;
      return [x + Math.cos(angle) * size * reach, y - Math.sin(angle) * size * reach];
    }));
    pen.fill();
    if (track.role === "player") pen.fillText(track.name, x + size + 4, y - size);
  } else {
    pen.beginPath();
    pen.arc(x + (left + right) / 2, y - (top + bottom) / 2, Math.max(2, view.scale * 6), 0, 7);
    pen.fill();
  }
  if (track.entity === replay.entity) {
    Object.assign(pen, { globalAlpha: 1, lineWidth: 1, strokeStyle: "#fff" });
    pen.strokeRect(x + left - 7, y - top - 7, right - left + 14, top - bottom + 14);
  }
}

/** A door's origin is not where it is, so this goes by the box. @param {Track} track */
function middleOf(track) {
  const [left, bottom, right, top] = track.outline, [x, y] = stateOf(track).place;
  return [x + (left + right) / 2, y + (bottom + top) / 2];
}

/** Each recent hit is a line from the attacker to a ring around the victim, with the damage. @param {CanvasRenderingContext2D} pen @param {PlanView} view */
function drawHits(pen, view) {
  const [first, end] = [replay.frame - HIT_SECONDS * run.fps, replay.frame].map((frame) => countUntil(run.hits, (hit) => hit.frame, frame));
  for (const { frame, victim, attacker, damage } of run.hits.slice(Math.max(first, end - 50), end)) {
    const [to, from] = [victim, attacker].map(({ entity }) => { const track = trackOf(entity); return track && view.pixel(middleOf(track)); });
    if (!to) continue;
    const age = (replay.frame - frame) / run.fps / HIT_SECONDS;
    Object.assign(pen, { globalAlpha: 1 - 0.7 * age, lineWidth: 2, strokeStyle: "#ff4d5e", fillStyle: "#ff9aa3" });
    outline(pen, [from ?? to, to]);
    pen.stroke();
    pen.beginPath();
    pen.arc(...to, 12, 0, 7);
    pen.stroke();
    pen.fillText(`−${Math.round(damage)}`, to[0] - 10, to[1] + 28 + 12 * age);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {PlanView} view */
function drawOverlay(pen, view) {
  for (const track of tracks.filter(isPresent)) drawEntity(pen, view, track);
  drawHits(pen, view);
  for (const overlay of replay.overlays) overlay(pen, view);
}

