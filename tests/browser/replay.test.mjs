import assert from "node:assert/strict";
import { HEIGHT, assertText, clickAt, goToHash, makePage, pageTest, pixelsOf, pressUntil, tabTo, widen } from "./browser.mjs";

/** The turret hits the player with a bolt at frame 20, the player kills it at 50, and frame 80 faults. */
const MOD = `float frames;
entity turret;
void() bolt_arrives = {
    entity player = self.owner.enemy;
    player.health -= 12; player.dmg_take += 12; player.dmg_inflictor = self;
    remove(self);
};
void() monster_turret = {
    turret = self;
    self.flags = FL_MONSTER; self.solid = SOLID_SLIDEBOX; self.takedamage = DAMAGE_AIM; self.health = 30;
};
void() worldspawn = {
    frames = -2;
    precache_model("progs/lamp.mdl");
    setmodel(spawn(), "progs/lamp.mdl");
};
void() PutClientInServer = { self.health = 100; setorigin(self, '-200 0 30'); };
void() PlayerPostThink = {
    if (frames == 10) turret.enemy = self;
    if (frames == 50) turret.health -= 45;
};
void() StartFrame = {
    frames++;
    if (frames > 50) bprint("line ", ftos(frames), "\\n");
    if (frames == 80) error("out of cheese");
    if (frames != 20) return;
    entity bolt = spawn();
    bolt.classname = "bolt"; bolt.owner = turret; bolt.think = bolt_arrives; bolt.nextthink = time;
};`;
const files = { "mod.qc": MOD, "input": "1 1 join <i>Ranger\n2 1 spawn monster_turret 200 0 30\n" };
const fight = makePage("run mod.qc --input input --frames 200 --replay fight.html", { files, status: 1 });
const demo = makePage("run --bots 2 --frames 300 --replay demo.html");
const unstarted = makePage("run bad.qc --replay bad.html", { files: { "bad.qc": `void() worldspawn = { error("no"); };` }, status: 1 });
const PLAYER_HIT = [255, 77, 94];

pageTest("replay by mouse", fight, async (page) => {
  await assertText(page, "#fault", /ended in a fault[^]*frame 80[^]*out of cheese/);
  await assertText(page, "#legend", /dead[^]*missile[^]*other/);
  assert.ok(await pixelsOf(page.locator("#timeline"), PLAYER_HIT) > 0, "the hit is marked");
  await clickAt(page.locator("#timeline"), 20.5 / 81, 0.4);
  await assertText(page, "#clock", /frame 20 of 80/);
  await assertText(page, "#mark", /monster_turret #\d+ hits <i>Ranger #1 with bolt: 12 damage, 88 health left/);
  await assertText(page, "#fields", /health\s+88/);

  const [x, y] = await page.evaluate("view.pixel([200, 0])");
  await page.click("#plan", { position: { x, y } });
  await assertText(page, "#fields", /monster_turret[^]*health\s+30[^]*enemy\s+<i>Ranger #1/);
  await page.click("#next-mark");
  await assertText(page, "#mark", /<i>Ranger #1 kills monster_turret #\d+: 45 damage/);
  await page.click("#fields button");
  await assertText(page, "#fields", /netname\s+<i>Ranger/);

  await page.getByText("Go to the fault").click();
  await assertText(page, "#messages", /^1\.1\s+.*out of cheese.*\s+1\.1\s+line 80/);
  await page.locator("#messages .hit").click();
  await assertText(page, "#clock", /frame 20 /);

  const [plan, slider] = await Promise.all(["#plan", "#slider"].map((id) => page.locator(id).boundingBox()));
  assert.ok(plan && slider && slider.y + slider.height - plan.y < HEIGHT, "the plan and its controls fit one screen");
  await page.click("[aria-label='Zoom in']");
  const scale = await page.evaluate("view.scale");
  await widen(page);
  assert.equal(await page.evaluate("view.scale"), scale, "a resize keeps the zoom");
});

pageTest("replay by keyboard", fight, async (page) => {
  await goToHash(page, "19");
  await assertText(page, "#fields", /health\s+100/);
  await page.keyboard.press("ArrowRight");
  await assertText(page, "#fields", /health\s+88/);

  await tabTo(page, "#follow");
  await page.keyboard.press("Space");
  assert.ok(await page.isChecked("#follow"));
  await tabTo(page, "#next-mark");
  await page.keyboard.press("Enter");
  await assertText(page, "#clock", /frame 50 /);
  await tabTo(page, "#entity");
  await page.keyboard.press("Home");
  await pressUntil(page, "ArrowDown", /monster_turret/);
  await assertText(page, "#fields", /health\s+-15/);
  assert.deepEqual(await page.evaluate("view.centre"), [200, 0]);
  await pressUntil(page, "ArrowDown", /progs\/lamp.mdl/);

  await tabTo(page, "#messages div");
  await pressUntil(page, "ArrowDown", /hits <i>Ranger/);
  await page.keyboard.press("Enter");
  await assertText(page, "#clock", /frame 20 /);
  await tabTo(page, "#slider");
  await page.keyboard.press("Space");
  await page.getByText("frame 80 of 80").waitFor();
});

pageTest("the demo plays to its end, with the modules on screen", demo, async (page) => {
  assert.equal(await page.locator("#fault").count(), 0);
  await page.selectOption("#speed", "16");
  await page.click("#play");
  await page.getByText("frame 300 of 300").waitFor();
  await assertText(page, "#replicated", /Doors[^]*Players\s+Bot/);
});

pageTest("a replay of a level that did not start says why", unstarted, (page) => assertText(page, "#fault", /frame 0/));
