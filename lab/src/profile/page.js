const ROWS_SHOWN = 300;
const FRAMES = Math.max(1, DATA.frames);
const figure = (number) => (number >= 100 || Number.isInteger(number) ? count(number) : number.toFixed(number >= 10 ? 1 : 2));
const micros = (number) => `${figure(number)} µs`;
const percent = (part) => `${(100 * part || 0).toFixed(1)}%`;
const place = (row) => el("span", { className: "muted" }, row.place ? ` ${row.place}` : "");
const numeric = (title, value) => ({ title, number: true, cell: (row) => figure(value(row)) });
const share = (title, part) => ({ title, number: true, cell: (row) =>
  [percent(part(row)), el("span", { className: "share" }, el("i", { style: `width: ${percent(Math.min(1, part(row)))}` }))] });

byId("tiles").append(...tiles([
  [micros(DATA.frame_us.mean), "mean frame here"],
  [micros(DATA.frame_us.p99), "99% of frames here"],
  [micros(DATA.quakespasm_us.mean), "about, in QuakeSpasm"],
  [percent(DATA.quakespasm_us.worst / DATA.budget_us), `of a ${DATA.fps} Hz frame, at worst`],
  [count(DATA.frame_statements.mean), "statements a frame"],
]));

byId("warnings").append(...DATA.warnings.map((warning) => el("p", {}, swatch(themeColour("accent")), warning)));
byId("warnings").hidden = !DATA.warnings.length;

const budget = [["the budget", DATA.budget_us]];
const SERIES = [
  { name: "µs in QuakeSpasm, about", values: DATA.quakespasm_us.values, limits: budget },
  { name: "µs here", values: DATA.frame_us.values, limits: budget },
  { name: "statements", values: DATA.frame_statements.values, limits: [] },
  ...DATA.gauges.map(({ name, values, limits }) =>
    ({ name, values, limits: limits ? [["id's limit", limits.id], ["QuakeSpasm's limit", limits.quakespasm]] : [] })),
];
const chosenSeries = () => SERIES[byId("series").selectedIndex];
const chosenSpike = () => DATA.spikes[byId("scope").selectedIndex - 1];

function drawTimeline() {
  const { values, limits } = chosenSeries(), canvas = byId("timeline"), pen = freshPen(canvas);
  const { clientWidth: width, clientHeight: height } = canvas, columns = columnPeaks(values, width);
  const peak = Math.max(1, ...columns), near = limits.filter(([, limit]) => limit < 2 * peak);
  const top = Math.max(peak, ...near.map(([, limit]) => limit)), step = width / columns.length;
  const y = (value) => height - (value / top) * (height - 26);
  const rule = (value, label, colour) => {
    pen.fillStyle = colour;
    pen.fillRect(0, Math.round(y(value)), width, 1);
    pen.fillText(label, 6, y(value) - 4);
  };
  columns.forEach((value, at) => {
    pen.fillStyle = value > limits[0]?.[1] ? themeColour("bad") : "#5eb1f5";
    pen.fillRect(at * step, y(value), Math.max(1, step - (step > 4)), height);
  });
  if (top === peak) rule(peak, figure(peak), "#9299a8");
  for (const [name, limit] of near) rule(limit, `${name}, ${count(limit)}`, themeColour("bad"));
  for (const spike of DATA.spikes) {
    const x = ((spike.frame - 0.5) / FRAMES) * width, tip = y(values[spike.frame - 1]) - 3;
    pen.fillStyle = spike === chosenSpike() ? "#fff" : themeColour("accent");
    outline(pen, [[x, tip], [x - 5, tip - 9], [x + 5, tip - 9]]);
    pen.fill();
  }
}

/** The highest frame within a few pixels of the pointer. */
function frameAt({ offsetX, target }) {
  const frame = (x) => Math.max(0, Math.min(FRAMES - 1, Math.floor((x / target.clientWidth) * FRAMES)));
  const { values } = chosenSeries();
  let best = frame(offsetX);
  for (let at = frame(offsetX - 2); at <= frame(offsetX + 2); at++) if (values[at] > values[best]) best = at;
  return best + 1;
}

const lineColumns = (frames, whole) => [
  { title: "Line", cell: (row) => [row.function, place(row)] },
  { title: "", cell: (row) => el("code", {}, row.text.slice(0, 80)) },
  share("share", (row) => row.us / whole),
  numeric("µs", (row) => row.us / frames),
  numeric("statements", (row) => row.statements / frames),
];

