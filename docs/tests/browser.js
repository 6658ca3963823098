// Chromium, on the built site. It is opened from its files, as a reader without a server would.

import fs from "node:fs";
import path from "node:path";
import { after } from "node:test";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";
import { BOOK } from "../site/files.js";

export const DESK = { width: 1280, height: 900 };
export const PHONE = { width: 390, height: 844 };

function executable() {
  const folders = process.env.PATH.split(path.delimiter);
  const onPath = folders.map((folder) => path.join(folder, "chromium")).find(fs.existsSync);
  const found = process.env.CHROMIUM ?? onPath;
  if (!found) throw new Error("put chromium on the PATH, or set CHROMIUM to a browser's path");
  return found;
}

const browser = await chromium.launch({ executablePath: executable() });
after(() => browser.close());

export const addressOf = (file) => `${pathToFileURL(BOOK)}/${file}`;

/** A tab that is offline, and a list that collects its errors and its requests to other hosts. */
export async function newTab(options = {}) {
  const context = await browser.newContext({ viewport: DESK, offline: true, ...options });
  const tab = await context.newPage();
  const errors = [];
  const note = (text) => errors.push(`${tab.url()}: ${text}`);
  tab.on("pageerror", (error) => note(error.message));
  tab.on("console", (message) => message.type() === "error" && note(message.text()));
  tab.on("request", (request) => /^https?:/.test(request.url()) && note(request.url()));
  return { tab, errors };
}

export async function visit(tab, file) {
  await tab.goto(addressOf(file));
  await tab.evaluate(() => document.fonts.ready);
}
