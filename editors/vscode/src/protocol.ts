// What the server adds to LSP. docs/lsp.md describes it.
import {
  type Location,
  NotificationType,
  RequestType,
  RequestType0,
  type TextDocumentIdentifier,
} from "vscode-languageclient/node";

export interface Finding {
  rule: string;
  severity: "error" | "warning" | "hint";
  message: string;
  location: Location;
}

export interface Gap {
  kind: string;
  title: string;
  message: string;
  remedy: string;
  location: Location;
}

export interface Kernel {
  name: string;
  shortName: string;
  location: Location;
  document: string;
  status: "analyzed" | "partial" | "skipped";
  summary: string;
  score?: number;
  time?: string;
  predicted?: string;
  definition: string;
  waste: number;
  findings: Finding[];
  gaps: Gap[];
}

export interface Target {
  arch: string;
  gpu: string;
  source?: string;
}

export interface KernelPage {
  title: string;
  html: string;
  css: string;
  name: string;
  line: number;
}

export interface StoredRun {
  id: number;
  file: string;
  format: string;
  recorded: string;
  kernels: number;
  project: string;
}

export interface Comparison {
  markdown: string;
}

interface DocumentParams {
  textDocument: TextDocumentIdentifier;
}

interface KernelPageParams extends DocumentParams {
  name: string;
  line: number;
  linkPrefix: string;
}

export const kernelsRequest = new RequestType0<Kernel[], void>("warpsight/kernels");
export const gpusRequest = new RequestType0<Target[], void>("warpsight/gpus");
export const targetRequest = new RequestType<DocumentParams, Target | null, void>("warpsight/target");
export const kernelPageRequest = new RequestType<KernelPageParams, KernelPage | null, void>(
  "warpsight/kernelPage",
);
export const didAnalyze = new NotificationType<object>("warpsight/didAnalyze");
