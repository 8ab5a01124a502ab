import assert from "node:assert/strict";
import { assertText, goToHash, makePage, pageTest, pixelsOf, pressUntil, tabTo, widen } from "./browser.mjs";

const barn = makePage("compare --samples 3000 --html barn.html");
const full = makePage("compare --samples 500 --box player --function tracebox_full --html full.html");
/** As they come out on the background. */
const CLIP_BRUSH = [94, 62, 114], FACE = [240, 113, 122], PEGASUS = [242, 176, 75];

pageTest("compare by mouse", barn, async (page) => {
  await assertText(page, "#key", /false clear lets through[^]*pegasus QuakeC[^]*hull Quake's own/);
  await assertText(page, "#case", /clip brush[^]*shrink or remove the clip brush/);
  const painted = await Promise.all(["#above", "#beside"].map((id) => pixelsOf(page.locator(id), CLIP_BRUSH)));
  assert.ok(Math.max(...painted) > 500, "the clip brush is drawn");

  await page.getByText("Copy", { exact: true }).click();
  await page.getByText("Copied").waitFor();
  assert.match(await page.evaluate(() => navigator.clipboard.readText()), /^pegasus trace --from=\S+ --to=\S+ --box=\S+$/);

  const places = new Set(), stories = new Set(), causes = await page.locator("#tables tr[tabindex]").all();
  for (const row of causes) {
    await row.click();
    stories.add(await page.locator("#story").innerText());
    places.add(await page.locator("#next").evaluate((next) => {
      const [button, card] = [next, next.closest(".card") ?? next].map((element) => element.getBoundingClientRect());
      return `${button.x - card.x} ${button.y - card.y}`;
    }));
  }
  assert.ok(stories.size >= 6, [...stories].join("\n"));
  assert.equal(places.size, 1, "Next stays where it is");

  const filters = await page.locator("#filters button").all();
  for (const filter of filters) await filter.click();
  await assertText(page, "#cause", /Every cause is switched off/);
  await page.click("#next");
  await page.click("#filter-small_rise");
  await assertText(page, "#case", /small rise[^]*flies level/);

  await page.click("#filter-box_size");
  const [x, y] = await page.evaluate("plan.pixel(level.cases.find(({ cause }) => cause === 'box_size').picture.focus)");
  await page.click("#filter-small_rise");
  await page.click("#plan", { position: { x, y } });
  await assertText(page, "#story", /only three sizes of box/);
});

pageTest("compare by keyboard", barn, async (page) => {
  await tabTo(page, "[aria-label='Zoom in']");
  await page.keyboard.press("Enter");
  const view = () => page.evaluate("[plan.scale, ...plan.centre]"), zoomed = await view();
  await page.keyboard.press("d");
  const panned = await view();
  assert.ok(panned[1] > zoomed[1]);
  await widen(page);
  assert.deepEqual(await view(), panned, "a resize keeps the zoom");

  const first = page.url(), command = await page.locator("#replay pre").innerText();
  await tabTo(page, "#next");
  await page.keyboard.press("Space");
  assert.notEqual(await page.locator("#replay pre").innerText(), command);
  await goToHash(page, new URL(first).hash);
  assert.equal(await page.locator("#replay pre").innerText(), command);

  await tabTo(page, "#tables tr");
  await pressUntil(page, "ArrowDown", /yaw rounded/);
  await page.keyboard.press("Enter");
  await assertText(page, "#story", /strayed \d+\.\d units/);
  for (const colour of [FACE, PEGASUS]) assert.ok(await pixelsOf(page.locator("#above"), colour) > 10, "the pegasus and what is hit are drawn");
});

pageTest("compare says where a full tracebox stops", full, async (page) => {
  await assertText(page, "#headline", /(99|100)\.\d\d%\s+stop within 1 unit of the hull; 0 in solid/);
});
