const ROWS_SHOWN = 300, LINES_OF_A_FRAME = 5;
const FRAMES = Math.max(1, profile.frames);
const interrupted = new Set(profile.interrupted);
const listings = new Map(profile.listings.map((listing) => [listing.function, listing]));

/**
 * What is shown: one frame or, at 0, all of them; its calls and lines; and the function whose source is open.
 * @type {{frame: number, detail: Detail, source: string}}
 */
const shown = { frame: 0, detail: profile, source: "" };
const framesShown = () => (shown.frame ? 1 : FRAMES);
/** @returns {Measure} */
const chosenMeasure = () => (selectById("measure").value === "statements" ? "statements" : "us");
/** The times of an interrupted frame say nothing of the mod. @returns {Measure} */
const measure = () => (interrupted.has(shown.frame) ? "statements" : chosenMeasure());
/** The sums over all frames. */
const WHOLE = { us: profile.frame_us.mean * FRAMES, statements: profile.frame_statements.mean * FRAMES };
/** Whether interrupted frames hold so much of the time that the whole run's times mislead too. */
const IS_NOISY = profile.interrupted.reduce((sum, frame) => sum + profile.frame_us.values[frame - 1], 0) > 0.1 * WHOLE.us;

/** @param {number} number */
const figure = (number) => (number >= 100 || Number.isInteger(number) ? count(number) : number.toFixed(number >= 10 ? 1 : 2));
/** @param {number} number */
const micros = (number) => `${figure(number)} µs`;
/** @param {number} part */
const percent = (part) => `${(100 * part || 0).toFixed(1)}%`;
/** @param {{place?: string | null}} row */
const place = (row) => el("span", { className: "muted" }, row.place ? ` ${row.place}` : "");
/** @param {number} part */
const shareBar = (part) => [percent(part), el("span", { className: "share" }, el("i", { style: `width: ${percent(Math.min(1, part))}` }))];
/** @template T @param {string} title @param {(row: T) => number} value @returns {Column<T>} */
const numeric = (title, value) => ({ title, number: true, cell: (row) => figure(value(row)) });
/** @param {LineRow} line */
const lineNumber = (line) => Number(line.place?.split(":").at(-1));
/** @param {LineRow} line */
function lineText(line) {
  const listing = listings.get(line.function);
  return listing?.text[lineNumber(line) - listing.first_line]?.trim() ?? "";
}

/** @type {[string, number][]} */
const BUDGET = [["the budget", profile.budget_us]];
/** @type {{name: string, values: number[], limits: [string, number][]}[]} */
const SERIES = [
  { name: "µs in QuakeSpasm, about", values: profile.quakespasm_us.values, limits: BUDGET },
  { name: "µs here", values: profile.frame_us.values, limits: BUDGET },
  { name: "statements", values: profile.frame_statements.values, limits: [] },
];
for (const { name, values, limits } of profile.gauges) {
  SERIES.push({ name, values, limits: limits ? [["id's limit", limits.id], ["QuakeSpasm's limit", limits.quakespasm]] : [] });
}
const chosenSeries = () => SERIES[selectById("series").selectedIndex];

function drawTimeline() {
  const { values, limits } = chosenSeries(), canvas = canvasById("timeline"), pen = freshPen(canvas);
  const { clientWidth: width, clientHeight: height } = canvas, columns = columnPeaks(values, width);
  const peak = Math.max(1, ...columns), near = limits.filter(([, limit]) => limit < 2 * peak);
  const top = Math.max(peak, ...near.map(([, limit]) => limit)), step = width / columns.length;
  /** @param {number} frame */
  const x = (frame) => ((frame - 0.5) / FRAMES) * width;
  /** @param {number} value */
  const y = (value) => height - (value / top) * (height - 26);
  /** @param {number} value @param {string} label @param {string} colour */
  const rule = (value, label, colour) => {
    pen.fillStyle = colour;
    pen.fillRect(0, Math.round(y(value)), width, 1);
    pen.fillText(label, 6, y(value) - 4);
  };
  columns.forEach((value, at) => {
    pen.fillStyle = value > limits[0]?.[1] ? themeColour("bad") : "#5eb1f5";
    pen.fillRect(at * step, y(value), Math.max(1, step > 4 ? step - 1 : step), height);
  });
  if (top === peak) rule(peak, figure(peak), "#9299a8");
  for (const [name, limit] of near) rule(limit, `${name}, ${count(limit)}`, themeColour("bad"));
  for (const { frame } of profile.spikes) {
    const tip = y(values[frame - 1]) - 3;
    pen.fillStyle = themeColour(interrupted.has(frame) ? "muted" : "accent");
    outline(pen, [[x(frame), tip], [x(frame) - 5, tip - 9], [x(frame) + 5, tip - 9]]);
    pen.fill();
  }
  pen.fillStyle = "#fff";
  if (shown.frame) pen.fillRect(x(shown.frame) - 0.75, 0, 1.5, height);
  Object.assign(pen, { fillStyle: themeColour("bad"), textAlign: "right" });
  if (profile.fault) {
    pen.fillRect(width - 3, 0, 3, height);
    pen.fillText("fault", width - 8, 14);
  }
}

