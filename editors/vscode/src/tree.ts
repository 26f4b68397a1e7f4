// The kernel tree, in the server's order: by measured time, else by waste.
import * as vscode from "vscode";
import { type Location } from "vscode-languageclient/node";
import { type Finding, type Gap, type Kernel, kernelsRequest } from "./protocol";
import { type Server } from "./server";

function icon(name: string, color: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, new vscode.ThemeColor(color));
}

const severityIcons = {
  error: icon("error", "problemsErrorIcon.foreground"),
  warning: icon("warning", "problemsWarningIcon.foreground"),
  hint: icon("info", "problemsInfoIcon.foreground"),
};

type Node = Kernel | Finding | Gap;

function kernelIcon({ findings: [gravest], gaps }: Kernel): vscode.ThemeIcon {
  if (gravest && gravest.severity !== "hint") return severityIcons[gravest.severity];
  return gaps.length === 0 ? icon("pass", "testing.iconPassed") : new vscode.ThemeIcon("question");
}

function figures({ time, waste, score, status, gaps }: Kernel): string {
  const parts: string[] = [];
  if (time) parts.push(time);
  else if (waste >= 0.005) parts.push(`${(100 * waste).toFixed(0)}% wasted`);
  else if (score !== undefined) parts.push(`score ${score.toFixed(0)}`);
  if (status !== "analyzed") parts.push(status === "skipped" ? "not analysed" : "partly analysed");
  else if (gaps.length > 0) parts.push(gaps.length === 1 ? "1 gap" : `${gaps.length.toFixed(0)} gaps`);
  return parts.join(" · ");
}

function opening({ uri, range: { start } }: Location): vscode.Command {
  const selection = new vscode.Range(start.line, start.character, start.line, start.character);
  return { title: "Open", command: "vscode.open", arguments: [vscode.Uri.parse(uri), { selection }] };
}

export class KernelTree implements vscode.TreeDataProvider<Node> {
  readonly onDidChangeTreeData: vscode.Event<void>;
  // An item keeps its id, and so stays unfolded, while lines above it come and go.
  private readonly ids = new WeakMap<Kernel, string>();

  constructor(private readonly server: Server) {
    this.onDidChangeTreeData = server.onDidChange;
  }

  async getChildren(parent?: Node): Promise<Node[]> {
    if (parent) return "findings" in parent ? [...parent.findings, ...parent.gaps] : [];
    const kernels = (await this.server.running?.sendRequest(kernelsRequest).catch(() => [])) ?? [];
    const overloads = new Map<string, number>();
    for (const kernel of kernels) {
      const key = `${kernel.location.uri} ${kernel.name}`;
      const count = (overloads.get(key) ?? 0) + 1;
      overloads.set(key, count);
      this.ids.set(kernel, `${key} ${count.toFixed(0)}`);
    }
    return kernels;
  }

  getTreeItem(node: Node): vscode.TreeItem {
    const line = (node.location.range.start.line + 1).toFixed(0);
    const place = `${vscode.workspace.asRelativePath(vscode.Uri.parse(node.location.uri))}:${line}`;
    const command = opening(node.location);
    if ("rule" in node) {
      return Object.assign(new vscode.TreeItem(node.rule), {
        description: `line ${line}`,
        tooltip: `${place}\n${node.message}`,
        iconPath: severityIcons[node.severity],
        command,
      });
    }
    if ("remedy" in node) {
      return Object.assign(new vscode.TreeItem(node.title), {
        description: `line ${line}`,
        tooltip: `${place}\n${node.message}; ${node.remedy}`,
        iconPath: new vscode.ThemeIcon("question"),
        command,
      });
    }
    const { Collapsed, None } = vscode.TreeItemCollapsibleState;
    return Object.assign(new vscode.TreeItem(node.shortName), {
      id: this.ids.get(node),
      description: figures(node),
      tooltip: `${node.name}\n${place}\n${node.summary}`,
      iconPath: kernelIcon(node),
      collapsibleState: node.findings.length + node.gaps.length > 0 ? Collapsed : None,
      contextValue: "kernel",
      command,
    });
  }
}
