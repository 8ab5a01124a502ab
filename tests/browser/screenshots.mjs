// Takes the manual's screenshots: `npm run screenshots`. They show times, so give PEGASUS a release
// build, on a quiet machine.

import { test } from "node:test";
import { browser, makePage } from "./browser.mjs";

const PAGES = {
  compare: makePage("compare --html compare.html"),
  profile: makePage("profile --bots 2 --html profile.html"),
  replay: makePage("run --bots 3 --set deathmatch=1 --frames 2000 --replay replay.html"),
};

for (const [name, address] of Object.entries(PAGES)) {
  test(name, async () => {
    const page = await browser.newPage({ viewport: { width: 1280, height: 950 } });
    await page.goto(address);
    for (let hits = 0; name === "replay" && hits < 12; hits++) await page.click("#next-mark");
    await page.screenshot({ path: `docs/images/${name}.png` });
  });
}
