// What report.rs gives the page.

type Kind = "phase" | "class" | "function" | "builtin";
type Measure = "us" | "statements";

type Row = Record<`${"self" | "total"}_${Measure}`, number> & { name: string; kind: Kind; place?: string | null; calls: number };
type TreeRow = Row & { depth: number };
interface LineRow extends Record<Measure, number> { function: string; place: string | null }

/** The calls and the lines of one frame, or of all. */
interface Detail { tree: TreeRow[]; lines: LineRow[] }
interface Spike extends Detail { frame: number; us: number; quakespasm_us: number; statements: number }
interface Spread { mean: number; p99: number; worst: number; values: number[] }
interface Gauge {
  name: string;
  limits: Record<"id" | "quakespasm", number> | null;
  mean: number;
  peak: number;
  peak_frame: number;
  values: number[];
}

interface Profile extends Detail, Record<"functions" | "builtins" | "classes" | "phases", Row[]> {
  fault?: string;
  fps: number;
  frames: number;
  budget_us: number;
  frame_us: Spread;
  quakespasm_us: Spread;
  frame_statements: Spread;
  spikes: Spike[];
  interrupted: number[];
  gauges: Gauge[];
  warnings: string[];
  listings: { function: string; file: string; first_line: number; text: string[] }[];
  each_frame: {
    one_in: number;
    time_unit: number;
    kept: { frame: number; tree: string; lines: string }[];
    labels: [string, Kind, string | null][];
    lines: [string, string | null][];
  } | null;
}
