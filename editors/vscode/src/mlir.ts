// Living beside LLVM's own extension, which starts a second server for the same files.

import * as vscode from "vscode";
import { isEnabled } from "./server";

const MLIR = "llvm-vs-code-extensions.vscode-mlir";
const TOLD = "toldAboutMlir";

export async function mentionMlirOnce(memory: vscode.Memento): Promise<void> {
  if (vscode.extensions.getExtension(MLIR) === undefined || !isEnabled() || memory.get<boolean>(TOLD)) {
    return;
  }
  await memory.update(TOLD, true);
  const [theirs, ours] = ["Show MLIR Extension", "Turn Off tdlsp"];
  const choice = await vscode.window.showInformationMessage(
    "LLVM's MLIR extension also serves .td files, so hovers and errors may appear twice. " +
      "Disable it on its page, or set tablegen.server.enabled to false.",
    theirs,
    ours,
  );
  if (choice === theirs) {
    await vscode.commands.executeCommand("extension.open", MLIR);
  } else if (choice === ours) {
    await vscode.workspace.getConfiguration("tablegen").update("server.enabled", false, true);
  }
}
