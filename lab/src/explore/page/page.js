/** @typedef {{kind: string, severity: string, map: string, maps: string[], message: string, accept: string, place?: number[], command?: string}} Finding */
/** @typedef {{map: string, finished: boolean, seeks_exit: boolean, frames: number, kills: Share, secrets: Share, command?: string, cheats?: string[]}} MapRow */
/** @typedef {{reached: number, all: number}} Share */

/** @type {{maps: MapRow[], findings: Finding[], functions: Share, lines: Share}} */
const SUMMARY = DATA.summary;
/** @type {{plan: Plan, regions: number[][], route: number[][]}[]} */
const DRAWINGS = DATA.drawings;
/** A longer step between two points of a route is a teleport. */
const LONGEST_STEP = 200;
const COLOURS = { reached: "#5eb1f5", route: themeColour("good"), warning: themeColour("accent"), error: themeColour("bad") };

let shown = 0;
/** @type {Finding | undefined} */
let chosen;

/** @param {Share} share */
const outOf = ({ reached, all }) => `${count(reached)} of ${count(all)}`;
/** @param {MapRow} row */
const findingsOf = (row) => SUMMARY.findings.filter((finding) => finding.maps.includes(row.map));
/** @param {Finding} finding */
const colourOf = (finding) => (finding.severity === "error" ? COLOURS.error : COLOURS.warning);
/** Those of the shown map that have a place on it. */
const marks = () => SUMMARY.findings.flatMap((finding) =>
  (finding.place && finding.map === SUMMARY.maps[shown].map ? [{ finding, place: finding.place }] : []));

/** @param {CanvasRenderingContext2D} pen @param {PlanView} view */
function drawPlay(pen, view) {
  const { regions, route } = DRAWINGS[shown];
  const side = DATA.region * view.scale;
  pen.fillStyle = `${COLOURS.reached}26`;
  for (const [x, y] of regions) pen.fillRect(...view.pixel([x * DATA.region, (y + 1) * DATA.region]), side, side);
  pen.beginPath();
  route.forEach(([x, y], index) => {
    const [lastX, lastY] = route[Math.max(0, index - 1)];
    if (Math.hypot(x - lastX, y - lastY) > LONGEST_STEP) pen.moveTo(...view.pixel([x, y]));
    else pen.lineTo(...view.pixel([x, y]));
  });
  Object.assign(pen, { strokeStyle: COLOURS.route, fillStyle: themeColour("text"), lineWidth: 1.2 });
  pen.stroke();
  if (route.length) {
    pen.fillText("start", ...view.pixel(route[0]));
    pen.fillText(SUMMARY.maps[shown].finished ? "exit" : "end", ...view.pixel(route[route.length - 1]));
  }
  for (const { finding, place } of marks()) {
    pen.beginPath();
    pen.arc(...view.pixel(place), finding === chosen ? 10 : 5, 0, 2 * Math.PI);
    Object.assign(pen, { fillStyle: colourOf(finding), strokeStyle: themeColour("well"), lineWidth: 2 });
    pen.fill();
    pen.stroke();
  }
}

/** @param {number[]} pixel */
function clickPlan([x, y]) {
  const hit = marks().find(({ place }) => Math.hypot(planView.pixel(place)[0] - x, planView.pixel(place)[1] - y) < 12);
  if (hit) showFinding(hit.finding);
}

/** @param {Finding | undefined} finding */
function showFinding(finding) {
  chosen = finding;
  byId("details").replaceChildren(el("div", {}, finding ? [
    el("pre", {}, finding.message),
    finding.command ? copyable(finding.command) : null,
    el("p", { className: "muted" }, "To accept it: ", el("code", {}, finding.accept)),
  ] : []));
  planView.draw();
}

/** @param {number} index */
function showMap(index) {
  shown = index;
  const row = SUMMARY.maps[index], findings = findingsOf(row);
  byId("legend").replaceChildren(el("h2", {}, row.map), ...legend(COLOURS));
  const cheats = row.cheats?.length ? `, with ${row.cheats.join(" and ")}` : "";
  byId("route").replaceChildren(el("div", {},
    el("p", { className: "muted" }, row.finished ? `The route to the exit${cheats}.` : "The route is that of the play that got furthest."),
    row.command ? copyable(row.command) : null));
  byId("findings").replaceChildren(findings.length ? table([
    { title: "kind", cell: (finding) => [swatch(colourOf(finding)), finding.kind] },
    { title: "what", cell: (finding) => finding.message.split("\n")[0] },
  ], findings, showFinding) : el("p", { className: "good" }, "None on this map."));
  planView.show(DRAWINGS[index].plan);
  showFinding(findings[0]);
}

const planView = new PlanView(canvasById("plan"), DRAWINGS[0].plan, drawPlay, clickPlan);
const errors = SUMMARY.findings.filter((finding) => finding.severity === "error").length;
byId("tiles").append(...tiles([
  [outOf({ reached: SUMMARY.maps.filter((row) => row.finished).length, all: SUMMARY.maps.length }), "maps finished"],
  [count(errors), "errors"],
  [count(SUMMARY.findings.length - errors), "warnings"],
  [outOf(SUMMARY.functions), "functions reached"],
  ...(SUMMARY.lines.all ? [[outOf(SUMMARY.lines), "lines reached"]] : []),
]));
byId("maps").append(table([
  { title: "map", cell: (row) => row.map },
  { title: "exit", cell: (row) => (row.seeks_exit ? el("span", { className: row.finished ? "good" : "bad" }, row.finished ? "reached" : "not found") : "not sought") },
  { title: "kills", cell: (row) => outOf(row.kills), number: true },
  { title: "secrets", cell: (row) => outOf(row.secrets), number: true },
  { title: "frames", cell: (row) => count(row.frames), number: true },
  { title: "findings", cell: (row) => findingsOf(row).length, number: true },
], SUMMARY.maps, (row) => {
  setHash(encodeURIComponent(row.map));
  showMap(SUMMARY.maps.indexOf(row));
}));
onHash((hash) => showMap(Math.max(0, SUMMARY.maps.findIndex((row) => encodeURIComponent(row.map) === hash))));