/** The highest frame within a few pixels of the pointer. @param {MouseEvent} event */
function frameAt({ offsetX }) {
  /** @param {number} x */
  const index = (x) => clamp(Math.floor((x / byId("timeline").clientWidth) * FRAMES), 0, FRAMES - 1);
  const { values } = chosenSeries();
  let best = index(offsetX);
  for (let at = index(offsetX - 2); at <= index(offsetX + 2); at++) if (values[at] > values[best]) best = at;
  return best + 1;
}

/** @param {number} frames @param {number} whole @param {Measure} by @returns {Column<LineRow>[]} */
const lineColumns = (frames, whole, by) => [
  { title: "Line", cell: (row) => [row.function, place(row)] },
  { title: "Source", cell: (row) => el("code", {}, lineText(row).slice(0, 80)) },
  { title: "share", number: true, cell: (row) => shareBar(row[by] / whole) },
  numeric("µs", (row) => row.us / frames),
  numeric("statements", (row) => row.statements / frames),
];

/** The open function's source, with what each line cost in the frames that are shown. */
function showSource() {
  const listing = listings.get(shown.source), by = measure(), frames = framesShown();
  byId("source-card").hidden = !listing;
  if (!listing) return;
  const costs = new Map(shown.detail.lines.filter((line) => line.function === shown.source).map((line) => [lineNumber(line), line]));
  const whole = [...costs.values()].reduce((sum, line) => sum + line[by], 0);
  /** @param {string} title @param {(line: LineRow) => Content} content @returns {Column<number>} */
  const costColumn = (title, content) => ({ title, number: true, cell: (number) => { const line = costs.get(number); return line && content(line); } });
  const scope = shown.frame ? `frame ${count(shown.frame)}${costs.size ? "" : ", where it did not run"}` : "a mean frame";
  byId("source-title").replaceChildren(shown.source, el("span", { className: "muted" }, ` ${listing.file}, in ${scope}`));
  byId("source").replaceChildren(table([
    costColumn("share", (line) => shareBar(line[by] / whole)),
    costColumn("µs", (line) => figure(line.us / frames)),
    costColumn("statements", (line) => figure(line.statements / frames)),
    { title: "line", number: true, cell: (number) => number },
    { title: "Source", cell: (number) => el("code", {}, listing.text[number - listing.first_line]) },
  ], listing.text.map((_, index) => listing.first_line + index)));
}

/** @param {string} name @param {number} [line] To scroll to. */
function openSource(name, line) {
  const listing = listings.get(name);
  if (!listing) return;
  shown.source = name;
  showSource();
  if (line === undefined) return;
  const row = byId("source").querySelectorAll("tbody tr")[line - listing.first_line];
  row?.classList.add("chosen");
  (row ?? byId("source-card")).scrollIntoView({ block: "center" });
}

/** @param {LineRow} line */
const openLine = (line) => openSource(line.function, lineNumber(line));

/** @param {TreeRow} row */
function describeCall(row) {
  const frames = framesShown(), [root] = shown.detail.tree, total = /** @type {const} */ (`total_${measure()}`);
  byId("pointed").replaceChildren(el("b", {}, row.name), row.place ? ` called at ${row.place}` : "",
    ` · ${percent(row[total] / root[total])} · ${micros(row.total_us / frames)}, of which ${micros(row.self_us / frames)} its own` +
    ` · ${figure(row.total_statements / frames)} statements · ${figure(row.calls / frames)} calls${shown.frame ? "" : " a frame"}`);
}

