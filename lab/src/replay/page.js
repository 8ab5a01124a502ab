const LAST = Math.max(0, DATA.microseconds.length - 1);
const COLOURS = { player: "#5eb1f5", monster: "#f2b04b", hunting: "#f0717a", dead: "#6b7280",
  item: "#6fd08c", missile: "#ffffff", brush: "#c49bf5", other: "#8a93a5" };
const LAYERS = ["brush", "other", "item", "monster", "missile", "player"];
/** A step longer than this is a teleport, through which nothing is drawn. */
const JUMP = 200;
const CENTRE_SECONDS = 2, MESSAGES_SHOWN = 200;

/**
 * What is shown: the frame, the chosen client's entity number, and the track last clicked. Each
 * function in `panels` is called with the frame and the client whenever they change; a panel adds
 * its own card to #panels, and finds its events in `DATA.events`. Each in `overlays` draws on the plan.
 */
const replay = { frame: 0, client: null, picked: null, playing: false, panels: [], overlays: [] };

const tracks = DATA.tracks.sort((a, b) => LAYERS.indexOf(a.role) - LAYERS.indexOf(b.role));
const seconds = (frame) => (frame / DATA.fps).toFixed(1);
const isPresent = (track) => track.keys[0][0] <= replay.frame && replay.frame < (track.end ?? Infinity);

/** How many of the `items`, which are in order of `frameOf`, have come by now. */
function countUntil(items, frameOf, frame = replay.frame) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (frameOf(items[middle]) <= frame) low = middle + 1; else high = middle;
  }
  return low;
}

const isJump = (from, to) => Math.hypot(to[1] - from[1], to[2] - from[2]) > JUMP;

/** A track's state now. It has rested until one stride before its next key. */
function stateOf(track) {
  const index = countUntil(track.keys, (key) => key[0]) - 1;
  const key = track.keys[index], next = track.keys[index + 1];
  const part = next && !isJump(key, next) ? Math.max(0, 1 - (next[0] - replay.frame) / DATA.stride) : 0;
  const place = [1, 2, 3].map((at) => key[at] + (part && part * (next[at] - key[at])));
  const [yaw, health, enemy] = key.slice(4);
  const mortal = track.role === "monster" || track.role === "player";
  const look = mortal && health <= 0 ? "dead" : track.role === "monster" && enemy ? "hunting" : track.role;
  return { index, place, yaw, health, enemy, look };
}

function drawTrail(pen, view, track, state) {
  const since = replay.frame - byId("trails").value * DATA.fps;
  const keys = track.keys.slice(Math.max(0, countUntil(track.keys, (key) => key[0], since) - 1), state.index + 1);
  pen.beginPath();
  keys.forEach((key, at) => pen[at && !isJump(keys[at - 1], key) ? "lineTo" : "moveTo"](...view.pixel(key.slice(1))));
  pen.lineTo(...view.pixel(state.place));
  Object.assign(pen, { globalAlpha: 0.55, lineWidth: 1.5 });
  pen.stroke();
}

function drawThing(pen, view, track, state) {
  const [x, y] = view.pixel(state.place), [left, bottom, right, top] = track.outline.map((edge) => edge * view.scale);
  pen.strokeStyle = pen.fillStyle = COLOURS[state.look];
  if (["player", "monster", "missile"].includes(track.role)) drawTrail(pen, view, track, state);
  Object.assign(pen, { globalAlpha: 1, lineWidth: 1 });
  if (track.role === "brush") {
    pen.globalAlpha = 0.18;
    pen.fillRect(x + left, y - top, right - left, top - bottom);
    pen.globalAlpha = 0.6;
    pen.strokeRect(x + left, y - top, right - left, top - bottom);
  } else if (state.look === "dead") {
    pen.lineWidth = 2;
    for (const side of [-3, 3]) { outline(pen, [[x - 3, y - side], [x + 3, y + side]]); pen.stroke(); }
  } else if (track.role === "player" || track.role === "monster") {
    const size = Math.max(6.5, right * 1.3);
    const corner = ([turn, reach]) => {
      const angle = ((state.yaw + turn) * Math.PI) / 180;
      return [x + Math.cos(angle) * size * reach, y - Math.sin(angle) * size * reach];
    };
    outline(pen, [[0, 1.2], [140, 1], [180, 0.35], [220, 1]].map(corner));
    pen.fill();
    if (track.role === "player") pen.fillText(track.name, x + size + 4, y - size);
  } else {
    pen.beginPath();
    pen.arc(x + (left + right) / 2, y - (top + bottom) / 2, Math.max(2, view.scale * 6), 0, 7);
    pen.fill();
  }
  if (track === replay.picked) {
    Object.assign(pen, { globalAlpha: 1, lineWidth: 1, strokeStyle: "#fff" });
    pen.strokeRect(x + left - 7, y - top - 7, right - left + 14, top - bottom + 14);
  }
}

