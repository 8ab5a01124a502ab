// The chosen client's screen as the modules' client halves had it. A run without them gets none.

/** @type {ClientScreen} */
const BLANK_SCREEN = { frame: 0, absent: true, bar: [], panel: null, sparkles: [], credits: 0, inventory: {}, chat: [], doors: 0, players: [], feed: [] };

/** By client, its whole screen after each change. An event has only the parts that changed. @type {Map<number, ClientScreen[]>} */
const screens = new Map();
for (const { frame, kind, client, data } of run.events) {
  if (kind === "leave") screens.get(data.entity)?.push({ ...BLANK_SCREEN, frame });
  if (kind !== "module_view" || client === null) continue;
  const changes = screens.get(client) ?? [];
  changes.push({ ...changes.at(-1) ?? BLANK_SCREEN, ...data, frame, absent: false });
  screens.set(client, changes);
}
const serverDoors = run.events.filter((event) => event.kind === "module_doors");

const screenNow = () => latest(screens.get(replay.client) ?? []) ?? BLANK_SCREEN;
/** @param {string[]} texts */
const textLines = (texts) => texts.filter((text) => text.trim()).map((text) => el("div", {}, text));

/** @param {CanvasRenderingContext2D} pen @param {PlanView} view */
function drawSparkles(pen, view) {
  Object.assign(pen, { globalAlpha: 1, fillStyle: "#ffe58a" });
  for (const track of screenNow().sparkles.flatMap((corpse) => trackOf(corpse) ?? [])) {
    const [x, y] = view.pixel(stateOf(track).place), size = 10 + 2 * Math.sin((8 * replay.frame) / run.fps);
    outline(pen, Array.from({ length: 8 }, (_, corner) => {
      const [angle, reach] = [(corner * Math.PI) / 4, corner % 2 ? size / 4 : size];
      return [x + Math.cos(angle) * reach, y + Math.sin(angle) * reach];
    }));
    pen.fill();
  }
}

/** @param {number} state The client's. @param {number} truth The server's. */
function doorLamps(state, truth) {
  return Array.from({ length: 8 }, (_, bit) => {
    const look = (state >> bit) & 1 ? "closed" : "open", wrong = ((state ^ truth) >> bit) & 1;
    const title = `Door ${bit} is ${look} for this client${wrong ? ", but not on the server" : ""}`;
    return el("span", { className: `door ${look}${wrong ? " wrong" : ""}`, title }, bit);
  });
}

function showScreen() {
  const screen = screenNow(), doors = latest(serverDoors);
  const key = JSON.stringify([screen, doors]);
  if (contents.get("replicated") === key) return;
  byId("feed").replaceChildren(...textLines(screen.feed));
  byId("status-bar").replaceChildren(...textLines(screen.bar.toReversed()));
  byId("loot-panel").replaceChildren(...screen.panel
    ? [el("b", {}, `Corpse ${screen.panel.corpse}`), ...textLines(screen.panel.items)] : []);

  const stacks = Object.entries(screen.inventory).map(([item, size]) => (size > 1 ? `${item} ×${size}` : item));
  const rows = Object.entries({
    Doors: doors ? doorLamps(screen.doors, doors.data.state) : [],
    Players: screen.players.join(", "),
    Owns: screen.chat.length ? [`${count(screen.credits)} credits`, ...stacks].join(", ") : "",
    Chat: textLines(screen.chat.toReversed()),
  }).filter(([, content]) => content.length && !screen.absent);
  refill("replicated", key, () => rows.flatMap(([name, content]) => [el("dt", {}, name), el("dd", {}, content)]));
}

if (screens.size) {
  byId("plan").after(...["feed", "status-bar", "loot-panel"].map((id) => el("div", { id, className: "on-screen" })));
  byId("log").after(el("dl", { id: "replicated", className: "card" }));
  byId("legend").append(...legend({ lootable: "#ffe58a" }));
  replay.overlays.push(drawSparkles);
  replay.panels.push(showScreen);
}
