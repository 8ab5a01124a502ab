/** @type {Comparison} */
const report = DATA;
/** @type {[Pair, string][]} */
const PAIRS = [["emulated_vs_hull", `The pegasus (${report.function}) against the hull`], ["hull_vs_exact", "The hull against the true box"]];
/** @type {[Mistake, string][]} */
const MISTAKES = [["false_clear", "False clear"], ["false_block", "False block"]];
/** @type {[Method, string][]} */
const METHODS = [
  ["emulated", "QuakeC's stand-in for a box trace: an unseen flying monster is sent along the path."],
  ["hull", "Quake's own collision. qbsp prepares it for three sizes of box, and it includes clip brushes."],
  ["exact", "The box at its real size, swept exactly against the walls that you can see."],
];

const causes = new Map(PAIRS.flatMap(([pair]) => report[pair].causes).map((row) => [row.cause, row.name]));
/** @param {string} cause */
const colourOf = (cause) => PALETTE[[...causes.keys()].indexOf(cause) % PALETTE.length];
/** @param {number} part @param {number} whole */
const percent = (part, whole) => `${((100 * part) / (whole || 1)).toFixed(2)}%`;

let level = report.levels[0];
/** @type {Disagreement | undefined} */
let chosen;
/** The causes that are switched off. @type {Set<string>} */
const hidden = new Set();

/**
 * How well a case shows its cause: the move gets under way, and the boxes differ visibly if that is
 * the cause, and otherwise as little as may be.
 * @param {Disagreement} item
 */
function clarity(item) {
  const { stopped, starts_in_solid: inSolid } = item.picture;
  const legs = [item.start, item.end].map((place) => Math.min(48, Math.hypot(place[0] - stopped.origin[0], place[1] - stopped.origin[1])) / 48);
  return Math.min(gapOf(item), 6) * (["small_rise", "sunken_box", "rounded_yaw", "box_size"].includes(item.cause) ? 1 : -1) + (inSolid ? 0 : 3) + legs[0] + legs[1];
}
/** The cases that are shown: by cause, and the clearest of each first. */
const visible = () => level.cases.filter((item) => !hidden.has(item.cause))
  .sort((a, b) => a.cause.localeCompare(b.cause) || clarity(b) - clarity(a));

/** @param {CanvasRenderingContext2D} pen @param {PlanView} view */
function drawCases(pen, view) {
  pen.lineWidth = 1.5;
  for (const item of visible()) {
    pen.fillStyle = pen.strokeStyle = colourOf(item.cause);
    pen.beginPath();
    pen.arc(...view.pixel(item.picture.focus), 3, 0, 7);
    if (item.false_clear) pen.fill();
    pen.stroke();
  }
  if (!chosen) return;
  Object.assign(pen, { strokeStyle: "white", lineWidth: 2 });
  outline(pen, [chosen.start, chosen.end].map((place) => view.pixel(place)));
  pen.stroke();
  pen.beginPath();
  pen.arc(...view.pixel(chosen.picture.focus), 10, 0, 7);
  pen.stroke();
}

/** @param {number[]} pixel */
function chooseNear(pixel) {
  /** @param {Disagreement} item */
  const distance = (item) => Math.hypot(...plan.pixel(item.picture.focus).map((part, axis) => part - pixel[axis]));
  const [nearest] = visible().sort((a, b) => distance(a) - distance(b));
  if (nearest && distance(nearest) < 24) choose(nearest);
}

/** @param {Answer} answer */
function describe({ clear, solid, fraction }) {
  if (clear) return "clear";
  if (solid) return "starts in solid";
  return fraction === undefined ? "blocked" : `blocked ${Math.round(100 * fraction)}% of the way`;
}

function drawPictures() {
  if (!chosen) return;
  const [above, beside] = chosen.picture.views, fromSide = ["small_rise", "sunken_box", "level_fallback"].includes(chosen.cause);
  new Cut(canvasById("above"), chosen, above, false).draw("from above").drawLabels();
  new Cut(canvasById("beside"), chosen, beside, false).draw("from the side").drawLabels();
  new Cut(canvasById("whole"), chosen, fromSide ? beside : above, true).draw(`the whole move, from ${fromSide ? "the side" : "above"}`);
}

/** @param {Disagreement | undefined} item */
function choose(item) {
  chosen = item;
  plan.draw();
  byId("shown").hidden = !item;
  if (!item) {
    byId("cause").textContent = level.cases.length ? "Every cause is switched off." : "They agree on every move on this map.";
    return;
  }
  setHash(`${report.levels.indexOf(level)}.${level.cases.indexOf(item)}`);
  const { stopped, passed, obstacle } = item.picture, culprit = item.between === "hull_vs_exact" ? "Hull" : "Pegasus";
  byId("cause").replaceChildren(swatch(colourOf(item.cause)), `${culprit} false ${item.false_clear ? "clear" : "block"}: ${causes.get(item.cause)}`);
  const [story, cure] = explain(item);
  byId("story").textContent = story;
  byId("cure").textContent = `At ${item.picture.focus.map(Math.round).join(" ")}. ${cure}`;
  byId("picture-key").replaceChildren(...legend({
    "wall": WALL,
    [OBSTACLE_NAMES[obstacle]]: OBSTACLE_COLOURS[obstacle],
    [`${METHOD_NAMES[stopped.method]}, ${sizeOf(stopped)}`]: METHOD_COLOURS[stopped.method],
    [`${METHOD_NAMES[passed.method]}, ${sizeOf(passed)} (dashed)`]: METHOD_COLOURS[passed.method],
    "the move asked for": ASKED,
  }));
  byId("answers").replaceChildren(...METHODS.map(([method]) =>
    el("span", { style: `color: ${METHOD_COLOURS[method]}` }, `${METHOD_NAMES[method]}: ${describe(item.answers[method])}`)));
  byId("replay").replaceChildren(copyable(item.replay));
  drawPictures();
}

