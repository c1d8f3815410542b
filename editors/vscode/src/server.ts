// The running `tdlsp`, and its commands with their types.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";
import { Cpp } from "./cpp";
import { locate } from "./programs";

export interface Root {
  root: string;
  reason: string;
  includeDirs: string[];
  defines: string[];
  llvmVersion: number | null;
}

export interface Listing {
  title: string;
  text: string;
  /** The URIs of the files that the text names. */
  files?: Record<string, string>;
}

export interface Expansion extends Listing {
  /** The name in the source that it belongs to. */
  range: lsp.Range;
  /** What the server finds it again by. */
  key: unknown;
}

export interface Place {
  uri: string;
  position: lsp.Position;
}

interface Commands {
  root: [{ uri: string }, Root];
  roots: [{ uri: string }, Root[]];
  switchRoot: [{ uri: string; root: string }, Root];
  expand: [{ uri: string; position?: lsp.Position; name?: string; key?: unknown }, Expansion | null];
  changes: [{ uri: string }, Listing];
}

const SWITCHED_ROOTS = "switchedRoots";

const SOURCES = [
  { language: "tablegen", scheme: "file" },
  { language: "tablegen", scheme: "untitled" },
];

/** What git's views show. The server answers questions about them, and offers no edits. */
const REVISIONS = { language: "tablegen", scheme: "git" };

export function isSource(document: vscode.TextDocument): boolean {
  return vscode.languages.match(SOURCES, document) > 0;
}

export function isEnabled(): boolean {
  return vscode.workspace.getConfiguration("tablegen").get<boolean>("server.enabled", true);
}

export class Server {
  cpp: Cpp | undefined;
  private client: lsp.LanguageClient | undefined;
  private starting: Promise<void> = Promise.resolve();
  private readonly output: vscode.OutputChannel = vscode.window.createOutputChannel("TableGen");
  private readonly changed: vscode.EventEmitter<void> = new vscode.EventEmitter<void>();
  /** Fires when earlier answers may be out of date. */
  readonly onDidChange: vscode.Event<void> = this.changed.event;

  constructor(
    private readonly extension: string,
    private readonly memory: vscode.Memento,
  ) {}

  /** Starts are queued, so that two quick changes of a setting leave one server. */
  restart(): Promise<void> {
    this.starting = this.starting.then((): Promise<void> => this.start());
    return this.starting;
  }

  async stop(): Promise<void> {
    const client = this.client;
    this.client = undefined;
    // This fails for a server that has already died, which is as good.
    await client?.dispose().catch((): void => {});
  }

  /** Asks again whenever an edit overtakes the request. */
  async ask<C extends keyof Commands>(command: C, argument: Commands[C][0]): Promise<Commands[C][1]> {
    const params = { command: `tdlsp.${command}`, arguments: [argument] };
    for (;;) {
      try {
        return await (await this.running()).sendRequest(lsp.ExecuteCommandRequest.type, params);
      } catch (error) {
        if (!(error instanceof lsp.ResponseError && error.code === lsp.LSPErrorCodes.ContentModified)) {
          throw error;
        }
      }
    }
  }

  async switchRoot(uri: string, root: string): Promise<void> {
    await this.ask("switchRoot", { uri, root });
    const earlier = this.switchedRoots().filter((other: string): boolean => other !== root);
    await this.memory.update(SWITCHED_ROOTS, [...earlier, root]);
    this.changed.fire();
  }

  private switchedRoots(): string[] {
    return this.memory.get<string[]>(SWITCHED_ROOTS, []);
  }

  /** Puts a message of several lines into the output, since a toast would run them together and cut them. */
  private showInFull(message: lsp.Message): void {
    if (lsp.Message.isNotification(message) && message.method === lsp.ShowMessageNotification.method) {
      const params = message.params as lsp.ShowMessageParams;
      const [first, ...rest] = params.message.split("\n");
      if (rest.length > 0) {
        this.output.appendLine(params.message);
        this.output.show(true);
        params.message = `${first} see the TableGen output.`;
      }
    }
  }

