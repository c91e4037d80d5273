// One graph: its picture, with a side panel of findings and details, and a timeline if it has one.
import {useMemo} from 'preact/hooks';
import type {GraphEntry} from '../api/resources';
import type {View} from '../api/view';
import {Notice} from '../parts';
import {amend, type Query} from '../route';
import {Canvas} from './canvas';
import {Findings, isOwn, severityOf} from './findings';
import {Heading} from './heading';
import {Inspector} from './inspector';
import {Model, type Vertex} from './model';
import {light, Marks, type Paint} from './paint';
import {Search} from './search';
import {Summary} from './summary';
import {Timeline} from './timeline';
import {Timings} from './timings';

function markFindings(model: Model, view: View): Marks {
  const marks = new Marks();
  for (const finding of view.report.findings ?? []) {
    if (!isOwn(view, finding)) continue;
    marks.add(model.named(finding.nodes), {tone: severityOf(finding), tag: finding.code});
  }
  return marks;
}

function Switch({name, field, on}: {name: string; field: string; on: boolean}) {
  const toggle = () => amend({[field]: on ? 'off' : 'on'});
  return (
    <button type="button" class={`button switch ${field}`} aria-pressed={on} onClick={toggle}>
      {name}
    </button>
  );
}

interface Props {
  view: View;
  query: Query;
  /** Absent for a dropped file. */
  entry?: GraphEntry;
  /** Why the view can no longer be refreshed. */
  problem?: string;
}

export function GraphView({view, query, entry, problem}: Props) {
  const model = useMemo(() => new Model(view), [view]);
  const marks = useMemo(() => markFindings(model, view), [model, view]);
  const search = query.search ?? '';
  const matches = useMemo(() => model.search(search), [model, search]);
  const finding = view.report.findings?.[Number(query.finding) - 1];
  const concerned = useMemo(
    () => model.named(finding && isOwn(view, finding) ? finding.nodes : []),
    [model, view, finding],
  );
  const lit = useMemo(() => light(finding ? concerned : matches), [finding, concerned, matches]);
  const slowest = useMemo(
    () => model.vertices.filter(({timing}) => timing).sort((a, b) => b.nanos - a.nanos),
    [model],
  );

  const [selected] = model.named([query.node]);
  const timed = slowest.length > 0;
  const heat = timed && query.heat !== 'off';
  const critical = query.critical ? query.critical === 'on' : timed;
  const hottestNanos = heat ? slowest[0]?.nanos : undefined;
  const paint: Paint = {marks, selected, lit, critical, hottestNanos};
  const onSelect = ({node}: Vertex) => amend({node: node.name});
  const ending = entry?.graph.archived?.end_message ?? view.summary.info.stale_reason;

  return (
    <main class="graph">
      <div class="toolbar">
        <Heading view={view} graph={entry?.graph} />
        <Search text={search} matches={matches} selected={selected} />
        {timed && <Switch name="Colour by time" field="heat" on={heat} />}
        <Switch name="Critical path" field="critical" on={critical} />
      </div>
      <Notice tone={entry?.fault ? 'error' : 'warning'} text={problem ?? ending} />
      <div class="panes">
        <div class="pictures">
          <Canvas
            model={model}
            paint={paint}
            targets={selected ? [selected] : concerned}
            onSelect={onSelect}
          />
          {view.last_launch && (
            <Timeline model={model} launch={view.last_launch} paint={paint} onSelect={onSelect} />
          )}
        </div>
        <aside>
          {selected && <Inspector vertex={selected} />}
          <Findings view={view} chosen={Number(query.finding) - 1} />
          {view.profile && <Timings profile={view.profile} slowest={slowest} />}
          <Summary model={model} />
        </aside>
      </div>
    </main>
  );
}
