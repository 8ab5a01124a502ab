// A client that is not ours: VS Code's own test client drives the debug adapter.

import { DebugClient } from "@vscode/debugadapter-testsupport";
import assert from "node:assert/strict";
import { test } from "node:test";
import { fileURLToPath } from "node:url";

const pegasus = process.env.PEGASUS ?? fileURLToPath(new URL("../../target/debug/pegasus", import.meta.url));
const path = fileURLToPath(new URL("game.qc", import.meta.url));
const thread = { threadId: 1 };

/** @param {import("node:test").TestContext} context */
async function start(context) {
  const client = new DebugClient(pegasus, "dap", "pegasus");
  client.defaultTimeout = 120_000;
  await client.start();
  context.after(() => client.stop());
  return client;
}

/**
 * Sends a request that moves the run, and checks why and where it stops.
 * @param {DebugClient} client
 * @param {() => Promise<unknown>} move
 * @param {string} reason
 * @param {number} line
 */
async function expectStop(client, move, reason, line) {
  await Promise.all([client.assertStoppedLocation(reason, { path, line }), move()]);
}

test("it stops at a breakpoint, and steps in both directions", async (context) => {
  const client = await start(context);
  await client.hitBreakpoint({ program: path }, { path, line: 34 });
  await expectStop(client, () => client.stepInRequest(thread), "step", 12);
  await expectStop(client, () => client.nextRequest(thread), "step", 13);
  const { scopes } = (await client.scopesRequest({ frameId: 1 })).body;
  const { variables } = (await client.variablesRequest(scopes[0])).body;
  assert.deepEqual(variables.map(({ value }) => value), ["1", "'0 0 8'", "9"]);
  await expectStop(client, () => client.stepBackRequest(thread), "step", 12);
});

test("it runs back from a fault to the last write of a field", async (context) => {
  const client = await start(context);
  const launch = () => Promise.all([client.configurationSequence(), client.launch({ args: ["run", path] })]);
  await expectStop(client, launch, "exception", 40);
  const { dataId } = (await client.dataBreakpointInfoRequest({ name: "dog.bark" })).body;
  assert.ok(dataId);
  await client.setDataBreakpointsRequest({ breakpoints: [{ dataId }] });
  await expectStop(client, () => client.reverseContinueRequest(thread), "data breakpoint", 32);
  assert.equal((await client.evaluateRequest({ expression: "ticks" })).body.result, "40");
});

test("it stops on entry, and runs to the end", async (context) => {
  const client = await start(context);
  const configuration = { program: path, args: ["--frames", "5"], stopOnEntry: true };
  const launch = () => Promise.all([client.configurationSequence(), client.launch(configuration)]);
  await expectStop(client, launch, "entry", 18);
  const ends = [client.assertOutput("stdout", "spawned\n"), client.waitForEvent("terminated")];
  await Promise.all([...ends, client.continueRequest(thread)]);
});
