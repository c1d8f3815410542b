// The packaged extension in code-server on loopback, seen through Chromium.

import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import * as fs from "node:fs";
import * as path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { type Browser, chromium, type Page } from "playwright-core";

const ROWS = ".quick-input-list .monaco-list-row";
const SETTINGS = {
  "security.workspace.trust.startupPrompt": "never",
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.reduceMotion": "on",
  "editor.cursorBlinking": "solid",
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "files.autoSave": "off",
  "git.enabled": false,
  "terminal.integrated.gpuAcceleration": "off",
  "terminal.integrated.localEchoEnabled": "off",
};

export function write(file: string, text: string, mode = 0o644) {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, text, { mode });
}

/** Retries until `check` stops throwing. */
export async function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  for (const end = Date.now() + 45_000; ; await sleep(150)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

export class Workbench {
  page!: Page;
  private server?: ChildProcess;
  private browser?: Browser;

  /** Everything that code-server keeps goes under `home`. */
  constructor(private readonly home: string) {}

  async start(folder: string, extensions: string[]) {
    write(path.join(this.home, "data/User/settings.json"), JSON.stringify(SETTINGS));
    const password = randomUUID();
    const env = { ...process.env, PASSWORD: password, EXTENSIONS_GALLERY: "{}", TDREPL_HISTORY: "" };
    const own = [`--config=${this.home}/config.yaml`, `--user-data-dir=${this.home}/data`];
    const installs = extensions.map((file) => `--install-extension=${file}`);
    execFileSync("code-server", [...own, ...installs], { env, timeout: 120_000 });
    const quiet = ["--disable-telemetry", "--disable-update-check", "--disable-proxy"];
    this.server = spawn("code-server", [...own, ...quiet, "--bind-addr=127.0.0.1:0"], { env, detached: true });
    // It has a process group of its own, which an interrupt of the tests would miss.
    for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => this.stop().finally(() => process.exit(1)));
    let log = "";
    for (const stream of [this.server.stdout, this.server.stderr]) stream?.on("data", (text) => (log += text));
    const address = await eventually(() => /http:\/\/127\.0\.0\.1:\d+/.exec(log)?.[0] ?? Promise.reject(Error(log)));
    await this.browse(address, password, folder);
  }

  private async browse(address: string, password: string, folder: string) {
    const executablePath = process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
    const args = ["--disable-gpu", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
    this.browser = await chromium.launch({ executablePath, args });
    this.page = await this.browser.newPage({ viewport: { width: 1400, height: 1000 } });
    this.page.setDefaultTimeout(45_000);
    await this.page.request.post(`${address}/login`, { form: { password } });
    await this.page.goto(`${address}/?folder=${encodeURIComponent(folder)}`);
    await this.page.locator(".explorer-item").first().waitFor({ timeout: 120_000 });
  }

  async stop() {
    await this.browser?.close();
    if (this.server?.pid && this.server.exitCode === null) {
      process.kill(-this.server.pid, "SIGKILL");
      await once(this.server, "exit");
    }
  }

  /** Picks the row with `label` from the list that is open. */
  async pick(label: string) {
    await this.page.locator(ROWS, { hasText: label }).first().click();
  }

  /** The list leaves out what is still loading when it opens, and closes if the focus moves, so it is opened again. */
  private async quickOpen(text: string, label: string) {
    await eventually(async () => {
      if (await this.page.locator(".quick-input-widget").isVisible()) await this.page.keyboard.press("Escape");
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(text, { timeout: 10_000 });
      await this.page.locator(ROWS, { hasText: label }).first().click({ timeout: 10_000 });
    });
  }

  async run(command: string) {
    await this.quickOpen(`>${command}`, command);
  }

  /** Opens a file with the cursor at a line and column, counted from 1. */
  async open(file: string, line = 1, column = 1) {
    await this.quickOpen(`${file}:${line}:${column}`, path.basename(file));
    await this.shows(".editor-group-container.active .tab.active", path.basename(file));
    await this.shows("#status\\.editor\\.selection", `Ln ${line}, Col ${column}`);
  }

  /** Waits until what `selector` finds has some text. */
  async shows(selector: string, wanted: string | RegExp) {
    await eventually(async () => {
      const text = await this.text(selector);
      if (typeof wanted === "string" ? !text.includes(wanted) : !wanted.test(text)) {
        throw Error(`${selector} should show ${wanted}, but shows:\n${text}`);
      }
    });
  }

  async text(selector: string) {
    return (await this.page.locator(selector).allInnerTexts()).join("\n").replaceAll("\u00a0", " ");
  }
}
