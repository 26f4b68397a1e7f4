// The kernel panel. The server draws and escapes the page; nothing in it can run or load anything.
import { randomBytes } from "node:crypto";
import * as vscode from "vscode";
import { type KernelPage, kernelPageRequest, kernelsRequest } from "./protocol";
import { type Server } from "./server";

export const REVEAL_COMMAND = "warpsight.reveal";

const VIEW_TYPE = "warpsight.kernel";
const OPTIONS = { enableScripts: false, enableForms: false, enableCommandUris: [REVEAL_COMMAND], localResourceRoots: [] };

export interface KernelChoice {
  document: string;
  name: string;
  line: number;
}

export class KernelPanel implements vscode.Disposable {
  private panel: vscode.WebviewPanel | undefined;
  private choice: KernelChoice | undefined;
  private asking = new vscode.CancellationTokenSource();
  // One for the panel's life, so that an unchanged page is the same text, and is not loaded again.
  private readonly nonce = randomBytes(16).toString("base64");
  private readonly subscription: vscode.Disposable;

  constructor(
    private readonly server: Server,
    private readonly memory: vscode.Memento,
  ) {
    this.choice = memory.get<KernelChoice>(VIEW_TYPE);
    this.subscription = vscode.Disposable.from(
      server.onDidChange(() => void this.update()),
      vscode.window.registerWebviewPanelSerializer(VIEW_TYPE, {
        deserializeWebviewPanel: (panel) => {
          this.adopt(panel);
          return this.update();
        },
      }),
    );
  }

  async show(choice: KernelChoice): Promise<void> {
    const uri = vscode.Uri.parse(choice.document);
    if (!visibleEditorOf(uri)) await this.showSource(uri, choice.line, 0);
    if (this.panel) {
      this.panel.reveal(undefined, true);
    } else {
      const beside = { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true };
      this.adopt(vscode.window.createWebviewPanel(VIEW_TYPE, "Kernel", beside, { ...OPTIONS, enableFindWidget: true }));
    }
    await this.follow(choice);
  }

  /** Changes the kernel of a panel that is open. */
  async follow(choice: KernelChoice): Promise<void> {
    if (!this.panel) return;
    this.choose(choice);
    await this.update();
  }

  /** Shows a place where its file is already visible, and never on top of the panel. */
  async showSource(uri: vscode.Uri, line: number, character: number): Promise<void> {
    const free = this.panel?.viewColumn === vscode.ViewColumn.One ? vscode.ViewColumn.Two : vscode.ViewColumn.One;
    await vscode.window.showTextDocument(uri, {
      viewColumn: visibleEditorOf(uri)?.viewColumn ?? free,
      preview: false,
      selection: new vscode.Range(line, character, line, character),
    });
  }

  // The panel itself is left for VS Code to restore.
  dispose(): void {
    this.subscription.dispose();
  }

  private adopt(panel: vscode.WebviewPanel): void {
    this.panel = panel;
    panel.webview.options = OPTIONS;
    panel.onDidDispose(() => (this.panel = undefined));
    panel.onDidChangeViewState(() => void this.update());
  }

  private choose(choice: KernelChoice): void {
    this.choice = choice;
    void this.memory.update(VIEW_TYPE, choice);
  }

  private async update(): Promise<void> {
    const { panel, choice } = this;
    if (!panel?.visible || !choice) return;
    this.asking.cancel();
    const { token } = (this.asking = new vscode.CancellationTokenSource());
    const params = {
      textDocument: { uri: choice.document },
      name: choice.name,
      line: choice.line,
      linkPrefix: `command:${REVEAL_COMMAND}?`,
    };
    // The server reports only on open documents, which need no editor.
    const uri = vscode.Uri.parse(choice.document);
    if (uri.scheme === "file") await vscode.workspace.openTextDocument(uri).then(undefined, () => undefined);
const client = this.server.running;
    const page = await client?.sendRequest(kernelPageRequest, params, token).catch(() => undefined);
    if (token.isCancellationRequested || this.panel !== panel) return;
    if (page) {
      panel.title = page.title;
      this.choose({ document: choice.document, name: page.name, line: page.line });
    }
    const absence = !client
      ? "Warpsight's server is not running."
      : page === null
        ? "This kernel is no longer in its file. Click a lens to show another."
        : "This kernel's file cannot be opened.";
    panel.webview.html = this.wrap(page ?? { css: "", html: `<p>${absence}</p>` });
  }

  private wrap({ html, css }: Pick<KernelPage, "html" | "css">): string {
    return `<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'nonce-${this.nonce}'; base-uri 'none'; form-action 'none'">
<style nonce="${this.nonce}">${css}</style>
</head>
<body>${html}</body>
</html>`;
  }
}

function visibleEditorOf(uri: vscode.Uri): vscode.TextEditor | undefined {
  return vscode.window.visibleTextEditors.find(({ document }) => document.uri.toString() === uri.toString());
}



/** Asks which kernel to show. The one that the cursor is in, or below, comes first. */
export async function pickKernel(server: Server): Promise<KernelChoice | undefined> {
  const kernels = await (await server.ready()).sendRequest(kernelsRequest);
  if (kernels.length === 0) throw new Error("no open file has a kernel");
  const editor = vscode.window.activeTextEditor;
  const items = kernels.map(({ shortName, summary, document, name, location }) => {
    const line = location.range.start.line;
    const above = editor?.document.uri.toString() === location.uri && line <= editor.selection.active.line;
    return { label: shortName, description: summary, choice: { document, name, line }, rank: above ? line : -1 };
  });
  const nearest = items.reduce((best, item) => (item.rank > best.rank ? item : best));
  const ordered = [nearest, ...items.filter((item) => item !== nearest)];
  return (items.length === 1 ? nearest : await vscode.window.showQuickPick(ordered, { title: "Warpsight: Kernel" }))?.choice;
}
