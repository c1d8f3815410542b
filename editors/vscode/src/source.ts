// The source file that a command is about.

import * as vscode from "vscode";
import { isSource, type Place } from "./server";

/** The active editor, or else a visible one: the focus may be in a view beside it. */
export function visibleSource(): vscode.TextEditor | undefined {
  return [vscode.window.activeTextEditor, ...vscode.window.visibleTextEditors].find(
    (editor: vscode.TextEditor | undefined): boolean => editor !== undefined && isSource(editor.document),
  );
}

export function source(): vscode.TextEditor {
  const editor = visibleSource();
  if (editor === undefined) {
    throw new Error("Open a TableGen file first.");
  }
  return editor;
}

export function placeOf(document: vscode.TextDocument, { line, character }: vscode.Position): Place {
  return { uri: document.uri.toString(), position: { line, character } };
}

export function cursor(): Place {
  const editor = source();
  return placeOf(editor.document, editor.selection.active);
}

export function positionOf({ line, character }: Place["position"]): vscode.Position {
  return new vscode.Position(line, character);
}
