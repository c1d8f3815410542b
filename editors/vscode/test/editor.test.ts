// One sitting with the example target. It starts in a workspace that is not trusted.

import * as assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as os from "node:os";
import * as path from "node:path";
import { after, before, beforeEach, type TestContext, test } from "node:test";
import { pathToFileURL } from "node:url";
import { createVSIX } from "@vscode/vsce";
import { eventually, Workbench, write } from "./workbench";

const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "tdlsp-")));
const folder = path.join(home, "toy target");
const marker = path.join(home, "the workspace's server ran");
const code = new Workbench(home);

const ROOT = "#tdlsp\\.tablegen\\.root";
const PROBLEMS = "#status\\.problems";
const SOURCE = ".editor-group-container.active .view-lines";
const VIEW = '.monaco-editor[data-uri^="tablegen-view:"] .view-lines';
const TERMINAL = ".terminal-wrapper.active .xterm-rows";
const NOTICES = ".notification-list-item-message";
const SUGGESTIONS = ".suggest-widget.visible";
const SUGGESTED = `${SUGGESTIONS} .monaco-list-row.focused .label-name`;

const SETTINGS = path.join(folder, ".vscode/settings.json");
const CORE = 'include "ToyCore.td"\n';

const USES =
  "unsigned move() { return Toy::MOVE; }\n#define CASE(X) case Toy::MO##X:\nCASE(VE)\nvoid printSource() {}\n";

const press = (key: string) => code.page.keyboard.press(key);
const type = (text: string) => code.page.keyboard.type(text);
const useServer = (server: string) => write(SETTINGS, JSON.stringify({ "tablegen.server.path": server }));

/** Adds to the workspace's settings until the test ends. */
function useSettings(context: TestContext, more: object): void {
  const before = fs.readFileSync(SETTINGS, "utf8");
  context.after(() => write(SETTINGS, before));
  write(SETTINGS, JSON.stringify({ ...JSON.parse(before), ...more }));
}

/** Opens a file with the cursor at the start of `text`. */
async function goTo(file: string, text: string) {
  const source = fs.readFileSync(path.join(folder, file), "utf8");
  assert.ok(source.includes(text), `${file} lacks ${text}`);
  const lines = source.slice(0, source.indexOf(text)).split("\n");
  await code.open(file, lines.length, (lines.at(-1)?.length ?? 0) + 1);
  await code.shows(ROOT, "Toy.td");
}

/** Opens a new root with the cursor on its last line, which is empty. */
async function startRoot(file: string): Promise<void> {
  write(path.join(folder, file), CORE);
  await code.open(file, 2);
}

async function savesAs(file: string, wanted: string): Promise<void> {
  await press("Control+s");
  await eventually(() => assert.equal(fs.readFileSync(path.join(folder, file), "utf8"), wanted));
}

/** Types, and waits for the suggestion that Enter would take. Fast keys can leave no list, so the last is typed again. */
async function typeUntil(text: string, suggestion: string): Promise<void> {
  await type(text);
  await eventually(async () => {
    try {
      await code.page.locator(SUGGESTED, { hasText: new RegExp(`^${suggestion}$`) }).waitFor({ timeout: 5_000 });
    } catch (error) {
      assert.equal(await code.text(SUGGESTED), "");
      await press("Backspace");
      await type(text.slice(-1));
      throw error;
    }
  });
}

/** Asks for suggestions, since a list that is not there might only be late. */
async function typeUnsuggested(text: string): Promise<void> {
  await type(text);
  await press("Control+Space");
  await code.shows(SUGGESTIONS, "No suggestions.");
}

/** An empty extension with the name of LLVM's. */
async function standInForMlir() {
  const cwd = path.join(home, "mlir");
  const manifest = { name: "vscode-mlir", publisher: "llvm-vs-code-extensions", version: "0.0.1" };
  write(
    path.join(cwd, "package.json"),
    JSON.stringify({ ...manifest, engines: { vscode: "*" }, files: ["package.json"] }),
  );
  const packagePath = path.join(home, "mlir.vsix");
  await createVSIX({ cwd, packagePath, dependencies: false, allowMissingRepository: true, skipLicense: true });
  return packagePath;
}

