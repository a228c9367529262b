// Drives Chromium as a person would, with real keys and clicks, over its debugging pipe.
const { spawn } = require("node:child_process");
const { mkdtempSync, writeFileSync } = require("node:fs");
const { resolve: fullPath } = require("node:path");

const FLAGS = `--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
--disable-component-update --disable-sync --remote-debugging-pipe`.split(/\s/);
const CODES = { Enter: 13, Tab: 9, Escape: 27, Backspace: 8, ArrowUp: 38, ArrowDown: 40 };
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

async function eventually(what, holds) {
  for (const began = Date.now(); Date.now() - began < 60_000; await pause(20)) {
    const value = await holds();
    if (value) return value;
  }
  throw new Error(`never happened: ${what}`);
}

function launch() {
  const own = [`--user-data-dir=${fullPath(mkdtempSync("profile-"))}`, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  const chromium = spawn("chromium", [...FLAGS, ...own], { stdio: ["ignore", "ignore", "ignore", "pipe", "pipe"] });
  const [waiting, errors] = [new Map(), []];
  let [last, unread] = [0, ""];
  chromium.stdio[4].setEncoding("utf8").on("data", (text) => {
    const messages = (unread + text).split("\0");
    unread = messages.pop();
    for (const { id, result, error, method, params } of messages.map((message) => JSON.parse(message))) {
      if (method === "Runtime.exceptionThrown") errors.push(params.exceptionDetails.exception?.description);
      waiting.get(id)?.[error ? 1 : 0](error ? new Error(error.message) : result);
    }
  });
  const send = (method, params, sessionId) =>
    new Promise((resolve, reject) => {
      waiting.set(++last, [resolve, reject]);
      chromium.stdio[3].write(`${JSON.stringify({ id: last, method, params, sessionId })}\0`);
    });
  const close = () => new Promise((resolve) => chromium.on("exit", resolve) && send("Browser.close"));
  return { send, errors, close };
}

async function openTab(send, address, width = 1280) {
  const { targetId } = await send("Target.createTarget", { url: "about:blank", newWindow: true });
  const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
  const call = (method, params) => send(method, params, sessionId);
  const quoted = JSON.stringify;
  const tab = {
    call,
    async read(expression) {
      const { result, exceptionDetails } = await call("Runtime.evaluate", { expression, returnByValue: true, awaitPromise: true });
      if (exceptionDetails) throw new Error(`${expression}: ${exceptionDetails.exception.description}`);
      return result.value;
    },
    all: (selector, part = "textContent") => tab.read(`[...document.querySelectorAll(${quoted(selector)})].map((it) => it.${part})`),
    text: async (selector) => (await tab.all(selector)).join("\n"),
    shows: (selector, text = "") => eventually(`${selector} shows "${text}"`, async () => (await tab.all(selector)).some((its) => its.includes(text))),
    async place(selector, text = "") {
      await tab.shows(selector, text);
      return tab.read(`{ const it = [...document.querySelectorAll(${quoted(selector)})].find((one) => one.textContent.includes(${quoted(text)}));
        it.scrollIntoView({ block: "center" });
        const { x, y, width, height } = it.getClientRects()[0];
        ({ x: x + width / 2, y: y + height / 2 }) }`);
    },
    async click(selector, text) {
      const at = { ...(await tab.place(selector, text)), button: "left", clickCount: 1 };
      await Promise.all(["mousePressed", "mouseReleased"].map((type) => call("Input.dispatchMouseEvent", { type, ...at })));
    },
    wheel: async (selector) => call("Input.dispatchMouseEvent", { type: "mouseWheel", deltaX: 0, deltaY: -120, ...(await tab.place(selector)) }),
    press(key, modifiers = 0) {
      const named = { key, modifiers, windowsVirtualKeyCode: CODES[key] };
      const text = key === "Enter" ? "\r" : key in CODES ? undefined : key;
      return Promise.all([call("Input.dispatchKeyEvent", { type: "keyDown", text, ...named }), call("Input.dispatchKeyEvent", { type: "keyUp", ...named })]);
    },
    // All at once, as a fast typist waits for nothing.
    type: (text) => Promise.all([...text].map((key) => tab.press({ "\n": "Enter", "\t": "Tab" }[key] ?? key))),
    choose: (selector, value) => tab.read(`Object.assign(document.querySelector(${quoted(selector)}), { value: ${quoted(value)} }).dispatchEvent(new Event("input"))`),
    async open(url) {
      await tab.read("window.isOld = true");
      await call(...(url ? ["Page.navigate", { url }] : ["Page.reload"]));
      await eventually("the page loads", () => tab.read("!window.isOld && document.readyState === 'complete'").catch(() => false));
    },
    photograph: async (file) => writeFileSync(file, (await call("Page.captureScreenshot")).data, "base64"),
  };
  await call("Runtime.enable");
  await call("Emulation.setFocusEmulationEnabled", { enabled: true });
  await call("Emulation.setDeviceMetricsOverride", { width, height: 800, deviceScaleFactor: 1, mobile: false });
  await tab.open(address);
  return tab;
}

/** Starts `homeplate review`, and gives its process and its address. */
function review(folder) {
  const server = spawn("homeplate", ["review", folder, "--no-open"], { stdio: ["ignore", "pipe", "inherit"] });
  process.on("exit", () => server.kill());
  const stop = (signal) => new Promise((resolve) => server.on("exit", resolve).kill(signal));
  return new Promise((resolve, reject) => {
    server.on("exit", () => reject(new Error("review ended")));
    server.stdout.once("data", (text) => resolve({ stop, address: `${text}`.split("\n")[0] }));
  });
}

/** Runs a script that is given a way to open tabs. An error in it, or in a page, fails the process. */
async function browse(use) {
  const { send, errors, close } = launch();
  await use((address, width) => openTab(send, address, width)).catch((error) => errors.push(error.stack));
  await close();
  errors.forEach((error) => console.error(error));
  process.exit(errors.length ? 1 : 0);
}

module.exports = { browse, eventually, review };
