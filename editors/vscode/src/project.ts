// The commands that concern a whole project: its profiles, and listing all its kernels.
import * as vscode from "vscode";
import { isCancellation } from "./messages";
import { type StoredRun } from "./protocol";
import { type Server } from "./server";

export class Project {
  private listed = false;

  constructor(private readonly server: Server) {}

  async importProfiles(chosen: readonly vscode.Uri[]): Promise<void> {
    const profiles =
      chosen.length > 0
        ? chosen
        : await vscode.window.showOpenDialog({
            title: "Import Profile",
            openLabel: "Import",
            canSelectMany: true,
            defaultUri: vscode.workspace.workspaceFolders?.[0]?.uri,
          });
    if (!profiles) return;
    // A profile from outside the workspace is for the project of the file in view.
    const inView = vscode.window.activeTextEditor?.document.uri;
    for (const profile of profiles) {
      const member = vscode.workspace.getWorkspaceFolder(profile) || inView?.scheme !== "file" ? [] : [inView];
      await this.server.execute("warpsight.importProfile", ...[profile, ...member].map(String));
    }
    await this.listAgain();
  }

  async manageProfiles(): Promise<void> {
    const runs = await this.server.execute<StoredRun[]>("warpsight.listProfiles");
    if (runs.length === 0) {
      void vscode.window.showInformationMessage("No profile has been imported into this project.");
      return;
    }
    const unwanted = await vscode.window.showQuickPick(
      runs.map((run) => ({
        label: vscode.workspace.asRelativePath(run.file),
        description: `${run.kernels.toFixed(0)} kernels, ${run.format}, ${run.recorded}`,
        run,
      })),
      { title: "Warpsight: Imported Profiles", placeHolder: "Tick those to remove", canPickMany: true },
    );
    if (!unwanted) return;
    for (const { run } of unwanted) await this.server.execute("warpsight.removeProfile", run.id.toFixed(0), run.project);
    await this.listAgain();
  }

  async list(): Promise<void> {
    try {
      await this.server.execute("warpsight.checkProject");
      this.listed = true;
    } catch (error) {
      if (!isCancellation(error)) throw error;
    }
  }

  /** The server forgets the list when the target, the folders or the profiles change. */
  async listAgain(): Promise<void> {
    if (this.listed) await this.list();
  }

  
}
