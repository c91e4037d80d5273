// Times how soon a 10,000-node graph is usable: from following its link until it is drawn, and then
// until a search has found its last node, uncovered it and shown its parameters.
import {findChromium, launch, nodeBox, section, VIEWPORT} from './chromium.mjs';
import {graphFile, startDaemon} from './daemon.mjs';
import {model, tangle} from './graphs.mjs';

const RUNS = 5;
const GRAPHS = [
  model('repeating', 1250),
  model('unfoldable', 1250, false),
  tangle('tangled', 10000),
];

async function measure(browser, url, last) {
  const page = await browser.newPage({viewport: VIEWPORT});
  const painted = () =>
    page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
  const start = performance.now();
  await page.goto(url);
  await page.waitForFunction(() => document.querySelector('.row'));
  await painted();
  const drawn = performance.now() - start;
  await page.getByLabel('Search nodes').fill(last);
  await page.keyboard.press('Enter');
  await Promise.all([nodeBox(page, last).waitFor(), section(page, 'Node').waitFor()]);
  await painted();
  const used = performance.now() - start;
  await page.close();
  return {drawn, used};
}

const browser = await launch(findChromium());
const daemon = await startDaemon();
console.log(`Milliseconds from the link: the median of ${RUNS} fresh pages, and the slowest.`);
for (const graph of GRAPHS) {
  await daemon.keep(graphFile(graph));
  const url = `${daemon.url}#/graph?name=${graph.name}`;
  const runs = [];
  while (runs.length < RUNS) runs.push(await measure(browser, url, graph.nodes.at(-1).name));
  const figures = (key) => {
    const times = runs.map((run) => Math.round(run[key])).sort((a, b) => a - b);
    return `${times[RUNS >> 1]} (${times.at(-1)})`;
  };
  console.log(`${graph.name.padEnd(12)} drawn ${figures('drawn')}, searched ${figures('used')}`);
}
await Promise.all([browser.close(), daemon.stop()]);
