// Connects the parts to VS Code's commands and events.

import * as vscode from "vscode";
import { mentionMlirOnce } from "./mlir";
import { Prompts } from "./prompt";
import { Roots } from "./roots";
import { isSource, type Place, Server } from "./server";
import { suggestSnippets } from "./snippets";
import { cursor, positionOf } from "./source";
import { openPlace, SCHEME, Views } from "./views";

let running: Server | undefined;

export async function activate(context: vscode.ExtensionContext): Promise<void> {
  const server = new Server(context.extensionPath, context.workspaceState);
  const views = new Views(server);
  const roots = new Roots(server);
  const prompts = new Prompts(server, context.extensionPath);
  context.subscriptions.push(
    // A lens gives a place; a menu gives the file's URI.
    command(
      "showExpansion",
      (at?: Place | vscode.Uri): Promise<void> => views.showExpansion(at && "position" in at ? at : cursor()),
    ),
    command("showRecord", (): Promise<void> => views.showRecord()),
    command("showChanges", (): Promise<void> => views.showChanges()),
    command("switchRoot", (): Promise<void> => roots.switch()),
    command("openPrompt", (): Promise<void> => prompts.open()),
    command("sendToPrompt", (): Promise<void> => prompts.send()),
    command("restart", (): Promise<void> => server.restart()),
    command("rename", rename),
    command("openPlace", openPlace),
    vscode.languages.registerCompletionItemProvider("tablegen", { provideCompletionItems: suggestSnippets }),
    ...keepViewsCurrent(server, views),
    ...keepRootCurrent(server, roots),
    ...keepServerCurrent(server),
  );
  running = server;
  void mentionMlirOnce(context.globalState);
  await server.restart();
}

export async function deactivate(): Promise<void> {
  await running?.stop();
}

function command<A>(name: string, run: (argument: A) => Promise<void>): vscode.Disposable {
  return vscode.commands.registerCommand(`tablegen.${name}`, async (argument: A): Promise<void> => {
    try {
      await run(argument);
    } catch (error) {
      void vscode.window.showWarningMessage((error as Error).message);
    }
  });
}

/** Renames what a refactoring has made up. If its edit was not made, something else is there and is left alone. */
async function rename({ uri, position, name }: Place & { name: string }): Promise<void> {
  const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(uri));
  const at = positionOf(position);
  const word = document.getWordRangeAtPosition(at);
  if (!word?.start.isEqual(at) || document.getText(word) !== name) {
    return;
  }
  await vscode.window.showTextDocument(document, { selection: new vscode.Range(at, at) });
  await vscode.commands.executeCommand("editor.action.rename");
}

function keepViewsCurrent(server: Server, views: Views): vscode.Disposable[] {
  return [
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, views),
    vscode.languages.registerDocumentLinkProvider({ scheme: SCHEME }, views),
    vscode.workspace.onDidCloseTextDocument(views.forget, views),
    vscode.window.onDidChangeVisibleTextEditors(views.refreshVisible, views),
    server.onDidChange(views.invalidate, views),
    vscode.workspace.onDidChangeTextDocument((change: vscode.TextDocumentChangeEvent): void => {
      if (isSource(change.document)) {
        views.follow(change);
        views.invalidate();
      }
    }),
  ];
}

function keepRootCurrent(server: Server, roots: Roots): vscode.Disposable[] {
  return [
    roots.item,
    vscode.window.onDidChangeActiveTextEditor(roots.update, roots),
    server.onDidChange(roots.update, roots),
  ];
}

function keepServerCurrent(server: Server): vscode.Disposable[] {
  return [
    vscode.workspace.onDidGrantWorkspaceTrust(server.restart, server),
    // The workspace's first `.td` file may be written after the server has started.
    vscode.workspace.onDidSaveTextDocument((document: vscode.TextDocument): void => {
      if (isSource(document)) {
        void server.cpp?.attachIfWanted();
      }
    }),
    vscode.workspace.onDidChangeConfiguration((change: vscode.ConfigurationChangeEvent): void => {
      if (change.affectsConfiguration("tablegen.server") || change.affectsConfiguration("tablegen.cpp")) {
        void server.restart();
      }
    }),
  ];
}
