// Usage: node tests/bench/viewer.js
// Measures the page on large runs: its size, the time until it is usable, and the time to redraw the timeline.
import { statSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import { LAPTOP, launch } from '../browser/browser.js';
import { Recording, compile } from '../browser/recording.js';

// The arguments of shapes.c. A round makes four calls, and a call two events.
const RUNS = {
  '2 million events, 16 threads': [16, 15_625, 1],
  'a stack 30,000 deep': [1, 1, 30_000],
  '2,000 threads': [2000, 3, 1],
};
const LOADS = 3;
const KEYS = 'wwwwddddaaaawwwwwwwwddddaaaawwwwwwwwddddaaaassssssssssssssssssss';

const quantile = (values, share) => [...values].sort((a, b) => a - b)[Math.ceil(share * values.length) - 1];

/** Runs in the page. Reading a pixel back makes the browser finish drawing. */
function painted() {
  return new Promise((done) =>
    requestAnimationFrame(() =>
      setTimeout(() => {
        document.querySelector('.tracks canvas').getContext('2d').getImageData(0, 0, 1, 1);
        done(performance.now());
      }),
    ),
  );
}

/** Runs in the page: the time to handle a key, plus that to draw the next frame, less the wait between the two. */
async function redraw(key) {
  let frameStart = 0;
  requestAnimationFrame(() => (frameStart = performance.now()));
  const pressed = performance.now();
  dispatchEvent(new KeyboardEvent('keydown', { key }));
  const handled = performance.now();
  const drawn = await window.painted();
  return handled - pressed + drawn - frameStart;
}

async function measure(browser, file) {
  const loads = [];
  const redraws = [];
  for (let load = 0; load < LOADS; load++) {
    const page = await browser.newPage({ viewport: LAPTOP });
    await page.addInitScript(`window.painted = ${painted}`);
    await page.goto(`${pathToFileURL(file)}#view=timeline`);
    await page.waitForFunction(() => document.querySelector('.tracks canvas')?.style.width);
    loads.push(await page.evaluate(painted));
    for (const key of KEYS) redraws.push(await page.evaluate(redraw, key));
    await page.close();
  }
  return { loads, redraws };
}

const shapes = compile('shapes.c');
const browser = await launch();
const results = {};
for (const [title, words] of Object.entries(RUNS)) {
  const recording = new Recording([shapes, ...words]);
  const started = performance.now();
  const file = recording.page();
  const written = performance.now() - started;
  const { loads, redraws } = await measure(browser, file);
  const rounded = (value) => Number(value.toPrecision(3));
  results[title] = {
    events: recording.reports.reduce((sum, report) => sum + report['num-events'], 0),
    'written, ms': rounded(written),
    'page, MB': rounded(statSync(file).size / 1e6),
    'usable, ms': rounded(quantile(loads, 0.5)),
    'redraw, ms': rounded(quantile(redraws, 0.5)),
    'p99, ms': rounded(quantile(redraws, 0.99)),
  };
}
await browser.close();
console.table(results);
console.log('Targets for the first row: under 25 MB, usable within 2,000 ms, a redraw within 33 ms.');