/** F6 asks to rename `Made` on line 2 of Named.td, types a comment when that is over, and asks again on line 1. */
function bindRenames(): void {
  const uri = pathToFileURL(path.join(folder, "Named.td")).href;
  const rename = (line: number): object => ({
    command: "tablegen.rename",
    args: { uri, position: { line, character: 6 }, name: "Made" },
  });
  const commands = [rename(1), { command: "type", args: { text: "/**/" } }, rename(0)];
  const binding = { key: "f6", command: "runCommands", args: { commands } };
  write(path.join(home, "data/User/keybindings.json"), JSON.stringify([binding]));
}

before(async () => {
  fs.cpSync("../../examples/toy", folder, { recursive: true });
  write(path.join(folder, "Other.td"), 'include "ToyCore.td"\ninclude "ToyRegisters.td"\n');
  write(path.join(folder, "Old.td"), "class Old { int Width = !mul(6, 7); }\ndef Gone : Old;\ndef Typo : Olt;\n");
  write(path.join(folder, "tablegen.toml"), "");
  write(path.join(folder, "Uses.cpp"), USES);
  write(path.join(folder, "server"), `#!/bin/sh\n: > "${marker}"\nexec "${path.resolve("bin/tdlsp")}"\n`, 0o755);
  useServer("./server");
  bindRenames();
  const git = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
  for (const args of ["init -q", "add .", "commit -qm toy"]) {
    execFileSync("git", [...git, ...args.split(" ")], { cwd: folder });
  }
  await code.start(folder, [path.resolve("tablegen.vsix"), await standInForMlir()]);
});

beforeEach(async () => {
  await press("Escape");
  while ((await code.page.locator(".tab").count()) > 0) {
    await code.run("View: Revert and Close Editor");
  }
});

after(async () => {
  await code.stop();
  fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
});

test("it says how to turn off one of two servers", async () => {
  await code.open("Toy.td");
  await code.shows(ROOT, "Toy.td");
  await code.run("Notifications: Show Notifications");
  await code.shows(NOTICES, "MLIR extension also serves .td files");
  await code.run("Notifications: Clear All Notifications");
});

test("a workspace chooses the server only once it is trusted", async () => {
  await code.open("Toy.td");
  await code.shows(ROOT, "Toy.td");
  assert.ok(!fs.existsSync(marker));
  await code.run("Workspaces: Manage Workspace Trust");
  await code.page.locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust$/ }).click();
  await eventually(() => assert.ok(fs.existsSync(marker)));
  await code.run("View: Close Editor");
});

test("an included file opens in its root, with no problems", async () => {
  await code.open("ToyInstructions.td");
  await code.shows(ROOT, "Toy.td");
  await code.shows(".codelens-decoration", "3 records");
  await code.shows(PROBLEMS, /^\s*0\s+0/);
});

test("the hover of a domain shows its bits and its C++ name", async () => {
  await goTo("ToyFormats.td", "VectorDomain");
  await code.run("Show or Focus Hover");
  await code.shows(".monaco-hover", /TSFlags[\s\S]*DomainVector|DomainVector[\s\S]*TSFlags/);
});

test("a name that a defm makes leads into the multiclass", async () => {
  await goTo("ToyInstructions.td", "ADDrr");
  await code.run("Go to Definition");
  await code.shows("#status\\.editor\\.selection", "Ln 6, Col 7");
});

test("a generated name in C++ has a hover, and leads to its def", async () => {
  await code.open("Uses.cpp", 1, 32);
  await code.run("Show or Focus Hover");
  await code.shows(".monaco-hover", "move $rd, $rs");
  await press("Escape");
  await code.run("Go to Definition");
  await code.shows(".editor-group-container.active .tab.active", "ToyInstructions.td");
});

test("the name of a method leads to its C++", async () => {
  await goTo("ToyOperands.td", "printSource");
  await code.run("Go to Definition");
  await code.shows("#status\\.editor\\.selection", "Ln 4, Col 6");
});

