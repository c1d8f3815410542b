// tdlsp in C++ files, where it answers for generated names beside the C++ server.

import * as vscode from "vscode";
import * as lsp from "vscode-languageclient/node";

const CPP = [
  { language: "cpp", scheme: "file" },
  { language: "c", scheme: "file" },
];

export class Cpp {
  private isAttached: boolean = false;

  constructor(private readonly client: lsp.LanguageClient) {}

  /** Attaches to C++ if that is turned on and the workspace has a `.td` file. */
  async attachIfWanted(): Promise<void> {
    if (this.isAttached || !vscode.workspace.getConfiguration("tablegen").get<boolean>("cpp.enabled", true)) {
      return;
    }
    const tables = await vscode.workspace.findFiles("**/*.td", undefined, 1);
    if (tables.length === 0 || this.isAttached || !this.client.isRunning()) {
      return;
    }
    this.isAttached = true;
    // Only these, since a second provider of a rename or an outline would take the place of the C++ server's.
    const registration = { id: "cpp", registerOptions: { documentSelector: CPP } };
    this.client.getFeature(lsp.DidOpenTextDocumentNotification.method).register(registration);
    this.client.getFeature(lsp.DidCloseTextDocumentNotification.method).register(registration);
    this.client.getFeature(lsp.DefinitionRequest.method).register(registration);
    this.client.getFeature(lsp.HoverRequest.method).register(registration);
    this.client.getFeature(lsp.DidChangeTextDocumentNotification.method).register({
      id: registration.id,
      registerOptions: { documentSelector: CPP, syncKind: lsp.TextDocumentSyncKind.Incremental },
    });
  }

  /** A server that has been started again knows nothing of the last one's registrations. */
  forget(): void {
    this.isAttached = false;
  }

  /** Whether the server has the text of this document, saved or not. */
  isFollowed(document: vscode.TextDocument): boolean {
    return this.isAttached && vscode.languages.match(CPP, document) > 0;
  }
}
