// The chosen client's screen as the modules' client halves had it. A run without them gets none.

const BLANK_SCREEN = { bar: [], panel: null, sparkles: [], credits: 0, inventory: {}, chat: [], doors: 0, players: [], feed: [] };

/** By client, its whole screen after each change. An event has only the parts that changed. */
const screens = new Map();
for (const { frame, kind, client, data } of DATA.events) {
  if (kind === "leave") screens.get(data.entity)?.push({ ...BLANK_SCREEN, frame, absent: true });
  if (kind !== "module_view") continue;
  if (!screens.has(client)) screens.set(client, []);
  screens.get(client).push({ ...screens.get(client).at(-1), ...data, frame, absent: false });
}
const serverDoors = DATA.events.filter((event) => event.kind === "module_doors");

const latest = (changes = []) => changes[countUntil(changes, (change) => change.frame) - 1];
const screenNow = () => latest(screens.get(replay.client)) ?? { ...BLANK_SCREEN, absent: true };
const corpseTrack = (entity) => tracks.find((track) => track.entity === entity && isPresent(track));
const textLines = (texts) => texts.filter((text) => text.trim()).map((text) => el("div", {}, text));

function drawSparkles(pen, view) {
  Object.assign(pen, { globalAlpha: 1, fillStyle: "#ffe58a" });
  for (const track of screenNow().sparkles.map(corpseTrack).filter(Boolean)) {
    const [x, y] = view.pixel(stateOf(track).place), size = 10 + 2 * Math.sin((8 * replay.frame) / DATA.fps);
    outline(pen, Array.from({ length: 8 }, (_, corner) => {
      const [angle, reach] = [(corner * Math.PI) / 4, corner % 2 ? size / 4 : size];
      return [x + Math.cos(angle) * reach, y + Math.sin(angle) * reach];
    }));
    pen.fill();
  }
}

function doorLamps(state, truth) {
  return Array.from({ length: 8 }, (_, bit) => {
    const look = (state >> bit) & 1 ? "closed" : "open", wrong = ((state ^ truth) >> bit) & 1;
    const title = `Door ${bit} is ${look} for this client${wrong ? ", but not on the server" : ""}`;
    return el("span", { className: `door ${look}${wrong ? " wrong" : ""}`, title }, bit);
  });
}

let shownScreen, shownDoors;
function showScreen() {
  const screen = screenNow(), doors = latest(serverDoors);
  if (screen === shownScreen && doors === shownDoors) return;
  [shownScreen, shownDoors] = [screen, doors];
  byId("feed").replaceChildren(...textLines(screen.feed));
  byId("status-bar").replaceChildren(...textLines(screen.bar.toReversed()));
  byId("loot-panel").replaceChildren(...screen.panel
    ? [el("b", {}, `Corpse ${screen.panel.corpse}`), ...textLines(screen.panel.items)] : []);

  const stacks = Object.entries(screen.inventory).map(([item, size]) => (size > 1 ? `${item} ×${size}` : item));
  const rows = [
    doors && ["Doors", doorLamps(screen.doors, doors.data.state)],
    screen.players.length && ["Players", screen.players.join(", ")],
    screen.chat.length && ["Owns", [`${count(screen.credits)} credits`, ...stacks].join(", ")],
    screen.chat.length && ["Chat", textLines(screen.chat.toReversed())],
  ].filter((row) => row && !screen.absent);
  byId("replicated").replaceChildren(...rows.flatMap(([name, content]) => [el("dt", {}, name), el("dd", {}, content)]));
}

if (screens.size) {
  byId("plan").after(...["feed", "status-bar", "loot-panel"].map((id) => el("div", { id, className: "on-screen" })));
  byId("details").after(el("dl", { id: "replicated" }));
  byId("legend").append(swatch("#ffe58a"), "lootable");
  replay.overlays.push(drawSparkles);
  replay.panels.push(showScreen);
}