function showCalls() {
  const { frame, detail: { tree, lines } } = shown, by = measure();
  drawFlame(byId("flame"), tree, (row) => row[`total_${by}`], { point: describeCall, choose: (row) => openSource(row.name) });
  byId("pointed").textContent = "Click a bar to zoom in and see its source, and one above it to zoom out.";
  const dearest = frame && !interrupted.has(frame) ? lines.toSorted((a, b) => b[by] - a[by]).slice(0, LINES_OF_A_FRAME) : [];
  byId("frame-lines").replaceChildren(dearest.length ? table(lineColumns(1, tree[0][`total_${by}`], by), dearest, openLine) : "");
  showSource();
}

/** Opens a frame, or the nearest that the page holds; or all frames, for 0. @param {number} wanted */
function openFrame(wanted) {
  const frame = wanted > 0 ? openable.reduce((best, at) => (Math.abs(at - wanted) < Math.abs(best - wanted) ? at : best), openable[0] ?? 0) : 0;
  [shown.frame, shown.detail] = [frame, frame ? detailOf(frame) : profile];
  setHash(frame || "");
  inputById("frame").value = String(frame || "");
  const cost = frame && `${micros(profile.frame_us.values[frame - 1])}, ${count(profile.frame_statements.values[frame - 1])} statements`;
  byId("scope").replaceChildren(frame ? `Calls in frame ${count(frame)}` : "Calls in all frames", el("span", { className: "muted" }, cost ? ` ${cost}` : ""));
  const caveats = [
    interrupted.has(frame) && "This frame took far longer than its work explains, so most likely the machine interrupted it. Its calls are shown by statements.",
    !frame && IS_NOISY && "The machine interrupted this run, and that time is charged to whatever was running. Go by statements.",
    frame && frame !== wanted && wanted <= FRAMES && `The run is too long for the page to hold frame ${count(wanted)}. It holds the busiest of every ${profile.each_frame?.one_in ?? FRAMES}.`,
  ].filter(Boolean);
  Object.assign(byId("caveat"), { textContent: caveats.join(" "), hidden: !caveats.length });
  byId("spikes").querySelectorAll("tbody tr").forEach((row, index) => row.classList.toggle("chosen", profile.spikes[index].frame === frame));
  showCalls();
  drawTimeline();
}

/** @param {number} by */
const stepFrame = (by) => openFrame(openable[clamp(openable.indexOf(shown.frame) + by, 0, openable.length - 1)]);

const TABS = /** @type {const} */ (["functions", "lines", "builtins", "classes", "phases"]);
/** @type {(typeof TABS)[number]} */
let tab = "functions";

/** @param {string} title @param {Measure} by @returns {Column<Row>[]} */
const rowColumns = (title, by) => [
  { title, cell: (row) => [swatch(KIND_COLOURS[row.kind]), row.name, place(row)] },
  { title: "self", number: true, cell: (row) => shareBar(row[`self_${by}`] / WHOLE[by]) },
  numeric("self µs", (row) => row.self_us / FRAMES),
  numeric("total µs", (row) => row.total_us / FRAMES),
  numeric("self statements", (row) => row.self_statements / FRAMES),
  numeric("total statements", (row) => row.total_statements / FRAMES),
  numeric("calls", (row) => row.calls / FRAMES),
];

function showCosts() {
  const wanted = inputById("filter").value.toLowerCase();
  // A builtin runs no statements of its own.
  const by = tab === "builtins" ? "us" : chosenMeasure();
  /** @template T @param {Column<T>[]} columns @param {T[]} all @param {(row: T) => unknown[]} words @param {(row: T) => void} [choose] */
  const show = (columns, all, words, choose) => {
    const rows = all.filter((row) => words(row).join(" ").toLowerCase().includes(wanted));
    const hint = tab === "lines" && !all.length ? "Costs by line need the mod's source."
      : rows.length > ROWS_SHOWN ? `and ${count(rows.length - ROWS_SHOWN)} more` : "";
    byId("costs").replaceChildren(table(columns, rows.slice(0, ROWS_SHOWN), choose), el("p", { className: "muted" }, hint));
  };
  if (tab === "lines") {
    show(lineColumns(FRAMES, WHOLE[by], by), profile.lines.toSorted((a, b) => b[by] - a[by]), (row) => [row.function, row.place, lineText(row)], openLine);
  } else {
    const title = { functions: "Function", builtins: "Builtin", classes: "Entity class", phases: "Engine phase" }[tab];
    show(rowColumns(title, by), profile[tab].toSorted((a, b) => b[`self_${by}`] - a[`self_${by}`]), (row) => [row.name, row.place],
      tab === "functions" && listings.size ? (row) => openSource(row.name, 0) : undefined);
  }
  for (const button of byId("tabs").children) button.ariaPressed = String(button.textContent === tab);
}

