// Lets a Go test work Chromium. Each line in is a command, and each line out its answer.
//
//   node test/remote.js PATH-OF-CHROMIUM

import {createInterface} from "node:readline";
import {fileURLToPath} from "node:url";
import {chromium} from "playwright-core";

const browser = await chromium.launch({
  executablePath: process.argv[2],
  args: [
    "--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--use-fake-device-for-media-stream", "--use-fake-ui-for-media-stream",
    "--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync",
  ],
});
const page = await browser.newPage({ignoreHTTPSErrors: true, viewport: {width: 1280, height: 640}});
for (const path of ["../node_modules/iwer/build/iwer.min.js", "emulator.js"]) {
  await page.addInitScript({path: fileURLToPath(new URL(path, import.meta.url))});
}

/** @type {string[]} */
const faults = [];
page.on("pageerror", (error) => faults.push(String(error.stack)));
page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
page.on("request", (request) => {
  const own = request.isNavigationRequest() || new URL(request.url()).origin === new URL(page.url()).origin;
  if (!own) faults.push(`the page asked for ${request.url()}`);
});

/** @type {Record<string, (first: string, second: string) => Promise<unknown>>} */
const commands = {
  open: async (url) => void (await page.goto(url)),
  click: (selector) => page.click(selector),
  fill: (selector, text) => page.fill(selector, text),
  run: (script) => page.evaluate(script),
  screenshot: async () => (await page.screenshot()).toString("base64"),
};

for await (const line of createInterface({input: process.stdin})) {
  const [name, first, second] = JSON.parse(line);
  const value = await commands[name](first, second).catch((error) => void faults.push(String(error)));
  console.log(JSON.stringify({value, faults: faults.splice(0)}));
}
await browser.close();
