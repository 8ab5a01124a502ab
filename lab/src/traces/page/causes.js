// Each cause in a mapper's words: what happens, and who can mend it.

/** @param {Box} box */
const sizeOf = ({ mins, maxs }) => maxs.map((part, axis) => Number((part - mins[axis]).toFixed(1))).join("×");

/** How far apart the two boxes are: in place, or else in size. @param {Disagreement} item */
function gapOf({ picture: { stopped, passed } }) {
  /** @param {number[]} a @param {number[]} b */
  const distance = (a, b) => Math.hypot(...a.map((part, axis) => part - b[axis]));
  return Math.max(distance(stopped.origin, passed.origin), distance(stopped.maxs, passed.maxs));
}

/** @param {Disagreement} item @returns {string[]} What happens, and the cure. */
function explain(item) {
  const { stopped, passed } = item.picture, gap = gapOf(item).toFixed(1);
  const [hull, truth] = (stopped.method === "hull" ? [stopped, passed] : [passed, stopped]).map(sizeOf);
  const useFull = "The map is fine. In the mod, call tracebox_portable.";
  /** @type {Record<string, string[] | undefined>} */
  const stories = {
    start_in_solid: ["The box starts in a wall. Quake lets a flyer leave the solid that it starts in, so the pegasus never notices.",
      "Move the entity clear of the wall. tracebox_portable reports such a start."],
    small_rise: [`The move rises or falls by less than the 8 units that a flyer climbs, so the pegasus flies level, ${gap} units off the true height.`, useFull],
    sunken_box: [`To cover a small fall, the pegasus's box is lowered ${gap} units. That starts it in the floor, and from there nothing stops it.`, useFull],
    rounded_yaw: [`Quake rounds the pegasus's heading to a whole degree. By here it has strayed ${gap} units from the true path.`, useFull],
    level_fallback: ["The pegasus's climb is blocked, so Quake moves it level instead, and the QuakeC takes that for success.",
      "In the mod, check that each step changed the height."],
    inside_caller: ["The pegasus starts inside the monster that asks, and a trace from inside an entity sees no walls.",
      "In the mod, make the caller the pegasus's .owner."],
    box_size: [`The box is ${truth}, but a map knows only three sizes of box, and moves this one as ${hull}.`,
      "Leave room for the hull's box here, or give the entity a hull's size."],
    clip_brush: ["A clip brush is in the way. It is invisible and shots pass through it, but it stops players and monsters.",
      "If nothing should be stopped here, shrink or remove the clip brush."],
    filled_pocket: ["The box has room here, but no player could get here from an entity, so qbsp filled the pocket for boxes of this size.",
      "Put a point entity in the pocket, or widen the way in."],
    unfilled_void: ["This is outside the map. qbsp filled it for shots, but left it open for boxes of this size.",
      "It matters only if something can get here. Look for a leak in qbsp's log."],
    hull_corner: ["For boxes, qbsp carries a slanted face on past its edge, which leaves an invisible spike.",
      "Square the edge off, cover it with a clip brush, or use a newer qbsp."],
    hull_only_solid: ["Something invisible stops boxes here. Most likely it is a clip brush.",
      "Look for a clip brush here. With the .map beside the .bsp, pegasus can confirm it."],
    epsilon: ["The box only just touches the wall. Quake rounds a contact by 1/32 unit, and that decides it.",
      "Make a gap 1 unit wider than the box that must pass."],
    one_way_hull: ["The box skims a surface so closely that Quake's own trace gives one answer forwards and the other backwards.",
      "Rounding in the engine: there is nothing to mend."],
  };
  return stories[item.cause] ?? ["None of the known causes accounts for this.", "The command below shows every step."];
}

