// Opens each named file in speedscope, has it save what it understood, and prints those files as one JSON list.
import { readFileSync } from 'node:fs';
import { launch } from './browser.js';

const app = new URL('node_modules/speedscope/dist/release/index.html', import.meta.url).href;
const browser = await launch();
try {
  const saved = [];
  for (const file of process.argv.slice(2)) {
    const page = await browser.newPage({ offline: true });
    await page.goto(app);
    await page.setInputFiles('input[type=file]', file);
    const download = page.waitForEvent('download');
    await page.getByText('Export').click();
    saved.push(JSON.parse(readFileSync(await (await download).path(), 'utf8')));
  }
  console.log(JSON.stringify(saved));
} finally {
  await browser.close();
}
