// `tdrepl` in a terminal. No shell is involved, so nothing is left to run the text when it ends.

import * as path from "node:path";
import * as vscode from "vscode";
import { locate } from "./programs";
import { isSource, type Root, type Server } from "./server";
import { source } from "./source";

export class Prompts {
  /** By command line, so that each root has its own. */
  private readonly terminals: Map<string, vscode.Terminal> = new Map();

  constructor(
    private readonly server: Server,
    private readonly extension: string,
  ) {}

  async open(): Promise<void> {
    (await this.terminalFor(source().document))?.show();
  }

  /** Sends the selection, or else the cursor's line. */
  async send(): Promise<void> {
    const { document, selection } = source();
    const text = selection.isEmpty ? document.lineAt(selection.active).text : document.getText(selection);
    const terminal = await this.terminalFor(document);
    terminal?.show(true);
    terminal?.sendText(asInput(text));
  }

  private async terminalFor(document: vscode.TextDocument): Promise<vscode.Terminal | undefined> {
    if (document.isUntitled) {
      throw new Error("Save this file first: the prompt reads it from the disk.");
    }
    mentionUnsaved();
    const root = await this.server.ask("root", { uri: document.uri.toString() });
    const key = JSON.stringify(commandLine(root));
    const known = this.terminals.get(key);
    const terminal = known && known.exitStatus === undefined ? known : this.start(root);
    if (terminal !== undefined) {
      this.terminals.set(key, terminal);
    }
    return terminal;
  }

  private start(root: Root): vscode.Terminal | undefined {
    const shellPath = locate("tdrepl", this.extension);
    const options = {
      name: `tdrepl ${path.basename(root.root)}`,
      shellPath,
      shellArgs: commandLine(root),
      cwd: path.dirname(root.root),
      isTransient: true,
    };
    return shellPath === undefined ? undefined : vscode.window.createTerminal(options);
  }
}

/** The prompt reads the disk, so it would say that a def which is not saved yet does not exist. */
function mentionUnsaved(): void {
  const unsaved = vscode.workspace.textDocuments.filter(
    (document: vscode.TextDocument): boolean => document.isDirty && !document.isUntitled && isSource(document),
  );
  if (unsaved.length > 0) {
    const names = unsaved.map((document: vscode.TextDocument): string => path.basename(document.fileName));
    const message = `The prompt does not see the unsaved changes in ${names.join(", ")}.`;
    void vscode.window.showInformationMessage(message, "Save").then((choice?: string): void => {
      for (const document of choice ? unsaved : []) {
        void document.save();
      }
    });
  }
}

function commandLine({ root, includeDirs, defines, llvmVersion }: Root): string[] {
  return [
    ...includeDirs.map((folder: string): string => `-I${folder}`),
    ...defines.map((name: string): string => `-D${name}`),
    ...(llvmVersion ? [`--llvm-version=${llvmVersion}`] : []),
    root,
  ];
}

/** Text with nothing in it that the prompt would take for a key. Several lines are pasted as one input. */
function asInput(text: string): string {
  const plain = text.replace(/[^\P{Cc}\n\t]/gu, "").trim();
  if (process.platform === "win32") {
    return plain.replaceAll("\t", " ");
  }
  return /[\n\t]/.test(plain) ? `\x1b[200~${plain}\x1b[201~` : plain;
}