function pick(pixel) {
  const distance = (track) => {
    const [left, bottom, right, top] = track.outline, [x, y] = stateOf(track).place;
    const middle = view.pixel([x + (left + right) / 2, y + (bottom + top) / 2]);
    return Math.hypot(middle[0] - pixel[0], middle[1] - pixel[1]);
  };
  replay.picked = tracks.filter((track) => isPresent(track) && distance(track) < 24)
    .sort((a, b) => distance(a) - distance(b))[0];
  if (replay.picked?.role === "player") byId("client").value = replay.client = replay.picked.entity;
  show();
}

/** Mods print a line in several pieces, with Quake's coloured letters. */
function gatherMessages() {
  const plain = (text) => text.replace(/[\x80-\xff]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) & 127))
    .replace(/[\x00-\x09\x0b-\x1f\x7f]/g, " ");
  const lines = [], unfinished = new Map();
  for (const { frame, kind, client, data } of DATA.events) {
    if (kind === "centerprint") lines.push({ frame, kind, client, text: plain(data.text) });
    if (kind !== "print" && kind !== "console") continue;
    for (const piece of plain(data.text).split(/(?<=\n)/)) {
      let line = unfinished.get(kind + client);
      if (line?.frame !== frame) lines.push(line = { frame, kind, client, text: "" });
      line.text += piece;
      unfinished.set(kind + client, piece.endsWith("\n") ? null : line);
    }
  }
  return lines;
}
const messages = gatherMessages();

let shownMessages;
function showMessages(frame, client) {
  const end = countUntil(messages, (line) => line.frame), lines = [];
  let centred;
  for (let at = end - 1; at >= 0 && lines.length < MESSAGES_SHOWN; at--) {
    const line = messages[at];
    if ((line.client ?? client) !== client) continue;
    if (line.kind === "centerprint") centred ??= line;
    // A trigger repeats its message for as long as a player stands in it.
    if (line.kind === "centerprint" && line.text === lines[0]?.text) lines[0] = line;
    else if (line.text.trim()) lines.unshift(line);
  }
  byId("centre").textContent = centred && frame - centred.frame < CENTRE_SECONDS * DATA.fps ? centred.text : "";
  if (shownMessages === (shownMessages = `${end} ${client}`)) return;
  byId("messages").replaceChildren(...lines.map((line) => el("div", { className: line.kind, onclick: () => seek(line.frame) },
    el("span", {}, seconds(line.frame)), el("span", {}, line.text))));
  byId("messages").scrollTop = byId("messages").scrollHeight;
}

const playerTrack = () => tracks.find((track) => track.role === "player" && track.entity === replay.client && isPresent(track));

function showDetails() {
  const describe = (track) => {
    const { place, health, enemy } = stateOf(track);
    const facts = [`at ${place.map(Math.round).join(" ")}`, health && `health ${health}`, enemy && `enemy ${enemy}`];
    return el("p", {}, swatch(COLOURS[track.role]), `${track.class} (entity ${track.entity})`, el("br"),
      el("span", { className: "muted" }, facts.filter(Boolean).join(" · ")));
  };
  const shown = [...new Set([playerTrack(), replay.picked])].filter((track) => track && isPresent(track));
  byId("details").replaceChildren(...shown.length ? shown.map(describe) : [el("p", { className: "muted" }, "Not in the game.")]);
}

