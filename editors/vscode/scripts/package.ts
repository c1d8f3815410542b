// Builds tablegen.vsix for this platform. It holds $TDLSP and $TDREPL, or else release builds of the checkout.

import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import * as path from "node:path";
import { createVSIX } from "@vscode/vsce";

const REPOSITORY = path.resolve("../..");
const SUFFIX = process.platform === "win32" ? ".exe" : "";

function cargo(args: string[], output: "inherit" | "pipe"): string {
  return execFileSync("cargo", args, { cwd: REPOSITORY, encoding: "utf8", stdio: ["ignore", output, "inherit"] });
}

function build(program: string): string {
  cargo(["build", "--release", "--locked", "--bin", program], "inherit");
  const target = JSON.parse(cargo(["metadata", "--format-version=1", "--no-deps"], "pipe")).target_directory;
  return path.join(target, "release", program + SUFFIX);
}

function licence(name: string): string {
  return fs.readFileSync(path.join(REPOSITORY, name), "utf8");
}

fs.rmSync("bin", { recursive: true, force: true });
fs.mkdirSync("bin");
for (const program of ["tdlsp", "tdrepl"]) {
  fs.copyFileSync(process.env[program.toUpperCase()] || build(program), path.join("bin", program + SUFFIX));
}
fs.writeFileSync("LICENSE.txt", ["MIT OR Apache-2.0\n", licence("LICENSE-MIT"), licence("LICENSE-APACHE")].join("\n"));
void createVSIX({
  packagePath: "tablegen.vsix",
  target: `${process.platform}-${process.arch}`,
  dependencies: false,
  allowMissingRepository: true,
});
