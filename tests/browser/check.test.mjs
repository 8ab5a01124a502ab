import { assertText, makePage, pageTest, pressUntil, tabTo } from "./browser.mjs";

/** It has no exit, and faults as soon as a player jumps. */
const MOD = `void() worldspawn = {};
void() PutClientInServer = {
    self.health = 100;
    self.movetype = MOVETYPE_WALK;
    setsize(self, VEC_HULL_MIN, VEC_HULL_MAX);
    setorigin(self, '0 0 64');
};
void() PlayerPreThink = { if (self.button2) error("<b>no jumping</b>"); };`;
const checked = makePage("check mod.qc --frames 3000 --html check.html", { files: { "mod.qc": MOD }, status: 1 });

pageTest("check by mouse", checked, async (page) => {
  await assertText(page, "#tiles", /0 of 1\s+maps finished/);
  await page.locator("#findings tbody tr", { hasText: "no jumping" }).click();
  await assertText(page, "#details", /<b>no jumping<\/b>[^]*mod.qc:8[^]*pegasus\s+run[^]*fault \* PlayerPreThink/);
});

pageTest("check by keyboard", checked, async (page) => {
  await tabTo(page, "#findings tbody tr");
  await pressUntil(page, "ArrowDown", /no jumping/);
  await page.keyboard.press("Enter");
  await assertText(page, "#details", /mod.qc:8/);
});
