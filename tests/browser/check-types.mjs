// Type-checks each page under lab/src as the one script that it becomes, and then the tests and the extension.

import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";

const STRICT = ["--noEmit", "--allowJs", "--checkJs", "--strict", "--skipLibCheck", "--target", "es2023"];

/** @param {string} folder */
const scripts = (folder) => readdirSync(folder).filter((name) => /\.(m?js|ts)$/.test(name)).map((name) => join(folder, name));

const pages = readdirSync("lab/src", { recursive: true, encoding: "utf8" })
  .filter((path) => basename(path) === "page.html")
  .map((path) => [...scripts("lab/src/html"), ...scripts(join("lab/src", dirname(path)))]);
const tests = ["--module", "nodenext", "--types", "node", ...["tests/browser", "tests/editor", "editor/vscode"].flatMap(scripts)];

for (const files of [...pages, tests]) {
  if (spawnSync("tsc", [...STRICT, ...files], { stdio: "inherit" }).status !== 0) process.exitCode = 1;
}
