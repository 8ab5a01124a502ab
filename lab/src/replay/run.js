// The recording, and what it holds for a given frame.

/** @type {Run} */
const run = DATA;
const LAST = Math.max(0, run.microseconds.length - 1);
const COLOURS = { player: "#5eb1f5", monster: "#f2b04b", hunting: "#f0717a", dead: "#6b7280",
  item: "#6fd08c", missile: "#ffffff", brush: "#c49bf5", other: "#8a93a5" };
const LAYERS = ["brush", "other", "item", "monster", "missile", "player"];

/** What is shown. */
const replay = {
  frame: 0,
  /** The entity number of the client whose screen and messages are shown, or 0. */
  client: 0,
  /** The number of the entity whose fields are shown. */
  entity: 0,
  playing: false,
  /** Each is called whenever any of the above changes. @type {(() => void)[]} */
  panels: [],
  /** Each draws on the plan. @type {((pen: CanvasRenderingContext2D, view: PlanView) => void)[]} */
  overlays: [],
};

const tracks = run.tracks.sort((a, b) => LAYERS.indexOf(a.role) - LAYERS.indexOf(b.role));
/** @param {number} frame */
const seconds = (frame) => (frame / run.fps).toFixed(1);
/** @param {Track} track */
const isPresent = (track) => track.keys[0][0] <= replay.frame && replay.frame < (track.end ?? Infinity);
/** @param {number} entity */
const trackOf = (entity) => tracks.find((track) => track.entity === entity && isPresent(track));

/**
 * How many of the `items`, which are in order of `frameOf`, have come by this frame.
 * @template T @param {T[]} items @param {(item: T) => number} frameOf
 */
function countUntil(items, frameOf, frame = replay.frame) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (frameOf(items[middle]) <= frame) low = middle + 1; else high = middle;
  }
  return low;
}

/** The last of some changes that has come by now. @template {{frame: number}} T @param {T[]} changes @returns {T | undefined} */
const latest = (changes) => changes[countUntil(changes, (change) => change.frame) - 1];

/** @param {Track} track */
function stateOf(track) {
  const index = countUntil(track.keys, (key) => key[0]) - 1;
  const [, x, y, z, yaw, health, enemy] = track.keys[index];
  const mortal = track.role === "monster" || track.role === "player";
  /** @type {keyof typeof COLOURS} */
  const look = mortal && health <= 0 ? "dead" : track.role === "monster" && enemy ? "hunting" : track.role;
  return { index, place: [x, y, z], yaw, look };
}

/** By entity and field, its changes. An entity's rows are read from the log when it is first asked for.
 * @type {Map<number, Map<string, {frame: number, value: string}[]>>} */
const histories = new Map();

/** @param {number} entity */
function readHistory(entity) {
  /** @type {Map<string, {frame: number, value: string}[]>} */
  const history = new Map();
  for (const [, frame, field, value] of run.fields.log.matchAll(new RegExp(`\n(\\d+)\t${entity}\t([^\t]*)\t([^\n]*)`, "g"))) {
    // Removal clears every field.
    for (const name of field === "@free" ? history.keys() : [field]) {
      if (!history.has(name)) history.set(name, []);
      history.get(name)?.push({ frame: Number(frame), value });
    }
  }
  histories.set(entity, history);
  return history;
}

/** An entity's fields at the end of this frame, without those that are zero and were so before. @param {number} entity */
function fieldsOf(entity) {
  return [...histories.get(entity) ?? readHistory(entity)].flatMap(([name, changes]) => {
    const { value = "", frame = -1 } = latest(changes) ?? {}, changed = frame === replay.frame;
    return value && (changed || !/^0( 0 0)?$/.test(value)) ? [{ name, value, changed }] : [];
  });
}

/** @param {number} entity */
function nameOf(entity) {
  const name = entity ? trackOf(entity)?.name ?? fieldsOf(entity).find(({ name }) => name === "classname")?.value : "world";
  return `${name ?? "entity"} #${entity}`;
}

/** @param {Hit} hit */
function describeHit({ victim, attacker, inflictor, damage, armour, health, kill }) {
  const [who, whom] = [attacker, victim].map(({ name, entity }) => `${name} #${entity}`);
  const amount = `${Number(damage.toFixed(1))} damage${armour ? ` and ${Number(armour.toFixed(1))} to armour` : ""}`;
  return `${who} ${kill ? "kills" : "hits"} ${attacker.entity === victim.entity ? "itself" : whom}` +
    `${inflictor ? ` with ${inflictor}` : ""}: ${amount}${kill ? "" : `, ${Math.ceil(health)} health left`}`;
}

