// The kernel tree: files, their definitions, and those definitions' instantiations and findings.
// The server puts the worst kernel first, and each group takes the place and figures of its worst.
import * as path from "node:path";
import * as vscode from "vscode";
import { type Location } from "vscode-languageclient/node";
import { type KernelChoice } from "./panel";
import { type Finding, type Gap, type Kernel, kernelsRequest } from "./protocol";
import { type Server } from "./server";

export const OPEN_ROW_COMMAND = "warpsight.openRow";

export interface Row {
  label: string;
  item: Pick<vscode.TreeItem, "id" | "description" | "tooltip" | "iconPath" | "collapsibleState" | "contextValue">;
  children: Row[];
  place?: Location;
  kernel?: KernelChoice;
}

type Group = [Kernel, ...Kernel[]];

function icon(name: string, color: string): vscode.ThemeIcon {
  return new vscode.ThemeIcon(name, new vscode.ThemeColor(color));
}

const severityIcons = {
  error: icon("error", "problemsErrorIcon.foreground"),
  warning: icon("warning", "problemsWarningIcon.foreground"),
  hint: icon("info", "problemsInfoIcon.foreground"),
};

/** A tick only where there is nothing to say. */
function iconOf(kernels: Kernel[]): vscode.ThemeIcon {
  const has = (severity: Finding["severity"]): boolean =>
    kernels.some(({ findings }) => findings.some((finding) => finding.severity === severity));
  if (has("error")) return severityIcons.error;
  if (has("warning")) return severityIcons.warning;
  if (kernels.some(({ gaps }) => gaps.length > 0)) return new vscode.ThemeIcon("question");
  return has("hint") ? severityIcons.hint : icon("pass", "testing.iconPassed");
}

function figures({ time, predicted, waste, score, status, gaps }: Kernel): string {
  const parts = [time ?? predicted];
  if (score !== undefined) parts.push(`score ${score.toFixed(0)}`);
  if (waste >= 0.005) parts.push(`${(100 * waste).toFixed(0)}% wasted`);
  if (status !== "analyzed") parts.push(status === "skipped" ? "not analysed" : "partly analysed");
  else if (gaps.length > 0) parts.push(gaps.length === 1 ? "1 gap" : `${gaps.length.toFixed(0)} gaps`);
  return parts.filter(Boolean).join(" · ");
}

function groups(kernels: Kernel[], keyOf: (kernel: Kernel) => string): Group[] {
  const found = new Map<string, Group>();
  for (const kernel of kernels) {
    const group = found.get(keyOf(kernel));
    if (group) group.push(kernel);
    else found.set(keyOf(kernel), [kernel]);
  }
  return [...found.values()];
}

function lineOf({ range }: Location): string {
  return (range.start.line + 1).toFixed(0);
}

function pathOf({ uri }: Location): string {
  return vscode.workspace.asRelativePath(vscode.Uri.parse(uri));
}

function remarkRow(remark: Finding | Gap): Row {
  const { location, message } = remark;
  const [label, iconPath, text] =
    "rule" in remark
      ? [remark.rule, severityIcons[remark.severity], message]
      : [remark.title, new vscode.ThemeIcon("question"), `${message}; ${remark.remedy}`];
  const tooltip = `${pathOf(location)}:${lineOf(location)}\n${text}`;
  return { label, item: { iconPath, tooltip, description: `line ${lineOf(location)}` }, children: [], place: location };
}

function kernelRow(kernels: Group, label: string, description: string, children: Row[]): Row {
  const [{ name, location, summary, document }] = kernels;
  const { Collapsed, None } = vscode.TreeItemCollapsibleState;
  const item = {
    description,
    tooltip: `${name}\n${pathOf(location)}:${lineOf(location)}\n${summary}`,
    iconPath: iconOf(kernels),
    collapsibleState: children.length > 0 ? Collapsed : None,
    contextValue: "kernel",
  };
  return { label, item, children, place: location, kernel: { document, name, line: location.range.start.line } };
}

function remarksOf({ findings, gaps }: Kernel): Row[] {
  return [...findings, ...gaps].map(remarkRow);
}

function definitionRow(kernels: Group): Row {
  const [worst] = kernels;
  if (kernels.length === 1) return kernelRow(kernels, worst.definition, figures(worst), remarksOf(worst));
  // Template arguments can be long, so they come after the figures.
  const instantiations = kernels.map((kernel) =>
    kernelRow([kernel], figures(kernel), kernel.shortName.replace(kernel.definition, ""), remarksOf(kernel)),
  );
  return kernelRow(kernels, worst.definition, `${figures(worst)} · worst of ${kernels.length.toFixed(0)}`, instantiations);
}

function fileRow(kernels: Group): Row {
  const [{ location }] = kernels;
  const file = pathOf(location);
  const children = groups(kernels, (kernel) => `${kernel.definition} ${lineOf(kernel.location)}`).map(definitionRow);
  // A row keeps its id, and so stays unfolded, while lines above it come and go.
  const seen = new Map<string, number>();
  for (const { label, item, children: below } of children) {
    seen.set(label, (seen.get(label) ?? 0) + 1);
    item.id = JSON.stringify([location.uri, label, seen.get(label)]);
    for (const row of below) if (row.kernel) row.item.id = `${item.id} ${row.kernel.name}`;
  }
  const item = {
    id: location.uri,
    
    description: file.includes("/") ? path.dirname(file) : "",
    tooltip: file,
    iconPath: iconOf(kernels),
    collapsibleState: vscode.TreeItemCollapsibleState.Expanded,
  };
  return { label: path.basename(file), item, children };
}

export class KernelTree implements vscode.TreeDataProvider<Row> {
  readonly onDidChangeTreeData: vscode.Event<void>;

  constructor(private readonly server: Server) {
    this.onDidChangeTreeData = server.onDidChange;
  }

  async getChildren(parent?: Row): Promise<Row[]> {
    if (parent) return parent.children;
    const kernels = (await this.server.running?.sendRequest(kernelsRequest).catch(() => [])) ?? [];
    return groups(kernels, ({ location }) => location.uri).map(fileRow);
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const command = row.place && { title: "Open", command: OPEN_ROW_COMMAND, arguments: [row] };
    return Object.assign(new vscode.TreeItem(row.label), row.item, { command });
  }
}