test("a rename edits unsaved C++, and asks about a possible use", async () => {
  await code.open("Uses.cpp");
  await type("/**/");
  await goTo("ToyInstructions.td", "MOVE :");
  await press("F2");
  await code.page.locator(".rename-box input").fill("MOVED");
  await press("Enter");
  await code.shows(".bulk-edit-panel", "CASE(VE");
  await code.page.locator(".bulk-edit-panel .monaco-button", { hasText: "Apply" }).click();
  await code.shows(SOURCE, "def MOVED :");
  await code.open("Uses.cpp");
  await code.shows(SOURCE, /\/\*\*\/unsigned move\(\) \{ return Toy::MOVED; \}[\s\S]*CASE\(VE\)/);
  await code.run("File: Revert File");
  execFileSync("git", ["checkout", "-q", "Uses.cpp", "*.td"], { cwd: folder });
});

test("renaming a file updates its include", async () => {
  write(path.join(folder, "Leaf.td"), "class Leaf;\n");
  write(path.join(folder, "Stem.td"), 'include "Leaf.td"\n');
  await code.open("Leaf.td");
  await code.shows(ROOT, "Stem.td");
  await code.page.locator(".explorer-item", { hasText: "Leaf.td" }).click();
  await press("F2");
  await type("Twig\n");
  await code.page.locator(".monaco-dialog-box .monaco-button", { hasText: "OK" }).click();
  await code.open("Stem.td");
  await code.shows(SOURCE, 'include "Twig.td"');
});

test("extracting an operand class goes on to rename it", async () => {
  await goTo("ToyOperands.td", "ScalarSrc :");
  await code.run("Refactor...");
  await code.shows(".action-widget .focused", "Extract operand class");
  await press("Enter");
  await code.page.locator("input.rename-input:focus").fill("Source");
  await press("Enter");
  await code.shows(SOURCE, /class Source</);
  await code.shows(SOURCE, /def ScalarSrc\s*: Source</);
});

test("a refused extraction says why once, and renames nothing", async () => {
  const operands = `class P { int X = 0; int Y = 0; }
def ASrc : P { let X = 1; let Y = 2; }
def BSrc : P { let X = 1; let Y = 2; }
`;
  write(path.join(folder, "refused/ops.td"), operands);
  write(path.join(folder, "refused/a.td"), 'include "ops.td"\n');
  write(path.join(folder, "refused/b.td"), 'include "ops.td"\nclass SrcBase; def more : SrcBase;\n');
  await code.run("Notifications: Clear All Notifications");
  await code.open("refused/ops.td", 2, 5);
  await code.run("Refactor...");
  await code.shows(".action-widget .focused", "Extract");
  await press("Enter");
  await code.shows(NOTICES, "was not applied");
  // A rename would take these keys.
  await press("End");
  await type(" // kept");
  await savesAs("refused/ops.td", operands.replace("2; }", "2; } // kept"));
  await code.run("Notifications: Show Notifications");
  // The notice about the MLIR extension may be in the list too.
  const once = /^(?!(?:.*SrcBase){2}).*Extract[^\n]* was not applied: [^\n]*SrcBase/s;
  await code.shows(`.notifications-center ${NOTICES}`, once);
  await code.run("Notifications: Clear All Notifications");
});

test("the rename after an extraction starts only on the name that was made", async () => {
  write(path.join(folder, "Named.td"), "class Made;\nclass MadeByHand;\n");
  await code.open("Named.td", 3);
  await code.shows(ROOT, "Named.td");
  await press("F6");
  await code.page.locator("input.rename-input:focus").fill("Source");
  await press("Enter");
  await code.shows(SOURCE, "class Source;");
  await savesAs("Named.td", "class Source;\nclass MadeByHand;\n/**/");
});

test("an error comes and goes", async () => {
  await goTo("ToyFormats.td", "2>;\ndef ShortForm");
  await type("1");
  await code.shows(PROBLEMS, /^\s*1\s/);
  await press("Backspace");
  await code.shows(PROBLEMS, /^\s*0\s/);
});

