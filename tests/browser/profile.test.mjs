import assert from "node:assert/strict";
import { assertText, clickAt, goToHash, makePage, pageTest, pressUntil, tabTo, widen } from "./browser.mjs";

/** `grind` loops once for each frame so far. Eight peaks are more than the page marks, and frame 101 faults. */
const MOD = `float frames, sum;
void(float rounds) grind = {
    for (float i = 0; i < rounds; i++)
        sum = sum * 0.5 + i;    // <b>not markup</b>
};
void() worldspawn = { frames = -2; };
void() StartFrame = {
    frames++;
    grind(frames == floor(frames / 12) * 12 ? 50 * frames : frames);
    if (frames == 101) error("out of cheese");
};`;
const crashed = makePage("profile mod.qc --frames 200 --html crashed.html", { files: { "mod.qc": MOD }, status: 1 });
const demo = makePage("profile --bots 2 --frames 100 --html demo.html");
const unstarted = makePage("profile bad.qc --html bad.html", { files: { "bad.qc": `void() worldspawn = { error("no"); };` }, status: 1 });

/** The statements that the source shows for the loop's body. @param {import("./browser.mjs").Page} page */
const loopCost = async (page) => Number((await page.locator("#source tr", { hasText: "<b>not markup</b>" }).locator("td").nth(2).innerText()).replace(",", ""));

pageTest("profile by mouse", crashed, async (page) => {
  await assertText(page, "#fault", /ended in a fault[^]*frame 101[^]*out of cheese/);
  await page.selectOption("#measure", "statements");
  await page.locator("#spikes tbody tr").first().click();
  await assertText(page, "#scope", /frame 96\b/);
  await page.locator("#flame button", { hasText: "grind" }).click();
  await assertText(page, "#pointed", /grind called at mod.qc:9/);
  await assertText(page, "#source-title", /grind mod.qc, in frame 96/);
  const inFrame96 = await loopCost(page);

  await clickAt(page.locator("#timeline"), 11.5 / 100, 0.9);
  await assertText(page, "#scope", /frame 12\b/);
  assert.equal(await loopCost(page) * 8, inFrame96);
  await assertText(page, "#pointed", /^Click a bar/);
  await page.click("#next");
  assert.equal(await loopCost(page) / 13, inFrame96 / 96 / 50);
  assert.equal(await page.locator("#spikes .chosen", { hasText: /^96/ }).count(), 0);

  await page.locator("#flame button", { hasText: "grind" }).click();
  const zoomed = await page.locator("#flame .outer").count();
  await widen(page);
  assert.ok(zoomed > 1 && zoomed === await page.locator("#flame .outer").count(), "a resize keeps the zoom");
  await page.click("#all");
  await assertText(page, "#scope", /all frames/);
});

pageTest("profile by keyboard", crashed, async (page) => {
  await tabTo(page, "#frame");
  await page.keyboard.type("30\n");
  await assertText(page, "#scope", /frame 30\b/);
  await tabTo(page, "#measure");
  await pressUntil(page, "ArrowDown", /by statements/);
  await tabTo(page, "#flame button");
  await pressUntil(page, "ArrowDown", /StartFrame/);
  await page.keyboard.press("Enter");
  await assertText(page, "#source", /void\(\) StartFrame[^]*out of cheese/);

  await goToHash(page, "50");
  await tabTo(page, "#timeline");
  await page.keyboard.press("ArrowLeft");
  await assertText(page, "#scope", /frame 49\b/);
  await tabTo(page, "#costs tr");
  await pressUntil(page, "ArrowDown", /grind/);
  await page.keyboard.press("Enter");
  await assertText(page, "#source-title", /grind mod.qc, in frame 49/);
});

pageTest("an interrupted frame is blamed on no line", crashed, async (page) => {
  await page.evaluate("interrupted.add(30)");
  await goToHash(page, "30");
  await assertText(page, "#caveat", /the machine interrupted it/);
  assert.equal(await page.locator("#frame-lines tr").count(), 0);
});

pageTest("every frame of the demo adds up, and every table shows", demo, async (page) => {
  assert.equal(await page.locator("#fault").count(), 0);
  const [trees, lines, counted] = await page.evaluate(`[
    openable.map((frame) => detailOf(frame).tree[0].total_statements),
    openable.map((frame) => detailOf(frame).lines.reduce((sum, line) => sum + line.statements, 0)),
    profile.frame_statements.values]`);
  assert.deepEqual([trees, lines], [counted, counted]);
  for (const tab of await page.locator("#tabs button").all()) {
    await tab.click();
    assert.ok(await page.locator("#costs tbody tr").count() > 1);
  }
});

pageTest("a profile with no frames says why", unstarted, (page) => assertText(page, "#fault", /frame 0/));
