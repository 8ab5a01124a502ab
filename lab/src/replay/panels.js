// The messages, and the chosen entity's fields.

const CENTRE_SECONDS = 2, MESSAGES_SHOWN = 200;
/** The engine's fields that say most about an entity. The rest follow in order of name. */
const FIRST_FIELDS = ["classname", "netname", "health", "armorvalue", "enemy", "origin", "think"];

/** @typedef {{frame: number, kind: string, client: number | null, text: string, entity?: number}} Message */

/** Prints, hits and the fault, in order. Mods print a line in several pieces, with Quake's coloured letters. */
function gatherMessages() {
  /** @param {string} text */
  const plain = (text) => text.replace(/[\x80-\xff]/g, (letter) => String.fromCharCode(letter.charCodeAt(0) & 127)).replace(/(?!\n)\p{Cc}/gu, " ");
  /** @type {Message[]} */
  const lines = run.hits.map((hit) => ({ frame: hit.frame, kind: hit.kill ? "kill" : "hit", client: null, text: describeHit(hit), entity: hit.victim.entity }));
  /** @type {Map<string, Message | null>} */
  const unfinished = new Map();
  for (const { frame, kind, client, data } of run.events) {
    if (kind === "centerprint") lines.push({ frame, kind, client, text: plain(data.text) });
    if (kind !== "print" && kind !== "console") continue;
    for (const piece of plain(data.text).split(/(?<=\n)/)) {
      let line = unfinished.get(kind + client);
      if (line?.frame !== frame) lines.push(line = { frame, kind, client, text: "" });
      line.text += piece;
      unfinished.set(kind + client, piece.endsWith("\n") ? null : line);
    }
  }
  if (run.fault && !run.cut_short) lines.push({ frame: LAST, kind: "fault", client: null, text: run.fault.split("\n")[0] });
  return lines.sort((a, b) => a.frame - b.frame);
}
const messages = gatherMessages();

/** By element, a text that stands for what it shows. @type {Map<string, string>} */
const contents = new Map();

/**
 * Fills an element anew, unless `key` says that nothing has changed. If the keyboard's focus was
 * in it, it stays there.
 * @param {string} id @param {string} key @param {() => Node[]} build
 */
function refill(id, key, build) {
  if (contents.get(id) === key) return;
  contents.set(id, key);
  const box = byId(id), hadFocus = box.contains(document.activeElement);
  box.replaceChildren(...build());
  if (hadFocus) /** @type {HTMLElement} */ (box.querySelector("[tabindex]") ?? box).focus({ preventScroll: true });
}

/** The newest is on top, so that it is never out of sight. */
function showMessages() {
  const { frame, client } = replay, end = countUntil(messages, (line) => line.frame);
  /** @type {Message[]} */
  const lines = [];
  let centred;
  for (let at = end - 1; at >= 0 && lines.length < MESSAGES_SHOWN; at--) {
    const line = messages[at];
    if ((line.client ?? client) !== client) continue;
    if (line.kind === "centerprint") centred ??= line;
    // A trigger repeats its message for as long as a player stands in it.
    if (line.kind === "centerprint" && line.text === lines.at(-1)?.text) lines.pop();
    if (line.text.trim()) lines.push(line);
  }
  byId("centre").textContent = centred && frame - centred.frame < CENTRE_SECONDS * run.fps ? centred.text : "";
  refill("messages", `${end} ${client}`, () => keyboardList(lines.map((line) => {
    const onclick = () => { replay.entity = line.entity ?? replay.entity; seek(line.frame); };
    return el("div", { className: line.kind, role: "button", onclick }, el("span", {}, seconds(line.frame)), el("span", {}, line.text));
  })));
}

/** Lists all that is on the plan, so that the keyboard can choose it too. */
function showEntityList() {
  const present = tracks.filter(isPresent).reverse().map((track) => ({ entity: track.entity, label: `${track.name} #${track.entity}` }));
  if (!trackOf(replay.entity)) present.unshift({ entity: replay.entity, label: nameOf(replay.entity) });
  refill("entity", JSON.stringify(present), () => present.map(({ entity, label }) => el("option", { value: String(entity) }, label)));
  selectById("entity").value = String(replay.entity);
}

function showFields() {
  const { until, entity_fields: entityFields } = run.fields, wanted = inputById("field-filter").value.toLowerCase();
  const isRecorded = until === null || replay.frame <= until;
  /** @param {string} name */
  const rank = (name) => FIRST_FIELDS.includes(name) ? FIRST_FIELDS.indexOf(name) : FIRST_FIELDS.length;
  const fields = (isRecorded ? fieldsOf(replay.entity) : []).filter(({ name }) => name.toLowerCase().includes(wanted))
    .sort((a, b) => rank(a.name) - rank(b.name) || a.name.localeCompare(b.name));
  byId("no-fields").textContent = !isRecorded ? `The page had room for fields only up to frame ${count(until)}.`
    : fields.length || wanted ? "" : "No such entity in this frame.";
  refill("fields", JSON.stringify(fields), () => fields.flatMap(({ name, value, changed }) => {
    const shown = entityFields.includes(name) ? link(nameOf(Number(value)), () => chooseEntity(Number(value))) : value;
    return [el("dt", {}, name), el("dd", { className: changed ? "changed" : "" }, shown)];
  }));
}

