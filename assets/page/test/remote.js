// Lets a Go test work Chromium. Each line in is a command, and each line out its answer.
//
//   node test/remote.js PATH-OF-CHROMIUM desk|sharer|phone|quest SPARING
//
// If SPARING is true, the browser leaves cores for the rest of a test: it does not optimise the program, and gives the page fewer frames.

import {createInterface} from "node:readline";
import {fileURLToPath} from "node:url";
import {chromium} from "playwright-core";

const [executablePath, device, sparing] = process.argv.slice(2);
const browser = await chromium.launch({
  executablePath,
  args: [
    "--use-angle=swiftshader", "--disable-gpu-compositing", "--enable-unsafe-swiftshader", "--use-fake-device-for-media-stream",
    // Only this answers the question of which screen to share, but it allows all else too.
    ...(device === "sharer" ? ["--use-fake-ui-for-media-stream"] : []),
    "--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync",
    // WebRTC may use loopback, and must announce nothing by mDNS.
    "--allow-loopback-in-peer-connection", "--disable-features=WebRtcHideLocalIpsWithMdns", ...(sparing === "true" ? ["--js-flags=--liftoff-only"] : []),
  ],
});
const screen = {
  desk: {viewport: process.env.TANDEM_SCREENSHOTS ? {width: 1280, height: 720} : {width: 900, height: 500}},
  phone: {viewport: {width: 390, height: 780}, deviceScaleFactor: process.env.TANDEM_SCREENSHOTS ? 2 : 1, isMobile: true, hasTouch: true},
  quest: {viewport: {width: 1280, height: 720}},
}[device === "sharer" ? "desk" : device];
const context = await browser.newContext({ignoreHTTPSErrors: true, permissions: ["microphone"], ...screen});
const page = await context.newPage(), cdp = await context.newCDPSession(page);
page.setDefaultTimeout(90_000);
await page.addInitScript(`window.sparing = ${sparing}`);
for (const path of ["watch.js", ...(device === "quest" ? ["../node_modules/iwer/build/iwer.min.js", "quest.js"] : [])]) {
  await page.addInitScript({path: fileURLToPath(new URL(path, import.meta.url))});
}

/** @type {string[]} */
const faults = [];
page.on("pageerror", (error) => faults.push(String(error.stack)));
page.on("console", (message) => {
  // A refusal or a lost connection is logged by the browser itself, and the page explains it.
  if (message.type() === "error" && !/^(Failed to load resource|WebSocket connection to)/.test(message.text())) faults.push(message.text());
});
page.on("request", (request) => {
  const own = request.isNavigationRequest() || new URL(request.url()).origin === new URL(page.url()).origin;
  if (!own) faults.push(`the page asked for ${request.url()}`);
});

/** @type {Record<string, (first: string, second: string) => Promise<unknown>>} */
const commands = {
  async open(url) {
    // A link that differs only after its # would not load a new page.
    await page.goto("about:blank");
    await page.goto(url);
  },
  click: (selector) => page.click(selector),
  fill: (selector, text) => page.fill(selector, text),
  run: (script) => page.evaluate(script),
  drive: (script) => new Function("page", "context", "cdp", `return (async () => {${script}})()`)(page, context, cdp),
  screenshot: async () => (await page.screenshot()).toString("base64"),
};

for await (const line of createInterface({input: process.stdin})) {
  const [name, first, second] = JSON.parse(line);
  const value = await commands[name](first, second).catch((error) => void faults.push(String(error)));
  console.log(JSON.stringify({value, faults: faults.splice(0)}));
}
await browser.close();
