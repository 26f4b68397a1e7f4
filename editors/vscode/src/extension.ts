import * as vscode from "vscode";
import { ComparisonView } from "./comparison";
import { registerMcpServers } from "./mcp";
import { reasonOf } from "./messages";
import { type KernelChoice, KernelPanel, pickKernel, REVEAL_COMMAND } from "./panel";
import { onDidChangeProgram } from "./program";
import { Project } from "./project";

import { Server } from "./server";
import { chooseGpu, TargetItem } from "./target";
import { KernelTree, OPEN_ROW_COMMAND, type Row } from "./tree";

let activeServer: Server | undefined;

/** Makes `run` show its failure, as "Warpsight could not WHAT: reason". */
function reporting<Arguments extends unknown[]>(
  what: string,
  run: (...parameters: Arguments) => Promise<void>,
): (...parameters: Arguments) => Promise<void> {
  return (...parameters) =>
    run(...parameters).catch((error: unknown) => {
      void vscode.window.showErrorMessage(`Warpsight could not ${what}: ${reasonOf(error)}`);
    });
}

export function activate(context: vscode.ExtensionContext): void {
  const server = (activeServer = new Server(context));
  const panel = new KernelPanel(server, context.workspaceState);
  const comparison = new ComparisonView(server);
  const project = new Project(server);

  // From a lens, from the tree, or from the command palette.
  async function choiceOf(from?: string | Row, name?: string, line?: string): Promise<KernelChoice | undefined> {
    if (typeof from === "string") return { document: from, name: name ?? "", line: Number(line ?? 0) };
    return from ? from.kernel : pickKernel(server);
  }

  const commands = {
    "warpsight.chooseGpu": reporting("set the target", () => chooseGpu(server)),
    "warpsight.compareCommitted": reporting("compare the kernel", () => comparison.compare("committed")),
    "warpsight.compareSaved": reporting("compare the kernel", () => comparison.compare("saved")),
    "warpsight.profiles": reporting("list or remove profiles", () => project.manageProfiles()),
    [OPEN_ROW_COMMAND]: async ({ place, kernel }: Row) => {
      if (place) await panel.showSource(vscode.Uri.parse(place.uri), place.range.start.line, place.range.start.character);
      if (kernel) await panel.follow(kernel);
    },
    "warpsight.import": reporting("import the profile", (clicked?: unknown, selected?: unknown) =>
      project.importProfiles(
        (Array.isArray(selected) ? selected : [clicked]).filter((item) => item instanceof vscode.Uri),
      ),
    ),
    "warpsight.listProject": reporting("check the project", async () => {
      await vscode.commands.executeCommand("warpsight.kernels.focus");
      await project.list();
    }),
    "warpsight.openPanel": reporting("show the kernel", async (...from: Parameters<typeof choiceOf>) => {
      const choice = await choiceOf(...from);
      if (choice) await panel.show(choice);
    }),
    [REVEAL_COMMAND]: (hexUri: string, line: number, character: number) =>
      panel.showSource(vscode.Uri.parse(Buffer.from(hexUri, "hex").toString()), line, character),
    "warpsight.restart": () => server.restart(),
    "warpsight.showLog": () => {
      server.log.show();
    },
  };

  const listAgain = reporting("check the project", () => project.listAgain());
  context.subscriptions.push(
    server,
    panel,
    comparison,
    new TargetItem(server),
    vscode.window.registerTreeDataProvider("warpsight.kernels", new KernelTree(server)),
    registerMcpServers(context),
    onDidChangeProgram(() => void server.restart()),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration("warpsight.arch")) void server.reconfigure();
    }),
    server.onDidReconfigure(() => void listAgain()),
    ...Object.entries(commands).map(([name, run]) => vscode.commands.registerCommand(name, run)),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await activeServer?.stop();
}
