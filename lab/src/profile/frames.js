// Unpacks the call tree and the lines of one frame, as frames.rs packed them.

/** @type {Profile} */
const profile = DATA;

const packedFrames = new Map(profile.each_frame?.kept.map((packed) => [packed.frame, packed]));
/** The frames that can be opened, in order. */
const openable = [...new Set([...packedFrames.keys(), ...profile.spikes.map(({ frame }) => frame)])].sort((a, b) => a - b);

/** The numbers in `text`, in records of `width`. @param {string} text @param {number} width */
function unpack(text, width) {
  const numbers = (text.match(/[=-Z]*[\]-z]/g) ?? []).map((digits) =>
    [...digits].reduceRight((sum, digit) => sum * 30 + digit.charCodeAt(0) - (digit < "]" ? "=" : "]").charCodeAt(0), 0));
  return Array.from({ length: numbers.length / width }, (_, index) => numbers.slice(index * width, (index + 1) * width));
}

/** @param {number} frame One of `openable`. @returns {Detail} */
function detailOf(frame) {
  const packed = packedFrames.get(frame), all = profile.each_frame;
  if (!packed || !all) return profile.spikes.find((spike) => spike.frame === frame) ?? profile;
  /** The row last seen at each depth: a new row's callers. @type {TreeRow[]} */
  const path = [];
  const tree = unpack(packed.tree, 5).map(([label, depth, calls, time, statements]) => {
    const [name, kind, place] = all.labels[label], us = time * all.time_unit;
    path.splice(depth, Infinity, { name, kind, place, depth, calls, self_us: us, self_statements: statements, total_us: 0, total_statements: 0 });
    for (const row of path) {
      row.total_us += us;
      row.total_statements += statements;
    }
    return path[depth];
  });
  const lines = unpack(packed.lines, 3).map(([line, time, statements]) =>
    ({ function: all.lines[line][0], place: all.lines[line][1], us: time * all.time_unit, statements }));
  return { tree, lines };
}

