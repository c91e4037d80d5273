// Graphs that the tests and the benchmark make up.

export const MARKUP = '<img src=x onerror=alert(1)>';

const kernel = (name, fn, args, after) => ({name, kernel: {function: fn, args}, after});

/** A chain of `layers` blocks of eight nodes. Unless they `repeat`, no two blocks are alike. */
export function model(name, layers, repeat = true) {
  const buffers = ['x', 'q', 'k', 'y'].map((name) => ({name, type: 'f32', count: 2048}));
  const nodes = Array.from({length: layers}, (_, i) => {
    const part = `[0:${repeat ? 64 : i + 1}]`;
    return [
      kernel(`norm_${i}`, 'scale', [0.5, 'x']),
      kernel(`query_${i}`, 'smooth', ['x', 'q']),
      kernel(`key_${i}`, 'add', ['x', 'x', 'k']),
      kernel(`attend_${i}`, 'axpy', [2, 'q', 'k']),
      {name: `cache_${i}`, memcpy: {from: `k${part}`, to: `y${part}`}},
      kernel(`bias_${i}`, 'increment', ['y']),
      kernel(`mix_${i}`, 'max_diff', ['y', 'k', 'x[0:1]']),
      kernel(`residual_${i}`, 'axpy', [1, 'y', 'x']),
    ];
  });
  return {name, buffers, nodes: nodes.flat()};
}

/** Nodes with long edges in no pattern, which is the most work for a layout. */
export function tangle(name, count) {
  let seed = 1;
  const earlier = (i) => {
    seed = (seed * 48271) % 2147483647;
    return `n${seed % i}`;
  };
  const nodes = Array.from({length: count}, (_, i) =>
    kernel(`n${i}`, 'sleep', [0], i ? [...new Set([`n${i - 1}`, earlier(i), earlier(i)])] : []),
  );
  return {name, edges: 'explicit', nodes};
}

/** The node with markup for its name takes most of the time, beside the quicker `side`. */
export const timed = {
  name: 'timed',
  edges: 'explicit',
  nodes: [
    kernel('start', 'sleep', [100]),
    kernel(MARKUP, 'sleep', [60000], ['start']),
    kernel('side', 'sleep', [100], ['start']),
    kernel('finish', 'sleep', [100], [MARKUP, 'side']),
  ],
};

/** A node with markup for its name, in a race so that a finding names it too. */
export const hostile = {
  name: 'hostile',
  edges: 'explicit',
  buffers: [{name: 'x', type: 'f32', count: 4}],
  nodes: [kernel(MARKUP, 'iota', ['x']), kernel('other & "more"#?', 'fill', [1, 'x'])],
};

export const faulty = {name: 'faulty', nodes: [kernel(MARKUP, 'fault', [])]};

/** Two revisions of a graph: one node is changed, one removed and one added. */
export function revisions() {
  const buffers = [{name: 'x', type: 'f32', count: 4}];
  const ramp = kernel('ramp', 'iota', ['x']);
  const before = [ramp, kernel(MARKUP, 'scale', [2, 'x']), kernel('bump', 'increment', ['x'])];
  const after = [
    ramp,
    kernel(MARKUP, 'scale', [3, 'x']),
    {name: 'wipe', memset: {buffer: 'x', value: 0}},
  ];
  return [
    {name: 'old', buffers, nodes: before},
    {name: 'new', buffers, nodes: after},
  ];
}
