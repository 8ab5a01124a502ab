// What mod.rs gives the page.

type Method = "emulated" | "hull" | "exact";
type Pair = "emulated_vs_hull" | "hull_vs_exact";
type Mistake = "false_clear" | "false_block";

type Rates = Record<Mistake, number> & Record<`${Mistake}_interval`, number[]> & { name?: string; samples: number };
type CauseCounts = Record<Mistake, number> & { cause: string; name: string; test: string };
type Accuracy = Rates & { unexplained: number; groups: Rates[]; causes: CauseCounts[] };

interface Box { method: Method; origin: number[]; mins: number[]; maxs: number[] }
interface Section { axes: number[][]; lines: number[][]; invisible: number[][] }
interface Answer { clear: boolean; solid?: boolean; fraction?: number }

interface Disagreement {
  between: Pair;
  cause: string;
  false_clear: boolean;
  replay: string;
  start: number[];
  end: number[];
  legs: { start: number[]; end: number[]; outcome: string }[];
  answers: Record<Method, Answer>;
  picture: {
    stopped: Box;
    passed: Box;
    starts_in_solid: boolean;
    obstacle: "wall" | "clip" | "hull";
    face: number[][] | null;
    focus: number[];
    views: Section[];
  };
}

interface Level { name: string; plan: Plan; cases: Disagreement[] }

interface Comparison extends Record<Pair, Accuracy> {
  function: string;
  samples: number;
  cost: Record<`${Method | "parry"}_ns` | "emulated_statements", number>;
  ends: Record<"blocked" | "end_right" | "fraction_right" | "end_in_solid" | "hull_end_in_solid" | "startsolid_wrong", number> | null;
  levels: Level[];
}
