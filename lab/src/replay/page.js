const view = new PlanView(canvasById("plan"), run.levels[0]?.plan ?? { floors: [], walls: [] }, drawOverlay, pick);

function show() {
  const name = latest(run.levels)?.name, plan = run.levels.find((level) => level.name === name)?.plan;
  if (plan && plan !== view.plan) view.show(plan);
  const followed = inputById("follow").checked && trackOf(replay.entity);
  if (followed) view.centre = middleOf(followed);
  view.draw();
  byId("level").textContent = name ?? "The level did not start";
  for (const panel of replay.panels) panel();
}

/** @param {number} frame */
function seek(frame) {
  replay.frame = clamp(Math.floor(frame) || 0, 0, LAST);
  show();
}

/** Choosing a player also shows that player's messages. @param {number} entity */
function chooseEntity(entity) {
  replay.entity = entity;
  if (players.has(entity)) replay.client = entity;
  selectById("client").value = String(replay.client);
  show();
}

/** @param {number[]} pixel */
function pick(pixel) {
  /** @param {Track} track */
  const distance = (track) => Math.hypot(...view.pixel(middleOf(track)).map((part, axis) => part - pixel[axis]));
  const [nearest] = tracks.filter((track) => isPresent(track) && distance(track) < 24).sort((a, b) => distance(a) - distance(b));
  if (nearest) chooseEntity(nearest.entity);
}

let animation = 0;
/** @param {boolean} playing */
function play(playing) {
  replay.playing = playing;
  byId("play").textContent = playing ? "Pause" : "Play";
  cancelAnimationFrame(animation);
  let before = 0, owed = 0;
  /** @param {number} now */
  const tick = (now) => {
    owed += ((now - (before || now)) / 1000) * run.fps * Number(selectById("speed").value);
    seek(replay.frame + owed);
    [before, owed] = [now, owed % 1];
    if (replay.frame < LAST) animation = requestAnimationFrame(tick); else play(false);
  };
  if (playing && replay.frame === LAST) replay.frame = 0;
  if (playing) animation = requestAnimationFrame(tick);
}

/** Space and the arrow keys work anywhere, but for the controls that have their own use for them. @param {KeyboardEvent} event */
function pressKey(event) {
  const step = event.key === "ArrowLeft" ? -1 : Number(event.key === "ArrowRight");
  const owners = step ? "select, [type=search]" : "select, button, input:not([type=range])";
  if (!(step || event.key === " ") || event.defaultPrevented || event.altKey || event.metaKey) return;
  if (event.target instanceof Element && event.target.matches(owners)) return;
  event.preventDefault();
  if (step) seek(replay.frame + step * (event.shiftKey ? run.fps : 1)); else play(!replay.playing);
}

replay.entity = replay.client = players.keys().next().value ?? 0;
replay.panels.push(showClock, showEntityList, showFields, showMessages);
if (run.fault) showFault(run.fault, run.cut_short ? null : el("button", { onclick: () => seek(LAST) }, "Go to the fault"));
if (run.cut_short) byId("hint").append(el("span", { className: "bad" }, " The run was longer: this is all that a page can hold."));
byId("legend").append(...legend(COLOURS));
byId("mark-legend").append(...legend(MARK_COLOURS));
byId("client").append(...[...players].map(([entity, name]) => el("option", { value: String(entity) }, `for ${name}`)));
byId("client").hidden = !players.size;
byId("client").onchange = () => chooseEntity(Number(selectById("client").value));
byId("entity").onchange = () => chooseEntity(Number(selectById("entity").value));
byId("field-filter").oninput = byId("trails").onchange = show;
byId("follow").onchange = () => { view.scale = Math.max(view.scale, 0.5); show(); };
byId("play").onclick = () => play(!replay.playing);
Object.assign(byId("slider"), { max: LAST, oninput: () => seek(inputById("slider").valueAsNumber) });
byId("measure").onchange = drawTimeline;
byId("previous-mark").onclick = () => goToMark(marks.findLast((mark) => mark.frame < replay.frame));
byId("next-mark").onclick = () => goToMark(marks.find((mark) => mark.frame > replay.frame));
byId("timeline").onpointermove = (event) => showMark(markAt(event).mark ?? latest(marks));
byId("timeline").onpointerleave = () => showMark(latest(marks));
byId("timeline").onclick = (event) => {
  const { frame, mark } = markAt(event);
  if (mark) goToMark(mark); else seek(frame);
};
addEventListener("keydown", pressKey);
addEventListener("resize", drawTimeline);
addEventListener("DOMContentLoaded", drawTimeline);
// A link that ends in #300 opens at that frame.
onHash((hash) => seek(Number(hash)));

