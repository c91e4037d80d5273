// The view of one graph.
import assert from 'node:assert/strict';
import {readFileSync} from 'node:fs';
import {inSight, nodeBox, section, titles, VIEWPORT} from './chromium.mjs';
import {capsule, dump, example, graphFile, scratchFile} from './daemon.mjs';
import {hostile, MARKUP, model} from './graphs.mjs';

async function open(page, daemon, name) {
  await page.goto(`${daemon.url}#/graph?name=${name}`);
  await page.locator('.row').first().waitFor();
}

async function savedSnapshot(daemon, graph) {
  const path = scratchFile(`${graph.name}.saved.json`, '');
  await daemon.cli(['show', graphFile(graph), '--save', path]);
  return readFileSync(path, 'utf8');
}

export const graphCases = {
  async 'a body closes and opens, and a node shows its parameters'({page, daemon}) {
    await daemon.keep(example('heat'));
    await open(page, daemon, 'heat');
    await nodeBox(page, 'relax').click();
    await nodeBox(page, 'measure').waitFor({state: 'detached'});
    await nodeBox(page, 'relax').click();
    await nodeBox(page, 'measure').click();
    await section(page, 'Node').getByRole('heading', {name: 'measure'}).waitFor();
    const details = await section(page, 'Node').innerText();
    assert.match(details, /function\s+max_diff/);
    assert.match(details, /read\s+next/);
    assert.match(details, /write\s+change/);
  },

  async 'it pans and zooms by pointer, and all works by keyboard'({page, daemon}) {
    await daemon.keep(example('two_readers'));
    await open(page, daemon, 'two_readers');
    const place = () => nodeBox(page, 'ramp').boundingBox();
    const start = await place();
    await page.mouse.move(start.x + 10, start.y + 10);
    await page.mouse.down();
    await page.mouse.move(start.x + 110, start.y + 60);
    await page.mouse.up();
    assert.equal(Math.round((await place()).x - start.x), 100);
    assert.equal(await section(page, 'Node').count(), 0);
    await page.getByRole('button', {name: 'Zoom in'}).click();
    assert.ok((await place()).width > start.width);

    await page.getByRole('application').focus();
    await page.keyboard.press('0');
    assert.deepEqual(await place(), start);
    for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await page.keyboard.press(key);
    assert.equal(await section(page, 'Node').locator('h2').innerText(), 'total');
    await page.keyboard.press('Escape');
    await section(page, 'Node').waitFor({state: 'detached'});
  },

  async 'search finds a node in a folded copy, and its link can be shared'({page, daemon}) {
    await daemon.keep(graphFile(model('layers', 12)));
    await open(page, daemon, 'layers');
    await page.getByRole('button', {name: '8 nodes × 12'}).waitFor();
    assert.equal(await page.locator('[data-node]').count(), 8);
    await page.getByRole('button', {name: 'Next copy'}).click();
    await nodeBox(page, 'attend_1').waitFor();

    await page.keyboard.press('/');
    await page.keyboard.type('bias_9');
    await page.getByText('1 found').waitFor();
    await page.keyboard.press('Enter');
    await nodeBox(page, 'bias_9').waitFor();
    await page.reload();
    assert.equal(await nodeBox(page, 'bias_9').getAttribute('aria-current'), 'true');
  },

  async 'a long graph that does not fold is cut into ranges'({page, daemon}) {
    await daemon.keep(graphFile(model('long', 200, false)));
    await open(page, daemon, 'long');
    assert.ok((await page.locator('.row').count()) <= 100);
    await page.goto(`${daemon.url}#/graph?name=long&node=residual_199`);
    const {x, y} = await nodeBox(page, 'residual_199').boundingBox();
    assert.ok(x > 0 && x < VIEWPORT.width && y > 0 && y < VIEWPORT.height);
  },

  async 'a finding lights up its nodes'({page, daemon}) {
    await daemon.cli(['upload', example('race')]);
    await open(page, daemon, 'archive/race');
    await section(page, 'Findings').getByRole('button', {name: 'error race'}).click();
    await page.locator('.row.faded').waitFor();
    assert.deepEqual(await titles(page.locator('.row.lit')), ['double', 'total']);
  },

  async "a capsule's first NaN lights its node, and shows its places"({page, daemon}) {
    const flags = ['--find-nan', '--keep', '--device', 'cpu', '--json'];
    const kept = JSON.parse(await daemon.cli(['replay', capsule('nan'), ...flags], 1));
    await open(page, daemon, kept.resource_name);
    await section(page, 'Findings').getByRole('button', {name: 'error first-nan'}).click();
    await page.locator('.row.faded').first().waitFor();
    assert.deepEqual(await titles(page.locator('.row.lit')), ['bad']);
    assert.match(await section(page, 'Findings').innerText(), /written\s+g\.yaml:9/);
  },

  async 'markup in a name is shown as text'({page, daemon}) {
    await daemon.cli(['upload', graphFile(hostile)]);
    await open(page, daemon, 'archive/hostile');
    for (const {name} of [...hostile.nodes].reverse()) await nodeBox(page, name).click();
    await page.reload();
    assert.equal(await section(page, 'Node').locator('h2').innerText(), MARKUP);
    assert.ok((await section(page, 'Findings').innerText()).includes(MARKUP));
    assert.equal(await page.locator('main img').count(), 0);

    await page.goto(`${daemon.url}#/graph?name=${encodeURIComponent(MARKUP)}`);
    await page.getByText(MARKUP).and(page.locator('.placeholder code')).waitFor();
  },

  async 'controls in a name are spelt out, and its link still works'({page, daemon}) {
    const name = 'turn\u202e\u001b';
    const shown = String.raw`turn\u202e\x1b`;
    await daemon.cli([
      'upload',
      graphFile({name: 'odd', nodes: [{name, empty: {}}]}),
      '--name',
      name,
    ]);
    await page.goto(`${daemon.url}#/?filter=turn`);
    await section(page, 'Graphs').getByRole('link', {name: shown}).click();
    await nodeBox(page, shown).click();
    assert.equal(await section(page, 'Node').locator('h2').innerText(), shown);
    const visible = await page.evaluate(() => [
      document.title,
      document.body.textContent,
      ...[...document.querySelectorAll('[title]')].map(({title}) => title),
    ]);
    assert.ok(!visible.join().includes('\u202e'));
  },

  async 'a finding lights its nodes in two copies of a fold'({page, daemon}) {
    const graph = model('copies', 6);
    const saved = JSON.parse(await savedSnapshot(daemon, graph));
    const nodes = ['bias_1', 'mix_4'];
    const finding = {
      code: 'race',
      severity: 'SEVERITY_ERROR',
      graph: 'copies',
      nodes,
      message: 'x',
    };
    saved.snapshot.observations = {report: {findings: [finding]}};
    await daemon.cli(['upload', scratchFile('two_copies.json', JSON.stringify(saved))]);
    await open(page, daemon, 'archive/copies');
    await section(page, 'Findings').getByRole('button', {name: 'error race'}).click();
    await page.getByText('copies 2, 5').waitFor();
    assert.deepEqual((await titles(page.locator('[data-node].lit'))).sort(), nodes);

    await section(page, 'Findings').getByRole('button', {name: 'mix_4', exact: true}).click();
    await inSight(
      section(page, 'Node').getByRole('heading', {name: 'mix_4'}),
      page.locator('aside'),
    );
    assert.equal(await page.locator('[data-node].lit').count(), 2);
  },

  async 'the chosen node follows a fold to its next copy, and the link keeps both'({page, daemon}) {
    await daemon.cli(['upload', graphFile(model('stepped', 12))]);
    await open(page, daemon, 'archive/stepped&node=cache_3');
    await page.getByText('copy 4').waitFor();
    await page.getByRole('button', {name: 'Next copy'}).click();
    await section(page, 'Node').getByRole('heading', {name: 'cache_4'}).waitFor();
    assert.match(page.url(), /node=cache_4/);

    await page.keyboard.press('Escape');
    await page.getByRole('button', {name: 'Next copy'}).click();
    await page.reload();
    await nodeBox(page, 'cache_5').waitFor();
    await open(page, daemon, 'archive/stepped&node=cache_99');
    await page.getByText('This graph has no node cache_99').waitFor();
  },

  async 'a large model can be searched, walked and narrowed'({page, daemon}) {
    await daemon.cli(['upload', dump('resnet50')]);
    await open(page, daemon, 'archive/resnet50');
    const viewport = page.locator('.viewport');
    const focused = page.locator('.row:focus');
    await viewport.focus();
    for (const key of ']]]') await page.keyboard.press(key);
    const folds = await page
      .locator('.row[aria-expanded]')
      .evaluateAll((all) => all.map(({dataset}) => dataset.key));
    assert.equal(await focused.getAttribute('data-key'), folds[2]);
    await page.keyboard.press('Home');
    const first = await focused.elementHandle();
    await page.keyboard.press('ArrowRight');
    const [from, to] = [await first.boundingBox(), await focused.boundingBox()];
    assert.ok(to.x >= from.x + from.width);

    for (const kernel of await page.locator('.kernels li').all()) {
      await kernel.getByRole('button').click();
      await page
        .getByText(`${await kernel.locator('.number').innerText()} found`, {exact: true})
        .waitFor();
    }

    const {nodes} = (await daemon.api('view?name=archive/resnet50')).snapshot;
    const symbol = nodes.findLast(({kernel}) => kernel?.symbol?.startsWith('_Z')).kernel.symbol;
    const match = nodeBox(page, nodes.find(({kernel}) => kernel?.symbol === symbol).name);
    await page.getByLabel('Search nodes').fill(symbol);
    await inSight(match, viewport);
    await viewport.focus();
    await page.keyboard.press('ArrowUp');
    await page.keyboard.press('ArrowDown');
    await page.keyboard.press('Enter');
    await match.and(page.locator('[aria-current=true]')).waitFor();

    await section(page, 'Node').locator('.links button').first().press('Enter');
    await page.locator('.inspector:focus').waitFor();
    await page.setViewportSize({width: 390, height: 800});
    await inSight(page.locator('.row[aria-current=true]'), viewport);
    assert.match(await page.locator('.row[aria-current=true]').getAttribute('title'), /‹\d.*›/);
    const cut = page.locator('.graph-heading p');
    await page.setViewportSize({width: 280, height: 800});
    await cut.hover();
    assert.match(await cut.getAttribute('title'), /^349 nodes.*imported/);
  },
};
