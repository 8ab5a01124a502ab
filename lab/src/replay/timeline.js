// The strip of all frames: their costs, with hits, kills and the fault marked above them.

const MARK_COLOURS = { "player hit": "#ff4d5e", "other hit": "#b58a4a", "kill": "#ffffff" };
/** How many pixels from a mark the pointer may be. */
const MARK_REACH = 5;

/** What ‹ and › step through. */
const marks = run.hits.map((hit) => ({ frame: hit.frame, text: describeHit(hit), entity: hit.victim.entity }));
const players = new Map(tracks.filter((track) => track.role === "player").map((track) => [track.entity, track.name]));
if (run.fault && !run.cut_short) marks.push({ frame: LAST, text: `Fault: ${run.fault.split("\n")[0]}`, entity: 0 });

/** @param {number} frame */
const timelineX = (frame) => ((frame + 0.5) / (LAST + 1)) * byId("timeline").clientWidth;

/** Draws all that does not depend on the frame. */
function drawTimeline() {
  const canvas = canvasById("timeline"), pen = freshPen(canvas), { clientWidth: width, clientHeight: height } = canvas;
  const measure = selectById("measure").value === "statements" ? "statements" : "microseconds";
  const columns = columnPeaks(run[measure], width), top = Math.max(1, ...columns), step = width / columns.length;
  pen.fillStyle = "#4a5160";
  columns.forEach((peak, at) => {
    // Roots keep ordinary frames visible beside a spike.
    const tall = Math.sqrt(peak / top) * (height - 36);
    pen.fillRect(at * step, height - tall, step, tall);
  });
  pen.fillStyle = themeColour("text");
  pen.fillText(`up to ${count(top)} ${measure} a frame`, 8, height - 6);
  // Hits on players go on top.
  for (const { frame, victim, damage, kill } of run.hits.toSorted((a, b) => Number(players.has(a.victim.entity)) - Number(players.has(b.victim.entity)))) {
    const x = timelineX(frame), tall = clamp(8 + damage / 4, 8, 20);
    pen.fillStyle = MARK_COLOURS[players.has(victim.entity) ? "player hit" : "other hit"];
    pen.fillRect(x - 1, 32 - tall, 2, tall);
    Object.assign(pen, { strokeStyle: MARK_COLOURS.kill, lineWidth: 1.5 });
    for (const side of kill ? [-3, 3] : []) { outline(pen, [[x - 3, 6 - side], [x + 3, 6 + side]]); pen.stroke(); }
  }
  if (run.fault && !run.cut_short) {
    Object.assign(pen, { fillStyle: themeColour("bad"), textAlign: "right" });
    pen.fillRect(width - 4, 0, 4, height);
    pen.fillText("fault", width - 8, 46);
  }
}

function showClock() {
  const { frame } = replay, cost = run.microseconds[frame] ?? 0;
  byId("clock").textContent = `${seconds(frame)} s · frame ${count(frame)} of ${count(LAST)}`;
  byId("cost").textContent = `${count(cost)} µs · ${count(run.statements[frame] ?? 0)} statements · ${(cost * run.fps / 1e4).toFixed(2)}% of the budget`;
  byId("cursor").style.left = `${(100 * (frame + 0.5)) / (LAST + 1)}%`;
  inputById("slider").value = String(frame);
  showMark(latest(marks));
}

/** @param {(typeof marks)[number] | undefined} mark */
function showMark(mark) {
  const together = marks.slice(countUntil(marks, ({ frame }) => frame, (mark?.frame ?? 0) - 1), countUntil(marks, ({ frame }) => frame, mark?.frame ?? -1));
  byId("mark").textContent = mark ? `${seconds(mark.frame)} s: ${together.slice(0, 5).map(({ text }) => text).join("; ")}`
    : marks.length ? "Point at a mark, or step to it, to see who hurt whom." : "Nothing was hurt in this run.";
}

/** @param {MouseEvent} event */
function markAt({ offsetX }) {
  const frame = (offsetX / byId("timeline").clientWidth) * (LAST + 1), after = countUntil(marks, (mark) => mark.frame, frame);
  /** @param {{frame: number}} mark */
  const distance = (mark) => Math.abs(timelineX(mark.frame) - offsetX);
  const [mark] = marks.slice(Math.max(0, after - 1), after + 1).filter((near) => distance(near) <= MARK_REACH).sort((a, b) => distance(a) - distance(b));
  return { frame, mark };
}

/** @param {(typeof marks)[number] | undefined} mark */
function goToMark(mark) {
  if (!mark) return;
  replay.entity = mark.entity || replay.entity;
  seek(mark.frame);
}

