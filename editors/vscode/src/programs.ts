// Where `tdlsp` and `tdrepl` are.

import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import * as vscode from "vscode";

export type Program = "tdlsp" | "tdrepl";

const SETTINGS = { tdlsp: "tablegen.server.path", tdrepl: "tablegen.prompt.path" };

/** The program's absolute path. If there is none, tells the user what to do. */
export function locate(program: Program, extension: string): string | undefined {
  const chosen = vscode.workspace.getConfiguration().get<string>(SETTINGS[program], "").trim();
  const candidates = chosen ? meanings(chosen) : [path.join(extension, "bin", program), ...onPath(program)];
  const found = candidates.flatMap(spellings).find(isExecutable);
  if (found === undefined) {
    void explainMissing(program, chosen);
  }
  return found;
}

function meanings(chosen: string): string[] {
  const written = chosen.replace(/^~(?=[/\\])/, os.homedir).replace(/^\$\{workspaceFolder\}/, ".");
  if (path.isAbsolute(written)) {
    return [written];
  }
  if (path.basename(written) === written) {
    return onPath(written);
  }
  // Even in the user's own settings, a relative path lets the workspace supply the program.
  const folders = vscode.workspace.workspaceFolders ?? [];
  return vscode.workspace.isTrusted
    ? folders.map((folder: vscode.WorkspaceFolder): string => path.join(folder.uri.fsPath, written))
    : [];
}

/** Leaves out relative folders, which would be looked for in the workspace. */
function onPath(name: string): string[] {
  const folders = (process.env.PATH ?? "").split(path.delimiter).filter(path.isAbsolute);
  return folders.map((folder: string): string => path.join(folder, name));
}

function spellings(file: string): string[] {
  return process.platform === "win32" ? [`${file}.exe`, file] : [file];
}

function isExecutable(file: string): boolean {
  try {
    fs.accessSync(file, fs.constants.X_OK);
    return fs.statSync(file).isFile();
  } catch {
    return false;
  }
}

async function explainMissing(program: Program, chosen: string): Promise<void> {
  const setting = SETTINGS[program];
  const trust = vscode.workspace.isTrusted ? "" : " A relative path needs a trusted workspace.";
  const message = chosen
    ? `${setting} is "${chosen}", which is not a program. Correct it, or clear it to use the extension's own ${program}.${trust}`
    : `${program} is neither in this extension nor on PATH. Install it with "cargo install" as its README says, or set ${setting}.`;
  if (await vscode.window.showErrorMessage(message, "Open Setting")) {
    await vscode.commands.executeCommand("workbench.action.openSettings", setting);
  }
}
