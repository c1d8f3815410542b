// The status bar item that shows a file's root, and the list that switches it.

import * as path from "node:path";
import * as vscode from "vscode";
import { isEnabled, isSource, type Root, type Server } from "./server";
import { cursor } from "./source";

interface Entry extends vscode.QuickPickItem {
  root: string;
}

export class Roots {
  readonly item: vscode.StatusBarItem = vscode.window.createStatusBarItem("root", vscode.StatusBarAlignment.Right, 101);
  private updates: number = 0;

  constructor(private readonly server: Server) {
    this.item.name = "TableGen Root";
  }

  async update(): Promise<void> {
    const update = ++this.updates;
    const document = vscode.window.activeTextEditor?.document;
    if (document === undefined || !isSource(document) || !isEnabled()) {
      this.item.hide();
      return;
    }
    const answer = await this.server
      .ask("root", { uri: document.uri.toString() })
      .catch((error: Error): Error => error);
    if (update === this.updates) {
      this.display(answer);
    }
  }

  async switch(): Promise<void> {
    const uri = cursor().uri;
    const picked = await vscode.window.showQuickPick(this.entries(uri), {
      placeHolder: "The root to evaluate this file in",
      matchOnDescription: true,
    });
    if (picked !== undefined) {
      await this.server.switchRoot(uri, picked.root);
    }
  }

  private display(answer: Root | Error): void {
    const failed = answer instanceof Error;
    this.item.text = answer instanceof Error ? "$(warning) tdlsp" : `$(type-hierarchy) ${path.basename(answer.root)}`;
    this.item.tooltip = answer instanceof Error ? answer.message : describe(answer);
    this.item.command = failed ? "tablegen.restart" : "tablegen.switchRoot";
    this.item.show();
  }

  private async entries(uri: string): Promise<Entry[]> {
    const current = await this.server.ask("root", { uri });
    const others = (await this.server.ask("roots", { uri })).filter(({ root }: Root): boolean => root !== current.root);
    return [current, ...others].map(
      ({ root, reason }: Root): Entry => ({
        root,
        label: path.basename(root),
        iconPath: new vscode.ThemeIcon(root === current.root ? "check" : "blank"),
        description: `${path.dirname(vscode.workspace.asRelativePath(root))} · ${reason}`,
      }),
    );
  }
}

function describe({ root, reason, includeDirs, defines, llvmVersion }: Root): string {
  return [
    `TableGen root: ${vscode.workspace.asRelativePath(root)} (${reason})`,
    ...includeDirs.map((folder: string): string => `-I ${vscode.workspace.asRelativePath(folder)}`),
    ...defines.map((name: string): string => `-D ${name}`),
    ...(llvmVersion ? [`Evaluated as LLVM ${llvmVersion} does`] : []),
    "Click to switch.",
  ].join("\n");
}