function showCost(frame) {
  const cost = DATA.microseconds[frame] ?? 0;
  byId("clock").textContent = `${seconds(frame)} s · frame ${count(frame)} of ${count(LAST)}`;
  byId("cost").textContent = `${count(cost)} µs · ${count(DATA.statements[frame] ?? 0)} statements · ` +
    `${(cost * DATA.fps / 1e4).toFixed(2)}% of the frame's budget`;
  const canvas = byId("costs"), pen = freshPen(canvas), { clientWidth: width, clientHeight: height } = canvas;
  const columns = columnPeaks(DATA[byId("measure").value], width), top = Math.max(1, ...columns), step = width / columns.length;
  columns.forEach((peak, at) => {
    // Roots keep ordinary frames visible beside a spike.
    const tall = Math.sqrt(peak / top) * (height - 20);
    pen.fillStyle = at / columns.length <= frame / (LAST + 1) ? themeColour("accent") : "#4a5160";
    pen.fillRect(at * step, height - tall, step, tall);
  });
  pen.fillStyle = themeColour("muted");
  pen.fillText(`up to ${count(top)} ${byId("measure").value} a frame`, 8, 16);
}

const view = new PlanView(byId("plan"), DATA.levels[0]?.plan ?? { floors: [], walls: [] }, (pen, view) => {
  for (const track of tracks.filter(isPresent)) drawThing(pen, view, track, stateOf(track));
  for (const overlay of replay.overlays) overlay(pen, view);
}, pick);

function show() {
  const { frame, client } = replay, name = DATA.levels[countUntil(DATA.levels, (stay) => stay.frame) - 1]?.name;
  const plan = DATA.levels.find((stay) => stay.name === name)?.plan;
  if (plan && plan !== view.plan) view.show(plan);
  const followed = byId("follow").checked && playerTrack();
  if (followed) view.centre = stateOf(followed).place.slice(0, 2);
  view.draw();
  byId("level").textContent = name ?? "The level did not start";
  byId("slider").value = frame;
  for (const panel of replay.panels) panel(frame, client);
}

function seek(frame) {
  replay.frame = Math.max(0, Math.min(LAST, Math.floor(frame) || 0));
  show();
}

let animation;
function play(playing) {
  replay.playing = playing;
  byId("play").textContent = playing ? "Pause" : "Play";
  cancelAnimationFrame(animation);
  let before, owed = 0;
  const tick = (now) => {
    owed += ((now - (before ?? now)) / 1000) * DATA.fps * byId("speed").value;
    seek(replay.frame + owed);
    [before, owed] = [now, owed % 1];
    if (replay.frame < LAST) animation = requestAnimationFrame(tick); else play(false);
  };
  if (playing && replay.frame === LAST) replay.frame = 0;
  if (playing) animation = requestAnimationFrame(tick);
}

const players = new Map(tracks.filter((track) => track.role === "player").map((track) => [track.entity, track.name]));
replay.client = players.keys().next().value ?? null;
replay.panels.push(showMessages, showDetails, showCost);
byId("client").append(...[...players].map(([entity, name]) => el("option", { value: entity }, `${entity} ${name}`)));
byId("client").onchange = (event) => { replay.client = Number(event.target.value); show(); };
byId("legend").append(...["player", "monster", "hunting", "item", "brush"].flatMap((look) => [swatch(COLOURS[look]), look]));
Object.assign(byId("slider"), { max: LAST, oninput: (event) => seek(event.target.value) });
byId("costs").onclick = (event) => seek((event.offsetX / event.target.clientWidth) * (LAST + 1));
byId("play").onclick = () => play(!replay.playing);
byId("trails").onchange = byId("measure").onchange = show;
byId("follow").onchange = () => { view.scale = Math.max(view.scale, 0.5); show(); };
if (DATA.cut_short) byId("hint").append(el("span", { className: "bad" }, " The run was longer: this is all that a page can hold."));
addEventListener("resize", show);
addEventListener("keydown", (event) => {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.target.matches("select") || !(step || event.key === " ")) return;
  event.preventDefault();
  if (step) seek(replay.frame + step * (event.shiftKey ? DATA.fps : 1)); else play(!replay.playing);
});
// A link that ends in #300 opens at that frame. Waiting lets later scripts add their panels first.
addEventListener("DOMContentLoaded", () => seek(location.hash.slice(1)));
