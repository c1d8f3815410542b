// Suggests the snippets of snippets.json, by their names, where a statement starts.
// They have no `prefix` there: VS Code would suggest them anywhere, and Enter after `def a` would insert `assert`.

import * as vscode from "vscode";
import SNIPPETS from "../snippets.json";

/** A line that a statement can follow: it ends another, a block's head or a comment, or is an include or a directive. */
const BEFORE_STATEMENT = /([;{}]|\b(in|then|else)|\*\/)$|^(include|#ifn?def|#define|#endif)\b/;
const STRING_OR_COMMENT = /"(\\.|[^"\\])*"|\/\/.*|\/\*.*?\*\//g;

export function suggestSnippets(document: vscode.TextDocument, position: vscode.Position): vscode.CompletionItem[] {
  if (!startsStatement(document, position)) {
    return [];
  }
  const items = [];
  for (const [name, { description, body }] of Object.entries(SNIPPETS)) {
    const item = new vscode.CompletionItem({ label: name, description }, vscode.CompletionItemKind.Snippet);
    item.insertText = new vscode.SnippetString([body].flat().join("\n"));
    items.push(item);
  }
  return items;
}

/** Whether the word is the first of its line, and the code above does not go on into it. */
function startsStatement(document: vscode.TextDocument, { line, character }: vscode.Position): boolean {
  if (!/^\s*\w*$/.test(document.lineAt(line).text.slice(0, character))) {
    return false;
  }
  for (let above = line - 1; above >= 0; above--) {
    const code = document.lineAt(above).text.replace(STRING_OR_COMMENT, "").trim();
    if (code !== "") {
      return BEFORE_STATEMENT.test(code);
    }
  }
  return true;
}
