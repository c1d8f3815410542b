// Read-only documents beside the source, which follow it as it is edited.

import * as vscode from "vscode";
import type { Expansion, Listing, Place, Server } from "./server";
import { cursor, placeOf, positionOf } from "./source";

/** Also the views' language, which is TableGen with long lines wrapped. */
export const SCHEME = "tablegen-view";
const PAUSE_MS = 150;

/** What finds an expansion again. */
interface Anchor {
  uri: string;
  key: unknown;
  /** Where its name starts. It moves with the text, and is unknown once that is deleted or the file is closed. */
  offset: number | undefined;
}

interface View {
  ask: () => Promise<Listing | null>;
  anchor?: Anchor;
  /** The last good answer, which stays while a statement is half typed. */
  text: string;
  files?: Listing["files"];
  /** Why there is no newer one. */
  problem?: string;
  isStale?: boolean;
  isAsking?: boolean;
}

export class Views implements vscode.TextDocumentContentProvider, vscode.DocumentLinkProvider {
  private readonly views: Map<string, View> = new Map();
  private readonly changed: vscode.EventEmitter<vscode.Uri> = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange: vscode.Event<vscode.Uri> = this.changed.event;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly server: Server) {}

  async showExpansion(place: Place): Promise<void> {
    const file = vscode.Uri.parse(place.uri);
    const found = await waitFor(this.server.ask("expand", place));
    if (found === null) {
      throw new Error("No record is made here. Put the cursor on a def, a defm, a class or a record's name.");
    }
    const anchor = anchorOf(found, await vscode.workspace.openTextDocument(file));
    await this.show(found, { ask: (): Promise<Listing | null> => this.expandAgain(anchor), anchor });
  }

  async showRecord(): Promise<void> {
    const uri = cursor().uri;
    const prompt = "The name of a record or a class, such as t2ADDri or anonymous_42";
    const name = (await vscode.window.showInputBox({ prompt }))?.trim();
    if (!name) {
      return;
    }
    const ask = (): Promise<Listing | null> => this.server.ask("expand", { uri, name });
    const found = await waitFor(ask());
    if (found === null) {
      throw new Error(`This root has no record or class named ${name}.`);
    }
    await this.show(found, { ask });
  }

  async showChanges(): Promise<void> {
    const uri = cursor().uri;
    const ask = (): Promise<Listing> => this.server.ask("changes", { uri });
    await this.show(await waitFor(ask()), { ask });
  }

  provideTextDocumentContent(uri: vscode.Uri): string {
    const view = this.views.get(uri.toString());
    if (view === undefined) {
      return "// This view is from before a reload. Open it again from the source.\n";
    }
    return view.problem ? `// Out of date: ${view.problem}\n${view.text}` : view.text;
  }

  /** Makes a link of each `FILE:LINE`. */
  provideDocumentLinks(document: vscode.TextDocument): vscode.DocumentLink[] {
    const files = new Map(Object.entries(this.views.get(document.uri.toString())?.files ?? {}));
    const links = [];
    for (const { 0: place, 1: name, 2: line, index } of document.getText().matchAll(/(?<!\S)(\S+):(\d+)/g)) {
      const file = files.get(name ?? "");
      if (file) {
        const range = new vscode.Range(document.positionAt(index), document.positionAt(index + place.length));
        const target = { uri: file, position: { line: Number(line) - 1, character: 0 } };
        const command = vscode.Uri.from({ scheme: "command", path: "tablegen.openPlace" });
        const query = encodeURIComponent(JSON.stringify([target]));
        links.push({ range, target: command.with({ query }), tooltip: "Open" });
      }
    }
    return links;
  }

  invalidate(): void {
    for (const view of this.views.values()) {
      view.isStale = true;
    }
    clearTimeout(this.timer);
    this.timer = setTimeout((): void => this.refreshVisible(), PAUSE_MS);
  }

  /** Hidden views wait until they are shown again. */
  refreshVisible(): void {
    for (const { document } of vscode.window.visibleTextEditors) {
      void this.refresh(document.uri);
    }
  }

  follow({ document, contentChanges }: vscode.TextDocumentChangeEvent): void {
    for (const { anchor } of this.views.values()) {
      if (anchor?.uri === document.uri.toString()) {
        anchor.offset = contentChanges.reduce(moved, anchor.offset);
      }
    }
  }

  forget(document: vscode.TextDocument): void {
    // Changing a document's language also reports it as closed.
    if (!document.isClosed) {
      return;
    }
    this.views.delete(document.uri.toString());
    for (const { anchor } of this.views.values()) {
      if (anchor?.uri === document.uri.toString()) {
        anchor.offset = undefined;
      }
    }
  }

  /** Moves the anchor to the answer. One that an edit overtakes is dropped, since it may be of another statement. */
  private async expandAgain(anchor: Anchor): Promise<Expansion | null> {
    const document = await vscode.workspace.openTextDocument(vscode.Uri.parse(anchor.uri));
    for (;;) {
      const version = document.version;
      const { uri, key, offset } = anchor;
      const place = offset === undefined ? { uri } : placeOf(document, document.positionAt(offset));
      const found = await this.server.ask("expand", { ...place, key });
      if (document.version === version) {
        if (found !== null) {
          Object.assign(anchor, anchorOf(found, document));
        }
        return found;
      }
    }
  }

  /** One request at a time, so that typing does not queue up comparisons of a whole back end. */
  private async refresh(uri: vscode.Uri): Promise<void> {
    const view = this.views.get(uri.toString());
    while (view?.isStale && !view.isAsking) {
      [view.isStale, view.isAsking] = [false, true];
      try {
        const found = await view.ask();
        [view.text, view.problem] = found ? [found.text, undefined] : [view.text, "the source no longer makes this."];
        view.files = found?.files ?? view.files;
      } catch (error) {
        view.problem = (error as Error).message;
      }
      view.isAsking = false;
      this.changed.fire(uri);
    }
  }

  private async show({ title, text, files }: Listing, view: Pick<View, "ask" | "anchor">): Promise<void> {
    const uri = vscode.Uri.from({ scheme: SCHEME, path: `/${title.replaceAll("/", "∕")}` });
    this.views.set(uri.toString(), { ...view, text, files });
    this.changed.fire(uri);
    const document = await vscode.workspace.openTextDocument(uri);
    await vscode.languages.setTextDocumentLanguage(document, SCHEME);
    const viewColumn =
      vscode.window.visibleTextEditors.find(
        (editor: vscode.TextEditor): boolean => editor.document.uri.scheme === SCHEME,
      )?.viewColumn ?? vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(document, { viewColumn, preserveFocus: true });
  }
}

