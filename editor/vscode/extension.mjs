// Connects VS Code to `pegasus lsp` and `pegasus dap`, which do all the work.

import { DebugAdapterExecutable, debug, workspace } from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

/** @param {import("vscode").ExtensionContext} context */
export async function activate(context) {
  const settings = workspace.getConfiguration("pegasus");
  const command = settings.get("path", "pegasus");
  const watcher = workspace.createFileSystemWatcher("**/*.{qc,qh,h,src}");
  const client = new LanguageClient(
    "pegasus",
    { command, args: ["lsp", ...settings.get("flags", [])] },
    {
      documentSelector: ["file", "untitled"].map((scheme) => ({ language: "quakec", scheme })),
      synchronize: { fileEvents: watcher },
    },
  );
  context.subscriptions.push(
    watcher,
    client,
    debug.registerDebugAdapterDescriptorFactory("pegasus", {
      createDebugAdapterDescriptor: () => new DebugAdapterExecutable(command, ["dap"]),
    }),
    debug.registerDebugConfigurationProvider("pegasus", {
      // With no launch.json, the configuration is empty.
      resolveDebugConfiguration: (folder, configuration) => ({
        cwd: folder?.uri.fsPath,
        ...(configuration.type ? configuration : { type: "pegasus", request: "launch", name: "Run", program: "." }),
      }),
    }),
  );
  await client.start();
}