/** Moves to a neighbour among the cases that are shown. @param {number} by */
function step(by) {
  const all = visible();
  choose(all.at((all.findIndex((item) => item === chosen) + by) % all.length));
}

/** Without a case, it opens on a clip brush, which is the cause that a mapper can mend. @param {Level} next @param {Disagreement} [item] */
function showLevel(next, item) {
  const isNew = next !== level;
  [level, chosen] = [next, undefined];
  selectById("level").selectedIndex = report.levels.indexOf(level);
  if (isNew) plan.show(level.plan);
  if (item) setShown(item.cause, true);
  choose(item ?? visible().find(({ cause }) => cause === "clip_brush") ?? visible()[0]);
}

/** @param {Pair} pair @param {string} cause */
function showCause(pair, cause) {
  /** @param {Disagreement} item */
  const matches = (item) => item.between === pair && item.cause === cause;
  const holder = [level, ...report.levels].find(({ cases }) => cases.some(matches)) ?? level;
  showLevel(holder, holder.cases.filter(matches).sort((a, b) => clarity(b) - clarity(a))[0]);
  byId("case").scrollIntoView({ block: "nearest" });
}

/** @param {string} cause @param {boolean} shown */
function setShown(cause, shown) {
  if (shown) hidden.delete(cause); else hidden.add(cause);
  byId(`filter-${cause}`).ariaPressed = String(shown);
}

/** @param {[string, string]} entry */
function filterButton([cause, name]) {
  const onclick = () => {
    setShown(cause, hidden.has(cause));
    choose(chosen && !hidden.has(chosen.cause) ? chosen : visible()[0]);
  };
  return el("button", { id: `filter-${cause}`, ariaPressed: "true", onclick }, swatch(colourOf(cause)), name);
}

/** @param {[Pair, string]} entry */
function tableCard([pair, title]) {
  /** @type {Column<Rates>[]} */
  const rates = MISTAKES.map(([kind, title]) => ({
    title: `${title}, 95% interval`,
    number: true,
    cell: (row) => [percent(row[kind], row.samples), " ",
      el("small", {}, row[`${kind}_interval`].map((share) => (100 * share).toFixed(2)).join("–"))],
  }));
  /** @type {Column<CauseCounts>[]} */
  const counts = MISTAKES.map(([kind, title]) => ({ title, number: true, cell: (row) => count(row[kind]) }));
  return el("div", { className: "card" }, el("h2", {}, title),
    table([{ title: "Moves", cell: (row) => row.name ?? "all" }, { title: "Count", number: true, cell: (row) => count(row.samples) }, ...rates],
      [report[pair], ...report[pair].groups]),
    table([{ title: "Cause, and the test that confirms it", cell: (row) => [swatch(colourOf(row.cause)), row.name, el("small", {}, row.test)] }, ...counts],
      report[pair].causes, (row) => showCause(pair, row.cause)));
}

function headline() {
  const { cost, ends, emulated_vs_hull: emulated, hull_vs_exact: hull } = report;
  const [emulatedWrong, hullWrong] = [emulated, hull].map((all) => percent(all.false_clear + all.false_block, all.samples));
  return tiles([
    [count(report.samples), `moves, ${count(emulated.unexplained + hull.unexplained)} unexplained`],
    [emulatedWrong, "pegasus unlike hull"],
    ...ends ? [[percent(ends.end_right, ends.blocked), `stop within 1 unit of the hull; ${count(ends.end_in_solid)} in solid`]] : [],
    [hullWrong, "hull unlike true box"],
    [`${count(cost.emulated_ns)} ns`, `QuakeC, ${count(cost.emulated_statements)} statements`],
    [`${count(cost.hull_ns)} ns`, "a hull trace"],
    [`${count(cost.exact_ns)} ns`, `exact; parry ${count(cost.parry_ns)} ns`],
  ]);
}

byId("headline").append(...headline());
byId("methods").append(...METHODS.map(([method, meaning]) =>
  el("span", {}, el("b", { style: `color: ${METHOD_COLOURS[method]}` }, METHOD_NAMES[method]), ` ${meaning}`)));
byId("tables").append(...PAIRS.map(tableCard));
byId("filters").append(...[...causes].map(filterButton));
byId("level").append(...report.levels.map(({ name }) => el("option", {}, name)));
byId("level").onchange = () => showLevel(report.levels[selectById("level").selectedIndex]);
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
addEventListener("resize", drawPictures);

const plan = new PlanView(canvasById("plan"), level.plan, drawCases, chooseNear);
// A link that ends in #2.5 opens case 5 of map 2.
onHash((hash) => {
  const [map, index] = hash.split(".").map(Number), linked = report.levels[map] ?? level;
  showLevel(linked, linked.cases[index]);
});
