// The target GPU in the status bar.
import * as vscode from "vscode";
import { gpusRequest, targetRequest } from "./protocol";
import { documentSelector, type Server } from "./server";

export class TargetItem implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("target", vscode.StatusBarAlignment.Right, 100);
  private readonly subscription: vscode.Disposable;
  private asking = new vscode.CancellationTokenSource();

  constructor(private readonly server: Server) {
    this.item.name = "Warpsight Target GPU";
    const update = (): void => void this.update();
    this.subscription = vscode.Disposable.from(
      this.item,
      server.onDidChange(update),
      vscode.window.onDidChangeActiveTextEditor(update),
    );
  }

  dispose(): void {
    this.subscription.dispose();
  }

  private async update(): Promise<void> {
    this.asking.cancel();
    const { token } = (this.asking = new vscode.CancellationTokenSource());
    const { item, server } = this;
    item.backgroundColor = server.failed ? new vscode.ThemeColor("statusBarItem.errorBackground") : undefined;
    if (server.failed) {
      item.text = "$(error) Warpsight";
      item.tooltip = "Warpsight's server is not running. Click to start it.";
      item.command = "warpsight.restart";
      item.show();
      return;
    }

    // While the panel has the focus, the file beside it counts.
    const document = (vscode.window.activeTextEditor ?? vscode.window.visibleTextEditors[0])?.document;
    const client = server.running;
    const target =
      client && document && vscode.languages.match(documentSelector, document) > 0
        ? await client
            .sendRequest(targetRequest, { textDocument: { uri: document.uri.toString() } }, token)
            .catch(() => null)
        : null;
    if (token.isCancellationRequested) return;
    if (!target) {
      item.hide();
      return;
    }
    item.text = `$(chip) ${target.gpu} (${target.arch})`;
    item.tooltip = `Warpsight's target, ${target.source ? `from ${target.source}` : "by default"}. Click to change it.`;
    item.command = "warpsight.chooseGpu";
    item.show();
  }
}

export async function chooseGpu(server: Server): Promise<void> {
  const gpus = await (await server.ready()).sendRequest(gpusRequest);
  const settings = vscode.workspace.getConfiguration("warpsight");
  const setting = settings.get("arch", "");
  const choices = [
    { label: "Automatic", description: "from .warpsight.toml, a profile or the compilation database", arch: "" },
    ...gpus.map(({ gpu, arch }) => ({ label: gpu, description: arch, arch: gpu })),
  ];
  const current = choices.find(({ arch }) => arch === setting) ?? { label: setting, description: "", arch: setting };
  const picked = await vscode.window.showQuickPick(
    [{ ...current, label: `$(check) ${current.label}` }, ...choices.filter((choice) => choice !== current)],
    { title: "Warpsight: Target GPU", matchOnDescription: true },
  );
  if (!picked) return;
  const inWorkspace = vscode.workspace.workspaceFolders !== undefined;
  // Removing the setting is tidier, unless that would uncover the user's own.
  const removable = picked.arch === "" && !(inWorkspace && settings.inspect("arch")?.globalValue);
  await settings.update("arch", removable ? undefined : picked.arch, !inWorkspace);
}