  private async running(): Promise<lsp.LanguageClient> {
    await this.starting;
    if (this.client?.isRunning()) {
      return this.client;
    }
    const remedy = isEnabled() ? 'Run "TableGen: Restart Server".' : "Turn on tablegen.server.enabled.";
    throw new Error(`tdlsp is not running. ${remedy}`);
  }

  private async start(): Promise<void> {
    await this.stop();
    const command = isEnabled() ? locate("tdlsp", this.extension) : undefined;
    if (command !== undefined) {
      this.client = new lsp.LanguageClient("tablegen", "tdlsp", { command }, this.options());
      this.client.registerFeature(RENAMES_AFTER_EXTRACTING);
      this.cpp = new Cpp(this.client);
      this.client.onDidChangeState(this.onStateChange, this);
      // The client tells the user itself why a start failed.
      await this.client.start().catch((): void => {});
    }
    this.changed.fire();
  }

  private onStateChange({ newState }: lsp.StateChangeEvent): void {
    if (newState === lsp.State.Running) {
      void this.cpp?.attachIfWanted();
    } else {
      this.cpp?.forget();
    }
    this.changed.fire();
  }

  /** Refuses an edit of a file with changes that the server has not seen, since it would land in the wrong places. */
  private fitting(edit: vscode.WorkspaceEdit | null | undefined): vscode.WorkspaceEdit | null | undefined {
    for (const document of vscode.workspace.textDocuments) {
      if (document.isDirty && edit?.has(document.uri) && !isSource(document) && !this.cpp?.isFollowed(document)) {
        throw new Error(`Cannot rename: save ${vscode.workspace.asRelativePath(document.uri)} first`);
      }
    }
    return edit;
  }

  private options(): lsp.LanguageClientOptions {
    const handleMessage = (message: lsp.Message, next: (message: lsp.Message) => void): void => {
      // The server asks for this after each evaluation, also when only the disk has changed.
      if (lsp.Message.isRequest(message) && message.method === lsp.CodeLensRefreshRequest.method) {
        this.changed.fire();
      }
      this.showInFull(message);
      next(message);
    };
    return {
      documentSelector: [...SOURCES, REVISIONS, { scheme: "file", pattern: "**/tablegen.toml" }],
      initializationOptions: (): object => ({ switchedRoots: this.switchedRoots() }),
      outputChannel: this.output,
      revealOutputChannelOn: lsp.RevealOutputChannelOn.Never,
      connectionOptions: { messageStrategy: { handleMessage }, maxRestartCount: 4 },
      middleware: {
        // Nobody can mend an old revision, so its errors would only crowd the list of problems.
        handleDiagnostics: (uri: vscode.Uri, found: vscode.Diagnostic[], next: lsp.HandleDiagnosticsSignature): void =>
          next(uri, uri.scheme === REVISIONS.scheme ? [] : found),
        provideCompletionItem: async (document, position, context, token, next) =>
          goingOnAfterFolders(await next(document, position, context, token)),
        provideRenameEdits: async (document, position, name, token, next) =>
          this.fitting(await next(document, position, name, token)),
      },
    };
  }
}

type Suggestions = vscode.CompletionItem[] | vscode.CompletionList | null | undefined;

/** Taking a folder of an include's path suggests what is in it. */
function goingOnAfterFolders(suggestions: Suggestions): Suggestions {
  for (const item of Array.isArray(suggestions) ? suggestions : (suggestions?.items ?? [])) {
    if (item.kind === vscode.CompletionItemKind.Folder) {
      item.command = { title: "Suggest", command: "editor.action.triggerSuggest" };
    }
  }
  return suggestions;
}

const RENAMES_AFTER_EXTRACTING = {
  fillClientCapabilities(capabilities: lsp.ClientCapabilities): void {
    capabilities.experimental = { tablegenRename: true };
    // VS Code takes a command from a resolve since 1.78, but the client library declares only the edit.
    capabilities.textDocument?.codeAction?.resolveSupport?.properties.push("command");
  },
  initialize(): void {},
  getState: (): lsp.FeatureState => ({ kind: "static" }),
  clear(): void {},
};
