// What mod.rs gives the page.

type Role = "player" | "monster" | "item" | "brush" | "missile" | "other";

interface Track {
  entity: number;
  name: string;
  role: Role;
  outline: number[];
  end: number | null;
  /** Frame, x, y, z, yaw, health and enemy. */
  keys: number[][];
}

interface Party { entity: number; name: string }
interface Hit {
  frame: number;
  victim: Party;
  attacker: Party;
  inflictor: string | null;
  damage: number;
  armour: number;
  health: number;
  kill: boolean;
}

interface ClientScreen {
  frame: number;
  absent: boolean;
  bar: string[];
  panel: { corpse: number; items: string[] } | null;
  sparkles: number[];
  credits: number;
  inventory: Record<string, number>;
  chat: string[];
  doors: number;
  players: string[];
  feed: string[];
}

type GameEvent = { frame: number; client: number | null } & (
  | { kind: "print" | "centerprint" | "console"; data: { text: string } }
  | { kind: "leave"; data: { entity: number } }
  | { kind: "module_view"; data: Partial<ClientScreen> }
  | { kind: "module_doors"; data: { state: number } });

interface Run {
  fps: number;
  microseconds: number[];
  statements: number[];
  levels: { frame: number; name: string; plan: Plan | null }[];
  tracks: Track[];
  events: GameEvent[];
  hits: Hit[];
  fields: { log: string; entity_fields: string[]; until: number | null };
  fault: string | null;
  cut_short: boolean;
}