/** @param {Spike} spike */
function blame({ frame, lines: [line] }) {
  if (interrupted.has(frame)) return el("span", { className: "muted" }, "none: interrupted by the machine");
  return line && [line.function, place(line)];
}

/** @param {string} title @param {"id" | "quakespasm"} engine @returns {Column<Gauge>} */
const limitColumn = (title, engine) => ({ title, number: true, cell: ({ limits, peak }) =>
  limits && el("span", { className: peak > limits[engine] ? "bad" : "good" }, count(limits[engine])) });

if (profile.fault) showFault(profile.fault, el("span", { className: "muted" }, `The figures are of the ${count(profile.frames)} frames before it.`));
byId("tiles").append(...tiles([
  [micros(profile.frame_us.mean), "mean frame here"],
  [micros(profile.frame_us.p99), "99% of frames here"],
  [micros(profile.quakespasm_us.mean), "about, in QuakeSpasm"],
  [percent(profile.quakespasm_us.worst / profile.budget_us), `of a ${profile.fps} Hz frame, at worst`],
  [count(profile.frame_statements.mean), "statements a frame"],
]));
byId("warnings").append(...profile.warnings.map((warning) => el("p", {}, swatch(themeColour("accent")), warning)));
byId("warnings").hidden = !profile.warnings.length;

byId("spikes").append(table([
  numeric("frame", (spike) => spike.frame), numeric("µs here", (spike) => spike.us),
  numeric("in QuakeSpasm", (spike) => spike.quakespasm_us), numeric("statements", (spike) => spike.statements),
  { title: "dearest line", cell: blame },
], profile.spikes, (spike) => { openFrame(spike.frame); byId("flame").scrollIntoView({ block: "center" }); }));
byId("limits").append(table([
  { title: "In a frame", cell: (gauge) => gauge.name }, numeric("mean", (gauge) => gauge.mean), numeric("peak", (gauge) => gauge.peak),
  numeric("in frame", (gauge) => gauge.peak_frame), limitColumn("id's limit", "id"), limitColumn("QuakeSpasm's", "quakespasm"),
], profile.gauges, (gauge) => { selectById("series").value = gauge.name; drawTimeline(); byId("timeline").scrollIntoView({ block: "center" }); }));

if (IS_NOISY) selectById("measure").value = "statements";
shown.source = profile.functions.toSorted((a, b) => b[`self_${chosenMeasure()}`] - a[`self_${chosenMeasure()}`])[0]?.name ?? "";
byId("series").append(...SERIES.map(({ name }) => el("option", {}, name)));
byId("legend").append(...legend(KIND_COLOURS));
byId("tabs").append(...TABS.map((name) => el("button", { onclick: () => { tab = name; showCosts(); } }, name)));
byId("series").onchange = drawTimeline;
byId("measure").onchange = () => { showCalls(); showCosts(); };
byId("filter").oninput = showCosts;
byId("all").onclick = () => openFrame(0);
byId("previous").onclick = () => stepFrame(-1);
byId("next").onclick = () => stepFrame(1);
byId("frame").onchange = () => openFrame(Math.round(inputById("frame").valueAsNumber));
byId("timeline").onclick = (event) => openFrame(frameAt(event));
byId("timeline").onpointermove = (event) => {
  const frame = frameAt(event);
  byId("reading").textContent = `frame ${count(frame)}: ${figure(chosenSeries().values[frame - 1] ?? 0)}`;
};
byId("timeline").onkeydown = ({ key }) => { if (key === "ArrowLeft" || key === "ArrowRight") stepFrame(key === "ArrowLeft" ? -1 : 1); };
addEventListener("resize", drawTimeline);
// A link that ends in #300 opens at that frame.
onHash((hash) => openFrame(Math.round(Number(hash))));
showCosts();
