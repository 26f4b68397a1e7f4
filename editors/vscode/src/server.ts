// The language server's life: starting it, and starting it again when it dies.
import * as vscode from "vscode";
import {
  type ClientCapabilities,
  CloseAction,
  DidChangeConfigurationNotification,
  ErrorAction,
  ExecuteCommandRequest,
  LanguageClient,
  type LanguageClientOptions,
  MessageType,
  ShowMessageNotification,
  State,
  type StaticFeature,
} from "vscode-languageclient/node";
import { asText, notify, reasonOf } from "./messages";
import { programPath } from "./program";
import { didAnalyze } from "./protocol";

const MOST_RESTARTS = 3;
const RESTART_WINDOW_MS = 3 * 60 * 1000;

// The server checks a C++ file only if it holds kernels, but a kernel may include any of them.
export const documentSelector = [
  ...["cuda-cpp", "cpp", "c"].flatMap((language) => ["file", "untitled"].map((scheme) => ({ language, scheme }))),
  { language: "python", scheme: "file" },
];

function settings(): { arch: unknown } {
  return { arch: vscode.workspace.getConfiguration("warpsight").get("arch") };
}

const views: StaticFeature = {
  fillClientCapabilities(capabilities: ClientCapabilities) {
    capabilities.experimental = { warpsightViews: true };
  },
  initialize: () => undefined,
  getState: () => ({ kind: "static" }),
  clear: () => undefined,
};

class QuietClient extends LanguageClient {
  // Failures reach the user once, in our words.
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}

export class Server implements vscode.Disposable {
  readonly log = vscode.window.createOutputChannel("Warpsight", { log: true });
  private readonly changed = new vscode.EventEmitter<void>();
  /** Fires when reports have changed, and when the server starts or stops. */
  readonly onDidChange = this.changed.event;
  private readonly reconfigured = new vscode.EventEmitter<void>();
  /** Fires once the server has been told of new settings or folders. */
  readonly onDidReconfigure = this.reconfigured.event;
  private client: LanguageClient | undefined;
  private turn: Promise<void> = Promise.resolve();
  private deaths: number[] = [];
  /** Whether the server is down, and will stay so until the user acts. */
  failed = false;

  constructor(private readonly context: vscode.ExtensionContext) {}

  /** Undefined unless the server is running. */
  get running(): LanguageClient | undefined {
    return this.client?.isRunning() ? this.client : undefined;
  }

  /** For a command of the user's: waits for a start that is under way. */
  async ready(): Promise<LanguageClient> {
    await this.turn;
    if (!this.running) throw new Error("the server is not running");
    return this.running;
  }

  /** Runs one of the server's commands. */
  async execute<Answer>(command: string, ...parameters: string[]): Promise<Answer> {
    const client = await this.ready();
    return (await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: parameters })) as Answer;
  }

  restart(): Promise<void> {
    this.deaths = [];
    return this.launch();
  }

  /** Tells the server the settings as they are now. */
  async reconfigure(): Promise<void> {
    await this.turn;
    await this.running?.sendNotification(DidChangeConfigurationNotification.type, {
      settings: { warpsight: settings() },
    });
    this.reconfigured.fire();
  }

  async stop(): Promise<void> {
    const client = this.running;
    this.client = undefined;
    // One that does not answer is killed, which is as good.
    await client?.stop().catch(() => undefined);
  }

  dispose(): void {
    this.changed.dispose();
    this.reconfigured.dispose();
    this.log.dispose();
  }

  private launch(): Promise<void> {
    this.turn = this.turn.then(async () => {
      await this.stop();
      this.failed = false;
      try {
        this.client = this.createClient();
        await this.client.start();
      } catch (error) {
        this.giveUp(`Warpsight's server could not start: ${reasonOf(error)}`);
      }
    });
    return this.turn;
  }

  private createClient(): LanguageClient {
    const options: LanguageClientOptions = {
      documentSelector,
      outputChannel: this.log,
      initializationOptions: settings,
      initializationFailedHandler: () => false,
      errorHandler: {
        error: () => ({ action: ErrorAction.Continue, handled: true }),
        closed: () => {
          this.onDeath();
          return { action: CloseAction.DoNotRestart, handled: true };
        },
      },
      middleware: {
        executeCommand: (command, parameters: unknown[], next): unknown =>
          command === "warpsight.showKernel"
            ? vscode.commands.executeCommand("warpsight.openPanel", ...parameters)
            : next(command, parameters),
        workspace: {
          didChangeWorkspaceFolders: async (event, next) => {
            await next(event);
            this.reconfigured.fire();
          },
        },
      },
    };
    const program = { command: programPath(this.context), args: ["lsp"] };
    const client = new QuietClient("warpsight", "Warpsight", program, options);
    client.registerFeature(views);
    client.onNotification(didAnalyze, () => {
      this.changed.fire();
    });
    client.onNotification(ShowMessageNotification.type, ({ type, message }) => {
      if (type === MessageType.Error) void vscode.window.showErrorMessage(asText(message));
      else if (type === MessageType.Warning) void vscode.window.showWarningMessage(asText(message));
      else void vscode.window.showInformationMessage(asText(message));
    });
    client.onDidChangeState(({ newState }) => {
      if (newState !== State.Starting) this.changed.fire();
    });
    return client;
  }

  private onDeath(): void {
    // One that dies while it starts would only do so again; launch() reports that.
    if (!this.running) return;
    this.client = undefined;
    const now = Date.now();
    this.deaths = [...this.deaths.filter((time) => now - time < RESTART_WINDOW_MS), now];
    if (this.deaths.length > MOST_RESTARTS) {
      this.giveUp("Warpsight's server keeps stopping, so CUDA files are no longer checked.");
      return;
    }
    void notify(
      vscode.window.showWarningMessage,
      "Warpsight's server stopped unexpectedly, and is starting again.",
      { "Show Log": "warpsight.showLog" },
    );
    void this.launch();
  }

  private giveUp(message: string): void {
    this.failed = true;
    this.changed.fire();
    void notify(vscode.window.showErrorMessage, message, {
      Restart: "warpsight.restart",
      "Show Log": "warpsight.showLog",
    });
  }
}