/** Opens a place among the sources. A plain link would open it over the view. */
export async function openPlace({ uri, position }: Place): Promise<void> {
  const source = vscode.window.visibleTextEditors.find(
    (editor: vscode.TextEditor): boolean => editor.document.uri.scheme !== SCHEME && editor.viewColumn !== undefined,
  );
  const selection = new vscode.Range(positionOf(position), positionOf(position));
  const viewColumn = source?.viewColumn ?? vscode.ViewColumn.Beside;
  await vscode.window.showTextDocument(vscode.Uri.parse(uri), { viewColumn, selection });
}

function anchorOf({ key, range }: Expansion, document: vscode.TextDocument): Anchor {
  return { uri: document.uri.toString(), key, offset: document.offsetAt(positionOf(range.start)) };
}

function moved(offset: number | undefined, change: vscode.TextDocumentContentChangeEvent): number | undefined {
  if (offset === undefined || offset < change.rangeOffset) {
    return offset;
  }
  return offset < change.rangeOffset + change.rangeLength
    ? undefined
    : offset + change.text.length - change.rangeLength;
}

function waitFor<T>(answer: Promise<T>): Thenable<T> {
  const options = { location: vscode.ProgressLocation.Window, title: "Evaluating" };
  return vscode.window.withProgress(options, (): Promise<T> => answer);
}
