// Compares the kernel under the cursor with an earlier version, and shows the answer beside it.
import * as vscode from "vscode";
import { isCancellation } from "./messages";
import { type Comparison } from "./protocol";
import { type Server } from "./server";

const PAGE = vscode.Uri.parse("warpsight-comparison:/Comparison.md");

export class ComparisonView implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly registration = vscode.workspace.registerTextDocumentContentProvider(PAGE.scheme, this);
  private markdown = "";

  constructor(private readonly server: Server) {}

  provideTextDocumentContent(): string {
    return this.markdown;
  }

  async compare(version: "saved" | "committed"): Promise<void> {
    const editor = vscode.window.activeTextEditor;
    if (!editor) throw new Error("put the cursor in a kernel first");
    const place = [editor.document.uri.toString(), editor.selection.active.line.toFixed(0)];
    try {
      this.markdown = (await this.server.execute<Comparison>("warpsight.compareKernel", ...place, version)).markdown;
    } catch (error) {
      if (isCancellation(error)) return;
      throw error;
    }
    this.changed.fire(PAGE);
    await vscode.commands.executeCommand("markdown.showPreviewToSide", PAGE);
  }

  dispose(): void {
    this.registration.dispose();
    this.changed.dispose();
  }
}
