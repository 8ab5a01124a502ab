const CONTESTS = { emulated_vs_hull: `${DATA.function} against the hull`, hull_vs_exact: "The hull against the exact sweep" };

const causes = new Map(Object.keys(CONTESTS).flatMap((contest) => DATA[contest].causes).map((row) => [row.cause, row]));
const colourOf = (cause) => PALETTE[[...causes.keys()].indexOf(cause) % PALETTE.length];
const percent = (share) => `${(100 * share).toFixed(2)}%`;

let level = DATA.levels[0], chosen;
const hidden = new Set();
const visible = () => level.cases.filter((item) => !hidden.has(item.cause));

function drawCases(pen, view) {
  pen.lineWidth = 1.5;
  for (const item of visible()) {
    pen.fillStyle = pen.strokeStyle = colourOf(item.cause);
    pen.beginPath();
    pen.arc(...view.pixel(item.focus), 3, 0, 7);
    if (item.false_clear) pen.fill();
    pen.stroke();
  }
  if (!chosen) return;
  Object.assign(pen, { strokeStyle: "white", lineWidth: 2 });
  outline(pen, [chosen.start, chosen.end].map((place) => view.pixel(place)));
  pen.stroke();
  pen.beginPath();
  pen.arc(...view.pixel(chosen.focus), 10, 0, 7);
  pen.stroke();
}

function chooseNear([x, y]) {
  const distance = (item) => Math.hypot(...plan.pixel(item.focus).map((part, axis) => part - [x, y][axis]));
  const [nearest] = visible().sort((a, b) => distance(a) - distance(b));
  if (nearest && distance(nearest) < 24) choose(nearest);
}

function describe({ clear, solid, fraction }) {
  if (clear) return "clear";
  if (solid) return "starts in solid";
  return fraction === undefined ? "blocked" : `blocked at ${fraction.toFixed(2)}`;
}

function choose(item) {
  chosen = item;
  plan.draw();
  byId("case").hidden = !item;
  if (!item) return;
  history.replaceState(null, "", `#${DATA.levels.indexOf(level)}.${level.cases.indexOf(item)}`);
  const { name, test } = causes.get(item.cause);
  const culprit = item.contest === "hull_vs_exact" ? "Hull" : "Emulated";
  byId("cause").replaceChildren(swatch(colourOf(item.cause)), `${culprit} false ${item.false_clear ? "clear" : "block"}: ${name}`);
  byId("test").textContent = test;
  const words = item.replay.split(" ").flatMap((word) => [" ", el("span", {}, word)]);
  byId("replay").replaceChildren(...words.slice(1));
  const key = (name, text) => el("span", { style: `color: ${METHOD_COLOURS[name]}` }, text);
  byId("answers").replaceChildren(
    ...["emulated", "hull", "exact"].map((method) => key(method, `${method}: ${describe(item[method])}`)),
    item.face ? key("face", "blocking face") : "");
  drawSection(byId("above"), item, item.views[0], "from above");
  drawSection(byId("beside"), item, item.views[1], "from the side");
}

/** Moves to a neighbour among the disagreements that are shown, which are in order of cause. */
function step(by) {
  const all = visible().sort((a, b) => a.cause.localeCompare(b.cause));
  choose(all.at((all.indexOf(chosen) + by) % all.length));
}

/** A case that shows well: the true box is stopped halfway through a move that the hull lets it make. */
const telling = ({ cases }) => cases.find(({ start, end, exact, hull }) =>
  hull.clear && Math.abs(exact.fraction - 0.5) < 0.3 && Math.hypot(end[0] - start[0], end[1] - start[1]) > 100) ?? cases[0];

function showLevel(next, item = telling(next)) {
  level = next;
  chosen = undefined;
  byId("level").selectedIndex = DATA.levels.indexOf(level);
  plan.show(level.plan);
  choose(item);
}

function showCause(contest, cause) {
  const matches = (item) => item.contest === contest && item.cause === cause;
  const holder = [level, ...DATA.levels].find(({ cases }) => cases.some(matches));
  showLevel(holder, holder.cases.find(matches));
  byId("case").scrollIntoView({ behavior: "smooth", block: "nearest" });
}

function contestCard([contest, title]) {
  const kinds = [["false_clear", "False clear"], ["false_block", "False block"]];
  const rate = ([kind, title]) => ({
    title: `${title}, 95% interval`,
    number: true,
    cell: (row) => [percent(row[kind] / (row.samples || 1)), " ",
      el("small", {}, row[`${kind}_interval`].map((share) => (100 * share).toFixed(2)).join("–"))],
  });
  const rates = table(
    [{ title: "Moves", cell: (row) => row.name ?? "all" }, { title: "Count", number: true, cell: (row) => count(row.samples) }, ...kinds.map(rate)],
    [DATA[contest], ...DATA[contest].groups]);
  const reasons = table(
    [{ title: "Cause, and the test that confirms it", cell: (row) => [swatch(colourOf(row.cause)), row.name, el("small", {}, row.test)] },
      ...kinds.map(([kind, title]) => ({ title, number: true, cell: (row) => count(row[kind]) }))],
    DATA[contest].causes, (row) => showCause(contest, row.cause));
  return el("div", { className: "card" }, el("h2", {}, title), rates, reasons);
}

function filterButton({ cause, name }) {
  const button = el("button", { ariaPressed: "true" }, swatch(colourOf(cause)), name);
  button.onclick = () => {
    if (!hidden.delete(cause)) hidden.add(cause);
    button.ariaPressed = String(!hidden.has(cause));
    plan.draw();
  };
  return button;
}

const wrong = (contest) => percent((contest.false_clear + contest.false_block) / (contest.samples || 1));
const { cost, emulated_vs_hull, hull_vs_exact } = DATA;
byId("headline").append(...tiles([
  [count(DATA.samples), `moves, ${count(emulated_vs_hull.unexplained + hull_vs_exact.unexplained)} unexplained`],
  [wrong(emulated_vs_hull), "emulated unlike hull"],
  [wrong(hull_vs_exact), "hull unlike exact"],
  [`${count(cost.emulated_ns)} ns`, `QuakeC, ${count(cost.emulated_statements)} statements`],
  [`${count(cost.hull_ns)} ns`, "a hull trace"],
  [`${count(cost.exact_ns)} ns`, `exact; parry ${count(cost.parry_ns)} ns`],
]));
byId("contests").append(...Object.entries(CONTESTS).map(contestCard));
byId("filters").append(...[...causes.values()].map(filterButton));
byId("level").append(...DATA.levels.map(({ name }) => el("option", {}, name)));
byId("level").onchange = (event) => showLevel(DATA.levels[event.target.selectedIndex]);
byId("previous").onclick = () => step(-1);
byId("next").onclick = () => step(1);
addEventListener("resize", () => choose(chosen));

const plan = new PlanView(byId("plan"), level.plan, drawCases, chooseNear);
const [linkedLevel, linkedCase] = location.hash.slice(1).split(".").map(Number);
level = DATA.levels[linkedLevel] ?? level;
showLevel(level, level.cases[linkedCase]);
