// The overview, and what every page has: live updates, a lost daemon, light and dark.
import assert from 'node:assert/strict';
import {join} from 'node:path';
import {nodeBox, section} from './chromium.mjs';
import {build, example, graphFile, newSocket, startDaemon} from './daemon.mjs';
import {faulty, MARKUP} from './graphs.mjs';

export const overviewCases = {
  async 'the overview gains a graph while it is open'({page, own}) {
    const daemon = await own(startDaemon());
    await page.goto(daemon.url);
    await page.getByText('No graphs yet').waitFor();
    await section(page, 'Devices').getByRole('cell', {name: 'cpu', exact: true}).waitFor();

    await daemon.keep(example('axpy'), ['--repeat', '7']);
    const row = section(page, 'Graphs').getByRole('row', {name: 'axpy'});
    await row.getByRole('cell', {name: '7', exact: true}).waitFor();
    await section(page, 'Contexts').getByText('ready').waitFor();
    assert.match(await page.locator('.tiles').innerText(), /Health\s+Fine/);

    await page.getByLabel('Filter by name').fill('nothing');
    await page.getByText('No graph has that in its name').waitFor();
  },

  async 'a GPU shows the values that can be read, and a dash for the others'({page, own, test}) {
    if (process.env.GPUGRAPH_HAS_CUDA === '0') return test.skip('This build has no cuda device.');
    const env = {LD_LIBRARY_PATH: join(build, 'share/fake_driver'), CUDA_VISIBLE_DEVICES: '0'};
    await page.goto((await own(startDaemon({env}))).url);
    const row = section(page, 'Devices').getByRole('row', {name: 'cuda:0'});
    assert.match(await row.innerText(), /Small\s+8\.6.*1 GiB of 24 GiB\s+0%\s+41 °C\s+–$/s);
  },

  async 'a fault leads to its node in the post-mortem'({page, daemon}) {
    await daemon.keep(graphFile(faulty), ['--trail'], 1);
    await page.goto(daemon.url);
    await page.getByText('Needs a look').waitFor();
    await section(page, 'Recent faults').getByText(MARKUP).waitFor();
    await section(page, 'Recent faults').getByRole('link', {name: 'faulty'}).click();
    await nodeBox(page, MARKUP).locator('.tag', {hasText: 'fault'}).waitFor();
    await section(page, 'Findings').getByRole('button', {name: 'error fault'}).waitFor();
    assert.equal(await section(page, 'Node').locator('h2').innerText(), MARKUP);
  },

  async 'it lists the devices of peers, and names a peer that is down'({page, daemon, own}) {
    const down = newSocket();
    const front = await own(startDaemon({flags: ['--peers', `${daemon.address},${down}`]}));
    await page.goto(front.url);
    await section(page, 'Devices').getByRole('row', {name: daemon.address}).waitFor();
    assert.ok((await section(page, 'Devices').getByRole('status').innerText()).includes(down));
  },

  async 'it says when it has lost the daemon, and recovers'({page, own}) {
    const first = await own(startDaemon());
    await first.keep(example('axpy'));
    await page.goto(`${first.url}#/graph?name=axpy`);
    await nodeBox(page, 'combine').waitFor();
    await first.stop();
    assert.match(await page.getByRole('alert').innerText(), /Lost the daemon/);
    assert.ok(await nodeBox(page, 'combine').isVisible());

    await own(startDaemon({http: new URL(first.url).host}));
    await page.getByRole('alert').waitFor({state: 'detached'});
    await page.getByText('There is no graph').waitFor();
  },

  async 'it is dark when the system is, until the user chooses'({page, daemon}) {
    const brightness = () =>
      page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    await page.emulateMedia({colorScheme: 'dark'});
    await page.goto(daemon.url);
    assert.ok((await brightness()) < 50);
    await page.getByRole('button', {name: 'Light or dark'}).click();
    await page.reload();
    assert.ok((await brightness()) > 200);
  },
};
