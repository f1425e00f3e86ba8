// Opens pages in Chromium, and reads them as a user would. HPERF_CHROMIUM names another browser than the one on PATH.
import assert from 'node:assert/strict';
import { after, before, describe, it } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium, firefox } from 'playwright-core';
import { succeed } from './recording.js';

export const LAPTOP = { width: 1366, height: 768 };

export function launch() {
  // The shell is the same engine without the browser around it, and takes half the CPU time.
  const find = 'command -v chromium-headless-shell || command -v chromium';
  const executablePath = process.env.HPERF_CHROMIUM ?? succeed(['sh', '-c', find]).trim();
  return chromium.launch({ executablePath, args: ['--disable-gpu'] });
}

/** Debian's own build, driven through WebDriver BiDi. */
export function launchFirefox() {
  const executablePath = succeed(['sh', '-c', 'command -v firefox-esr || command -v firefox']).trim();
  return firefox.launch({ channel: 'moz-firefox', executablePath });
}

export class Viewer {
  faults = [];

  constructor(page) {
    this.page = page;
    page.on('console', (message) => this.faults.push(`console: ${message.text()}`));
    page.on('pageerror', (error) => this.faults.push(error.stack));
    page.on('dialog', (dialog) => this.faults.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
    page.on('request', (request) => {
      if (!request.url().startsWith('data:') && request.url().split('#')[0] !== this.url) {
        this.faults.push(`request: ${request.url()}`);
      }
    });
  }

  async load(file, state = {}) {
    await this.page.goto('about:blank');
    this.url = pathToFileURL(file).href;
    await this.page.goto(`${this.url}#${new URLSearchParams(state)}`);
  }

  async open(file, state) {
    await this.load(file, state);
    await this.page.waitForSelector('main > *');
    await this.settle();
  }

  /** Waits for the timers that are already set, such as that of the URL, and for the next paint. */
  settle() {
    return this.page.evaluate(
      () => new Promise((done) => setTimeout(() => requestAnimationFrame(() => setTimeout(done)), 130)),
    );
  }

  /** Goes to another state of the open page, as Back does. The text is then up to date, but not yet the canvases. */
  jump(state) {
    return this.page.evaluate(
      (fragment) => {
        history.pushState(null, '', `#${fragment}`);
        dispatchEvent(new PopStateEvent('popstate'));
      },
      String(new URLSearchParams(state)),
    );
  }

  async visitEveryView(check = () => {}) {
    for (const tab of await this.page.locator('nav a').allTextContents()) {
      await this.click(tab, 'nav');
      await check(tab);
    }
  }

  /** How many pixels of a canvas have a colour of the style sheet. */
  pixelsIn(selector, colour) {
    return this.page.locator(`${selector} canvas`).evaluate((canvas, name) => {
      const hex = getComputedStyle(document.body).getPropertyValue(`--${name}`).trim();
      const [wanted] = new Uint32Array(
        Uint8Array.of(...hex.match(/\w\w/g).map((pair) => parseInt(pair, 16)), 255).buffer,
      );
      // From a copy, because Chromium complains if one canvas is read often.
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
      copy.drawImage(canvas, 0, 0);
      const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
      return new Uint32Array(data.buffer).filter((pixel) => pixel === wanted).length;
    }, colour);
  }

  /** The exact value of the first figure in an element. */
  async figure(selector) {
    return Number(await this.page.locator(`${selector} data`).first().getAttribute('value'));
  }

  async click(text, within = 'body') {
    await this.page.locator(within).getByText(text, { exact: true }).first().click();
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settle();
  }

  async search(text) {
    await this.page.fill('header [name=q]', text);
    await this.settle();
  }

  async choose(name, label) {
    await this.page.selectOption(`select[name=${name}]`, label instanceof Object ? label : { label });
    await this.page.locator(`select[name=${name}]`).blur();
    await this.settle();
  }

  /** Drags across an element, between two shares of its width. */
  async drag(selector, from, to, y) {
    const box = await this.page.locator(selector).boundingBox();
    const { mouse } = this.page;
    await mouse.move(box.x + from * box.width, box.y + y);
    await mouse.down();
    await mouse.move(box.x + to * box.width, box.y + y, { steps: 3 });
    await mouse.up();
    await this.settle();
  }

  /** Moves down a canvas until the tooltip names something, and leaves the mouse there. */
  async pointAt(selector, name, across = 0.5) {
    const box = await this.page.locator(selector).boundingBox();
    for (let y = 4; y < box.height; y += 16) {
      const point = [box.x + across * box.width, box.y + y];
      await this.page.mouse.move(...point);
      const [shown] = await this.page.locator('.tooltip:visible strong').allTextContents();
      if (shown?.endsWith(name)) return point;
    }
    assert.fail(`${selector} does not draw ${name}`);
  }

  text(selector = 'main') {
    return this.page.locator(selector).first().textContent();
  }

  state(key) {
    return new URLSearchParams(new URL(this.page.url()).hash.slice(1)).get(key);
  }

  interval(key) {
    return this.state(key)?.split('_').map(Number);
  }

  /** The named values in an element: exact for a figure, null for a missing one, and else the text. */
  async facts(selector) {
    const pairs = await this.page
      .locator(`${selector} dt`)
      .evaluateAll((terms) =>
        terms.map(({ textContent, nextSibling }) => [
          textContent,
          nextSibling.querySelector('data')?.value,
          nextSibling.textContent,
        ]),
      );
    return Object.fromEntries(pairs.map(([name, exact, text]) => [name, valueOf(exact, text)]));
  }

  /** A table's rows, as objects by column key. A function's cell gives its full name. */
  async rows(selector) {
    const rows = await this.page
      .locator(`${selector} tbody tr`)
      .evaluateAll((lines) =>
        lines.map(({ cells }) =>
          [...cells].map((cell) => [
            cell.dataset.column,
            cell.querySelector('data')?.value,
            cell.querySelector('.name')?.title ?? cell.textContent,
          ]),
        ),
      );
    return rows.map((cells) => Object.fromEntries(cells.map(([key, exact, text]) => [key, valueOf(exact, text)])));
  }
}

const valueOf = (exact, text) => (exact === undefined ? text : exact === '' ? null : Number(exact));

export const section = (title) => `section:has(> h2:has-text("${title}"))`;

/** Runs `tests` in one browser. Each also fails on a console message, an error, a dialog or a request. */
export function suite(title, tests, start = launch) {
  describe(title, () => {
    let browser;
    before(async () => (browser = await start()));
    after(() => browser.close());
    for (const [name, test] of Object.entries(tests)) {
      it(name, async () => {
        const viewer = new Viewer(await browser.newPage({ viewport: LAPTOP, offline: start === launch }));
        try {
          await test(viewer);
        } finally {
          await viewer.page.close();
          assert.deepEqual(viewer.faults, []);
        }
      });
    }
  });
}
