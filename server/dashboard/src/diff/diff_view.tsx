// Two snapshots side by side, and the changes between them.
import {useMemo} from 'preact/hooks';
import type {Change, Comparison, View} from '../api/view';
import {grouped} from '../format';
import {Canvas} from '../graph/canvas';
import {Heading} from '../graph/heading';
import {Model, type Vertex} from '../graph/model';
import {light, Marks} from '../graph/paint';
import {Badge, Message, Notice, Section} from '../parts';
import {amend, type Query} from '../route';

const MOST_LISTED = 500;

/** "added", "removed" or "changed". */
const toneOf = ({kind}: Change) => kind.slice(kind.lastIndexOf('_') + 1).toLowerCase();
const isOfEdge = ({kind}: Change) => kind.includes('_EDGE_');

interface SideProps {
  name: 'Before' | 'After';
  view: View;
  changes: Change[];
  chosen?: Change;
}

function Side({name, view, changes, chosen}: SideProps) {
  const model = useMemo(() => new Model(view), [view]);
  const nodesOf = useMemo(() => {
    const absent = name === 'Before' ? 'added' : 'removed';
    const present = changes.filter((change) => isOfEdge(change) || toneOf(change) !== absent);
    return new Map(present.map((change) => [change, model.named(change.nodes)]));
  }, [name, model, changes]);
  const marks = useMemo(() => {
    const marks = new Marks();
    for (const [change, vertices] of nodesOf) {
      const tone = toneOf(change);
      marks.add(
        vertices,
        isOfEdge(change) ? {tone: 'note', tag: `edge ${tone}`} : {tone, tag: tone},
      );
    }
    return marks;
  }, [nodesOf]);

  const concerned = (chosen && nodesOf.get(chosen)) ?? [];
  const [first = []] = nodesOf.values();
  const onSelect = (vertex: Vertex) => {
    const place = changes.findIndex((change) => nodesOf.get(change)?.includes(vertex));
    amend({change: place < 0 ? '' : `${place + 1}`});
  };
  return (
    <section class="pictures" aria-label={name}>
      <div class="toolbar">
        <Heading view={view} />
      </div>
      <Canvas
        model={model}
        paint={{marks, lit: light(concerned)}}
        targets={chosen ? concerned : first}
        onSelect={onSelect}
      />
    </section>
  );
}

export function DiffView({comparison, query}: {comparison: Comparison; query: Query}) {
  const {diff, before, after} = comparison;
  const changes = useMemo(() => diff.changes ?? [], [diff]);
  const chosen = changes[Number(query.change) - 1];
  const prediction = diff.can_update
    ? '`cuGraphExecUpdate` should succeed.'
    : `\`cuGraphExecUpdate\` should fail. ${diff.update_obstacle}`;
  return (
    <main class="panes">
      <Side name="Before" view={before} changes={changes} chosen={chosen} />
      <Side name="After" view={after} changes={changes} chosen={chosen} />
      <aside>
        <Section title="Changes" aside={<span class="muted">{changes.length || 'none'}</span>}>
          <Notice tone={diff.can_update ? 'good' : 'warning'} text={prediction} />
          {changes.slice(0, MOST_LISTED).map((change, i) => (
            <button
              key={i}
              type="button"
              class={`entry ${toneOf(change)}`}
              aria-pressed={change === chosen}
              onClick={() => amend({change: change === chosen ? '' : `${i + 1}`})}
            >
              <span class="entry-title">
                <Badge tone={toneOf(change)}>{toneOf(change)}</Badge>{' '}
                {isOfEdge(change) ? 'edge' : change.nodes?.[0]}
              </span>
              <Message text={change.message} />
            </button>
          ))}
          {changes.length > MOST_LISTED && (
            <p class="muted">
              And {grouped(changes.length - MOST_LISTED)} more, which <code>gpugraph diff</code>{' '}
              lists.
            </p>
          )}
        </Section>
      </aside>
    </main>
  );
}
