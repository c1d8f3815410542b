// The grammar, with the C++ grammar that VS Code ships.

import * as assert from "node:assert/strict";
import * as fs from "node:fs";
import * as path from "node:path";
import { test } from "node:test";
import * as oniguruma from "vscode-oniguruma";
import * as textmate from "vscode-textmate";

const wasm = fs.readFileSync(require.resolve("vscode-oniguruma/release/onig.wasm"));
const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(wasm).then(() => oniguruma),
  loadGrammar: async (scope) => {
    const cpp = () => path.join(process.env.VSCODE_EXTENSIONS ?? "", "cpp/syntaxes/cpp.tmLanguage.json");
    const file = { "source.tablegen": "syntaxes/tablegen.json", "source.cpp": cpp() }[scope];
    return file ? JSON.parse(fs.readFileSync(file, "utf8")) : null;
  },
});

/** The scopes of the character after `‸`. */
async function scopes(marked: string) {
  const grammar = await registry.loadGrammar("source.tablegen");
  assert.ok(grammar);
  let state = textmate.INITIAL;
  for (const line of marked.split("\n")) {
    const { tokens, ruleStack } = grammar.tokenizeLine(line.replace("‸", ""), state);
    const column = line.indexOf("‸");
    if (column >= 0)
      return (
        tokens
          .find((token) => token.endIndex > column)
          ?.scopes.slice(1)
          .join(" ") ?? ""
      );
    state = ruleStack;
  }
  throw Error("no mark");
}

async function check(cases: Record<string, RegExp>) {
  for (const [marked, wanted] of Object.entries(cases)) assert.match(await scopes(marked), wanted, marked);
}

test("words and literals have their scopes", () =>
  check({
    "class ‸A<int n>;": /^entity.name.type.class/,
    "def ‸8bit;": /^variable.other.enummember/,
    "def : A<‸8bit>;": /^$/,
    "defvar a = ‸0b101;": /^constant.numeric/,
    "defvar a = ‸!add(1, 2);": /^support.function/,
    "def : A<(ins GPR:‸$in)>;": /^variable.parameter/,
    'def : A<"\\" ‸// b">;': /^string/,
    "‸#ifdef A": /^keyword.control.directive/,
    "/* /* */ ‸def */": /^comment/,
  }));

test("a code block is C++, and a description is not", () =>
  check({
    "code c = [{ ‸return 1; }];": /^meta.embedded.block.cpp .*keyword.control.return/,
    "code c = [{\n  ‸return 1;\n}];": /^meta.embedded.block.cpp .*keyword.control.return/,
    "let description = [{\n  It's to ‸return.\n}];": /^string.unquoted/,
  }));

test("C++ that does not balance ends with its block", () =>
  check({
    "code c = [{ if (a) { f( }]; ‸def A;": /^storage.type.tablegen$/,
    "code c = [{ // a }]; ‸def A;": /^storage.type.tablegen$/,
    "code c = [{ class A {\n  /* it's\n  f( }];\n‸def A;": /^storage.type.tablegen$/,
    "code c = [{}]; ‸def A;": /^storage.type.tablegen$/,
  }));