function showCalls() {
  const spike = chosenSpike(), rows = (spike ?? DATA).tree, frames = spike ? 1 : FRAMES;
  const weight = (row) => row[`total_${byId("measure").value}`];
  drawFlame(byId("flame"), rows, weight, (row) => byId("pointed").replaceChildren(
    el("b", {}, row.name), row.place ? ` called at ${row.place}` : "",
    ` · ${percent(weight(row) / weight(rows[0]))} · ${micros(row.total_us / frames)}, of which ${micros(row.self_us / frames)} its own` +
    ` · ${figure(row.total_statements / frames)} statements · ${figure(row.calls / frames)} calls${spike ? "" : " a frame"}`));
  byId("spike-lines").replaceChildren(spike?.lines.length ? table(lineColumns(1, spike.us), spike.lines.slice(0, 6)) : "");
  drawTimeline();
}

function chooseSpike(spike) {
  byId("scope").selectedIndex = DATA.spikes.indexOf(spike) + 1;
  showCalls();
}

const WHOLE = DATA.frame_us.mean * FRAMES;
const perFrame = (title, key) => numeric(title, (row) => row[key] / FRAMES);
const rowColumns = (title) => [
  { title, cell: (row) => [swatch(KIND_COLOURS[row.kind]), row.name, place(row)] },
  share("self", (row) => row.self_us / WHOLE),
  perFrame("self µs", "self_us"), perFrame("total µs", "total_us"),
  perFrame("self statements", "self_statements"), perFrame("total statements", "total_statements"), perFrame("calls", "calls"),
];
const TABS = { functions: rowColumns("Function"), lines: lineColumns(FRAMES, WHOLE), builtins: rowColumns("Builtin"),
  classes: rowColumns("Entity class"), phases: rowColumns("Engine phase") };
let tab = "functions";

function showCosts() {
  const wanted = byId("filter").value.toLowerCase();
  const rows = DATA[tab].filter((row) => [row.name, row.function, row.place, row.text].join(" ").toLowerCase().includes(wanted));
  const hint = tab === "lines" && !DATA.lines.length ? "Costs by line need the mod's source."
    : rows.length > ROWS_SHOWN ? `and ${count(rows.length - ROWS_SHOWN)} more` : "";
  byId("costs").replaceChildren(table(TABS[tab], rows.slice(0, ROWS_SHOWN)), el("p", { className: "muted" }, hint));
  byId("tabs").replaceChildren(...Object.keys(TABS).map((name) =>
    el("button", { className: name === tab ? "chosen" : "", onclick: () => { tab = name; showCosts(); } }, name)));
}

byId("spikes").append(table([
  numeric("frame", (spike) => spike.frame), numeric("µs here", (spike) => spike.us),
  numeric("in QuakeSpasm", (spike) => spike.quakespasm_us), numeric("statements", (spike) => spike.statements),
  { title: "dearest line", cell: ({ lines: [line] }) => (line ? [line.function, place(line)] : "") },
], DATA.spikes, (spike) => { chooseSpike(spike); byId("flame").scrollIntoView({ block: "center" }); }));

const limitColumn = (title, engine) => ({ title, number: true, cell: ({ limits, peak }) =>
  (limits ? el("span", { className: peak > limits[engine] ? "bad" : "good" }, count(limits[engine])) : "") });
byId("limits").append(table([
  { title: "In a frame", cell: (gauge) => gauge.name }, numeric("mean", (gauge) => gauge.mean), numeric("peak", (gauge) => gauge.peak),
  numeric("in frame", (gauge) => gauge.peak_frame), limitColumn("id's limit", "id"), limitColumn("QuakeSpasm's", "quakespasm"),
], DATA.gauges, (gauge) => { byId("series").value = gauge.name; drawTimeline(); byId("timeline").scrollIntoView({ block: "center" }); }));

byId("series").append(...SERIES.map(({ name }) => el("option", {}, name)));
byId("scope").append(el("option", {}, "all frames"), ...DATA.spikes.map(({ frame }) => el("option", {}, `frame ${frame}`)));
byId("legend").append(...Object.entries(KIND_COLOURS).flatMap(([kind, colour]) => [swatch(colour), kind]));
byId("series").onchange = drawTimeline;
byId("scope").onchange = byId("measure").onchange = showCalls;
byId("filter").oninput = showCosts;
byId("timeline").onpointermove = (event) => {
  const frame = frameAt(event);
  byId("reading").textContent = `frame ${count(frame)}: ${figure(chosenSeries().values[frame - 1] ?? 0)}`;
};
byId("timeline").onclick = (event) => {
  const distance = ({ frame }) => Math.abs(((frame - 0.5) / FRAMES) * event.target.clientWidth - event.offsetX);
  chooseSpike(DATA.spikes.filter((spike) => distance(spike) < 12).sort((a, b) => distance(a) - distance(b))[0]);
};
addEventListener("resize", showCalls);
// A link that ends in #300 opens at that frame, if it is one of the worst.
chooseSpike(DATA.spikes.find(({ frame }) => `#${frame}` === location.hash));
showCosts();