test("errors stay when a file with + and @ in its path is opened", async () => {
  write(path.join(folder, "c++@2/Top.td"), 'include "a+b@c.td"\n');
  write(path.join(folder, "c++@2/a+b@c.td"), "def A : Missing;\n");
  await code.open("Top.td", 2);
  await code.shows(PROBLEMS, /^\s*2\s/);
  await code.run("View: Keep Editor");
  await code.run("Go to Next Problem in Files");
  await code.run("Go to Next Problem in Files");
  await code.shows(".tab.active", "a+b@c.td");
  await code.shows(ROOT, "Top.td");
  // An error elsewhere comes after whatever the opening has sent.
  await code.run("View: Keep Editor");
  await code.open("Top.td", 2);
  await type("def B : Later;");
  await code.run("View: Focus Problems");
  await code.shows(".markers-panel", /`Later`/);
  await code.shows(".markers-panel", /a\+b@c\.td\s*c\+\+@2\s+1\s[^`]*`Missing`/);
  // The `include` is no longer marked, since its error shows in an open file.
  await code.shows(PROBLEMS, /^\s*2\s/);
  await code.run("View: Toggle Problems");
});

test("an old revision gets hover, but no edits and no problems", async (context) => {
  write(path.join(folder, "Old.td"), "def Present;\n");
  useSettings(context, { "git.enabled": true });
  // The branch gets a star once git has seen the change.
  await code.shows("#status\\.scm\\.0", "*");
  await code.open("Old.td");
  await code.run("Git: Open Changes");
  await code.page.locator(".editor.original .view-lines").getByText("Gone").click();
  await code.run("Show or Focus Hover");
  await code.shows(".monaco-hover", "42");
  await code.shows(PROBLEMS, /^\s*0\s+0/);
  await press("Escape");
  await press("F2");
  await type("x");
  await code.shows(".monaco-editor-overlaymessage", /read-only/);
});

test("Enter after a whole word makes a new line", async (context) => {
  // Whether a line is indented before the next key would be a race.
  useSettings(context, { "[tablegen]": { "editor.formatOnType": false } });
  await startRoot("Typed.td");
  await code.shows(ROOT, "Typed.td");
  await typeUnsuggested("def riscv_div");
  await typeUntil("\n: SDNode", "SDNode");
  await typeUnsuggested("\n;\ndef a");
  await typeUntil("\n: SDNode;\nlet Size = 4 in", "in");
  await typeUntil("\ndef DIV : Instruction", "Instruction");
  await type("\n{ let Pattern = [(riscv_div a)]; }");
  await typeUntil("\nforeach i = [1, 2] in", "in");
  await typeUntil("\nif !eq(i, 1) then", "then");
  await typeUntil("\ndef One;\nelse", "else");
  await typeUntil("\ndef", "def");
  await typeUnsuggested("\nas");
  await type("\n;\n");
  const typed = `def riscv_div
: SDNode
;
def a
: SDNode;
let Size = 4 in
def DIV : Instruction
{ let Pattern = [(riscv_div a)]; }
foreach i = [1, 2] in
if !eq(i, 1) then
def One;
else
def
as
;
`;
  await savesAs("Typed.td", CORE + typed);
});

test("new lines are indented, and `<` is not closed for the user", async () => {
  await startRoot("Indented.td");
  await code.shows(ROOT, "Indented.td");
  const lines = ["def", "  : Pat<(add 1, 2),", "        (set 3)>;", "def Last;"];
  for (const [index, line] of lines.entries()) {
    const column = line.length - line.trimStart().length + 1;
    await code.shows("#status\\.editor\\.selection", new RegExp(`Ln ${index + 2}, Col ${column}$`));
    await type(line.trimStart());
    await press("Escape");
    await press("Enter");
  }
  await savesAs("Indented.td", `${CORE}${lines.join("\n")}\n`);
});

test("a description opens on Enter, and C++ and a wrapped operand keep their brackets", async () => {
  const start = "def A {\n  dag d = (add a, b);\n  code description = ;\n}\n";
  write(path.join(folder, "Brackets.td"), start);
  await code.open("Brackets.td", 2, 19);
  await code.shows(ROOT, "Brackets.td");
  await type("(not ");
  await press("ArrowRight");
  await type(")");
  await code.open("Brackets.td", 3, 22);
  await type("[{");
  await code.shows(SOURCE, "[{}];");
  await type("\na < b");
  await savesAs("Brackets.td", start.replace("b);", "(not b));").replace("= ;", "= [{\n    a < b\n  }];"));
});

test("an include is completed folder by folder, or its file is created", async () => {
  write(path.join(folder, "deep/er/Part.td"), "");
  await startRoot("Includer.td");
  await code.shows(ROOT, "Includer.td");
  await typeUntil('include "dee', "deep/");
  for (const next of ["er/", "Part.td"]) {
    await press("Tab");
    await code.shows(SUGGESTED, next);
  }
  await press("Tab");
  await press("End");
  await type('\ninclude "Fresh.td"');
  await code.shows(PROBLEMS, /^\s*1\s/);
  await code.run("Quick Fix...");
  await code.shows(".action-widget .focused", "Create `Fresh.td`");
  await press("Enter");
  await code.shows(PROBLEMS, /^\s*0\s/);
  await code.open("Includer.td");
  await savesAs("Includer.td", `${CORE}include "deep/er/Part.td"\ninclude "Fresh.td"`);
});

test("a dialect starts in an empty file, from the installed MLIR", async () => {
  write(path.join(folder, "dialect/Poly.td"), "");
  await code.open("Poly.td");
  await code.shows(ROOT, "Poly.td");
  await typeUntil("def Poly : Dialect", "Dialect");
  await press("Tab");
  await code.shows(SOURCE, 'include "mlir/IR/DialectBase.td"');
});

test("Enter completes a part of a name, and a snippet where a statement starts", async () => {
  await startRoot("Completed.td");
  await code.shows(ROOT, "Completed.td");
  await typeUntil("def A : Instru", "Instruction");
  await typeUntil("\n; // first\npat", "pat");
  await press("Enter");
  await savesAs("Completed.td", `${CORE}def A : Instruction; // first\ndef : Pat<(source),\n          (result)>;`);
});

test("snippets work without the server", async (context) => {
  await startRoot("Alone.td");
  await code.shows(ROOT, "Alone.td");
  useSettings(context, { "tablegen.server.enabled": false });
  await code.page.locator(ROOT).waitFor({ state: "hidden" });
  await typeUntil("defm", "defm");
  await press("Enter");
  await press("Escape");
  await press("Home");
  await press("Shift+End");
  await code.run("Snippets: Surround with Snippet...");
  await code.pick("Repeat statements");
  await savesAs("Alone.td", `${CORE}foreach i = 0...7 in {\n  defm Name : Multiclass<>;\n}`);
});

test("a mistake in tablegen.toml is shown before it is saved", async () => {
  await code.open("tablegen.toml");
  await type("nonsense = 1");
  await code.shows(PROBLEMS, /[1-9]/);
});

test("a lens opens an expansion, which follows its defm through edits", async () => {
  await goTo("ToyInstructions.td", 'add", add>');
  await code.page.locator(".codelens-decoration a", { hasText: "3 records" }).first().click();
  await code.shows(VIEW, '"add $rd, $rs1, $rs2"');
  await goTo("ToyInstructions.td", "let setsCarry");
  await type("def A;\ndef B;\n");
  await code.open("ToyInstructions.td", 23, 29);
  await type("x");
  await code.shows(VIEW, '"xadd $rd, $rs1, $rs2"');
});

test("an expansion stays with its statement when that is deleted, restored or moved on disk", async () => {
  const file = path.join(folder, "Kept.td");
  const pattern = (source: string): string => `def : Pat<(${source}), (set 2)>;\n`;
  const root = (...sources: string[]): string => CORE + sources.map(pattern).join("");
  write(file, root("add 1", "sub 1"));
  await code.open("Kept.td", 2);
  await code.run("TableGen: Show Record or Expansion");
  await code.shows(VIEW, "(add 1)");
  await press("Control+Shift+k");
  await code.shows(VIEW, /Out of date/);
  assert.match(await code.text(VIEW), /\(add 1\)/);
  await press("Control+z");
  await code.shows(VIEW, /^(?!.*Out of date).*\(add 1\)/s);
  // A statement without a name is found after an edit only by its place.
  await code.open("Kept.td", 2, 17);
  await type("3");
  await code.shows(VIEW, "(add 13)");
  await savesAs("Kept.td", root("add 13", "sub 1"));
  const moved = Number(/anonymous_(\d+)/.exec(await code.text(VIEW))?.[1]) + 2;
  write(file, root("shl 1", "sub 1", "add 13", "or 1"));
  await code.shows(VIEW, new RegExp(`^(?!.*Out of date)(?=.*anonymous_${moved}).*\\(add 13\\)`, "s"));
  await code.open("Kept.td", 4, 18);
  await type("4");
  await code.shows(VIEW, "(add 134)");
});

test("a record is shown by its name", async () => {
  await code.open("Toy.td");
  await code.run("TableGen: Show Record by Name...");
  await code.shows(".quick-input-message", "The name of a record");
  await type("SUBvv\n");
  await code.shows(VIEW, "Domain D = VectorDomain;");
});

test("the records changed since HEAD include unsaved text, and lead to their places", async () => {
  await goTo("ToyInstructions.td", "move $rd");
  await type("x");
  await code.run("TableGen: Show Records Changed Since HEAD");
  await code.shows(VIEW, "MOVE");
  await code.shows(VIEW, "xmove");
  assert.equal(await code.page.locator(`${VIEW} .unexpected-closing-bracket`).count(), 0);
  await code.open("ToyInstructions.td");
  // A link is drawn anew under the mouse, so a click that checks its target may lose it.
  const link = code.page.locator(`${VIEW} .detected-link`).first();
  await link.click({ modifiers: ["Control"], force: true });
  await code.shows("#status\\.editor\\.selection", /Ln \d\d, Col 1/);
  await code.shows(VIEW, "xmove");
});

test("the status bar switches the root", async () => {
  await code.open("ToyRegisters.td");
  let current = "Toy.td";
  for (const root of ["Other.td", "Toy.td"]) {
    await code.shows(ROOT, current);
    await code.page.locator(ROOT).click();
    // The rows of the last list stay on show until the new ones come, with the current root first.
    await code.shows(".quick-input-list .monaco-list-row[data-index='0']", current);
    await code.pick(root);
    current = root;
  }
  await code.shows(ROOT, current);
});

test("the prompt opens on the root, takes a selection, and leaves no shell", async () => {
  await code.open("ToyOperands.td");
  await code.run("TableGen: Open Prompt on This Root");
  await code.shows(TERMINAL, "td>");
  await type("SUBvv.AsmString\n");
  await code.shows(TERMINAL, "vsub $rd");
  await press("Control+d");
  await code.page.locator(TERMINAL).waitFor({ state: "detached" });
  await code.open("ToyOperands.td");
  await code.page.keyboard.insertText("!mul(1111,\n\tLOAD.Size)\n");
  await press("Control+Shift+Home");
  await press("Shift+Enter");
  await code.shows(TERMINAL, "4444");
  await code.run("Terminal: Kill All Terminals");
});

test("a restart starts a new server", async () => {
  await code.open("ToyOperands.td");
  fs.rmSync(marker);
  await code.run("TableGen: Restart Server");
  await eventually(() => assert.ok(fs.existsSync(marker)));
  await code.shows(ROOT, "Toy.td");
});

test("a missing server gets a message that says what to do", async () => {
  await code.open("Toy.td");
  useServer("no-such-server");
  await code.shows(NOTICES, /"no-such-server", which is not a program\. Correct it/);
  await code.shows(ROOT, "tdlsp");
  useServer("");
  await code.shows(ROOT, "Toy.td");
});
