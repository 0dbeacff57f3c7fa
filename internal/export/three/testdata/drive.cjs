// Drives one page of Chromium. Each line of input is [command, ...arguments], and gets one line of output.
const { chromium } = require("playwright-core");

(async () => {
  const [executablePath, ...args] = process.argv.slice(2);
  const browser = await chromium.launch({ executablePath, args });
  const page = await browser.newPage({ viewport: { width: 320, height: 180 } });
  // An address may bring a script after its #, which runs before the page's own.
  await page.addInitScript("(0, eval)(decodeURIComponent(location.hash.slice(1)))");
  page.setDefaultTimeout(120000);
  const [complaints, requests] = [[], []];
  page.on("pageerror", (error) => complaints.push(error.stack));
  page.on("console", (m) => ["error", "warning"].includes(m.type()) && !/GPU stall|KHR_parallel/.test(m.text()) && complaints.push(m.text()));
  page.on("request", (request) => requests.push(new URL(request.url()).pathname));
  const commands = {
    open: (url) => page.goto(url).then(() => {}),
    click: (selector) => page.click(selector),
    size: (width, height) => page.setViewportSize({ width, height }),
    run: (code) => page.evaluate(code),
    until: (code) => page.waitForFunction(code, null, { polling: 50 }).then(() => {}),
    press: (key) => page.keyboard.down(key),
    lift: (key) => page.keyboard.up(key),
    async drag(x, y, toX, toY) {
      await page.mouse.move(x, y);
      await page.mouse.down();
      await page.mouse.move(toX, toY);
      await page.mouse.up();
    },
    async picture(style = "#panel { display: none }") {
      await page.evaluate("new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))");
      return (await page.screenshot({ style })).toString("base64");
    },
    complaints: () => complaints.splice(0),
    requests: () => requests.splice(0),
  };
  for await (const line of require("readline").createInterface({ input: process.stdin })) {
    const [command, ...rest] = JSON.parse(line);
    try {
      console.log(JSON.stringify({ value: (await commands[command](...rest)) ?? null }));
    } catch (error) {
      console.log(JSON.stringify({ error: [error.message, ...complaints.splice(0)].join("\n") }));
    }
  }
  await browser.close();
})();
