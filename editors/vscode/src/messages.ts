import * as vscode from "vscode";
import { LSPErrorCodes, ResponseError } from "vscode-languageclient/node";

/** A notification turns [text](target) into a link, which may run a command. */
export function asText(message: string): string {
  return message.replaceAll("](", "] (");
}

export function reasonOf(error: unknown): string {
  return asText(error instanceof Error ? error.message : String(error));
}

export function isCancellation(error: unknown): boolean {
  return error instanceof ResponseError && error.code === LSPErrorCodes.RequestCancelled;
}

/** Shows a notification whose buttons run commands. */
export async function notify(
  show: (message: string, ...buttons: string[]) => Thenable<string | undefined>,
  message: string,
  commands: Record<string, string>,
): Promise<void> {
  const command = commands[(await show(message, ...Object.keys(commands))) ?? ""];
  if (command) await vscode.commands.executeCommand(command);
}
