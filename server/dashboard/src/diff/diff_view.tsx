// Two snapshots side by side, and the changes between them.
import {useMemo} from 'preact/hooks';
import type {Change, Comparison} from '../api/view';
import {Entries} from '../entries';
import {Canvas} from '../graph/canvas';
import {Heading} from '../graph/heading';
import type {Vertex} from '../graph/model';
import {light, Marks} from '../graph/paint';
import {Notice, Section} from '../parts';
import {amend, type Query} from '../route';
import {isOfEdge, type Side, sidesOf, toneOf} from './sides';

interface PaneProps {
  name: string;
  side: Side;
  changes: Change[];
  chosen?: Change;
}

function Pane({name, side: {model, nodesOf}, changes, chosen}: PaneProps) {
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
        <Heading view={model.view} />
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
  const {changes = [], can_update, update_obstacle} = comparison.diff;
  const [before, after] = useMemo(() => sidesOf(comparison), [comparison]);
  const place = Number(query.change) - 1;
  const prediction = can_update
    ? '`cuGraphExecUpdate` should succeed.'
    : `\`cuGraphExecUpdate\` should fail. ${update_obstacle}`;
  const entries = changes.map((change) => ({
    tone: toneOf(change),
    title: isOfEdge(change) ? 'edge' : change.nodes?.[0],
    message: change.message,
  }));
  return (
    <main class="panes">
      <Pane name="Before" side={before} changes={changes} chosen={changes[place]} />
      <Pane name="After" side={after} changes={changes} chosen={changes[place]} />
      <aside>
        <Section title="Changes" aside={<span class="muted">{changes.length || 'none'}</span>}>
          <Notice tone={can_update ? 'good' : 'warning'} text={prediction} />
          <Entries
            entries={entries}
            atFirst={100}
            chosen={place}
            onChoose={(change) => amend({change})}
          />
        </Section>
      </aside>
    </main>
  );
}
