// The runs of the last profiled launch along a time axis, in as few lanes as hold them.
import {useMemo, useState} from 'preact/hooks';
import type {Launch} from '../api/view';
import {grouped, nanos} from '../format';
import type {Model, Vertex} from './model';
import type {Paint} from './paint';

const LANE_HEIGHT = 22;
// Narrower runs, as a share of the axis, are drawn together as one path.
const LEAST_LABELLED_SHARE = 0.035;
const MOST_ZOOM = 256;
const MOST_TICKS = 10;

interface Run {
  vertex: Vertex;
  start: number;
  duration: number;
  lane: number;
}

function packLanes(model: Model, launch: Launch) {
  const ends: number[] = [];
  const runs = launch.node_ids.flatMap((id, i): Run | [] => {
    const vertex = model.byId.get(id);
    if (!vertex) return [];
    const [start = 0, duration = 0] = [launch.start_nanos[i], launch.duration_nanos[i]];
    const free = ends.findIndex((end) => end <= start);
    const lane = free < 0 ? ends.length : free;
    ends[lane] = start + duration;
    return {vertex, start, duration, lane};
  });
  return {runs, lanes: ends.length, span: Math.max(1, ...ends)};
}

/** To 1, 2 or 5 times a power of ten. */
function roundUp(time: number): number {
  const power = 10 ** Math.floor(Math.log10(Math.max(1, time)));
  return power * ([1, 2, 5].find((factor) => factor * power >= time) ?? 10);
}

function Slivers({runs, span, kind}: {runs: Run[]; span: number; kind: string}) {
  const path = runs.map(({start, duration, lane}) => {
    const width = duration / span;
    return `M${start / span} ${lane}h${width}v.9h${-width}z`;
  });
  return <path class={kind} d={path.join('')} />;
}

interface Props {
  model: Model;
  launch: Launch;
  paint: Paint;
  onSelect: (vertex: Vertex) => void;
}

export function Timeline({model, launch, paint: {critical, selected}, onSelect}: Props) {
  const {runs, lanes, span} = useMemo(() => packLanes(model, launch), [model, launch]);
  const [zoom, setZoom] = useState(1);
  const percent = (time: number) => `${(100 * time) / span}%`;
  const kindOf = ({vertex}: Run) =>
    vertex === selected ? 'selected' : critical && vertex.critical ? 'critical' : 'plain';
  const isWide = ({duration}: Run) => (duration * zoom) / span >= LEAST_LABELLED_SHARE;
  const narrow = runs.filter((run) => !isWide(run));
  const step = roundUp(span / (MOST_TICKS * zoom));
  const ticks = Array.from({length: Math.ceil(span / step)}, (_, i) => i * step);
  const digits = Math.max(3, `${ticks.length}`.length + 1);
  const cut = launch.total_runs > runs.length && `, its first ${grouped(runs.length)} runs`;

  const pick = (event: PointerEvent & {currentTarget: SVGElement}) => {
    const {left, top, width} = event.currentTarget.getBoundingClientRect();
    const time = ((event.clientX - left) / width) * span;
    const lane = Math.floor((event.clientY - top) / LANE_HEIGHT);
    const run = narrow.findLast((run) => run.lane === lane && run.start <= time);
    if (run && time <= run.start + run.duration + (3 * span) / width) onSelect(run.vertex);
  };
  const zoomButton = (name: string, sign: string, to: number) => (
    <button type="button" aria-label={name} onClick={() => setZoom(to)}>
      {sign}
    </button>
  );
  return (
    <section aria-label="Timeline" class="timeline">
      <header>
        <h2>Timeline</h2>
        <span class="muted">
          last profiled launch{cut}, {nanos(span)}
        </span>
        <div class="controls">
          {zoomButton('Zoom out of the timeline', '−', Math.max(1, zoom / 2))}
          {zoomButton('Zoom into the timeline', '+', Math.min(MOST_ZOOM, zoom * 2))}
        </div>
      </header>
      <div class="scroller">
        <div class="axis" style={{width: `${100 * zoom}%`}}>
          {ticks.map((time) => (
            <span key={time} style={{width: percent(Math.min(step, span - time))}}>
              {time ? nanos(time, digits) : 0}
            </span>
          ))}
        </div>
        <div class="lanes" style={{width: `${100 * zoom}%`, height: lanes * LANE_HEIGHT}}>
          <svg viewBox={`0 0 1 ${lanes}`} preserveAspectRatio="none" onPointerDown={pick}>
            <title>Short runs</title>
            {['plain', 'critical', 'selected'].map((kind) => (
              <Slivers
                key={kind}
                kind={kind}
                span={span}
                runs={narrow.filter((run) => kindOf(run) === kind)}
              />
            ))}
          </svg>
          {runs.filter(isWide).map((run) => (
            <button
              key={`${run.lane} ${run.start}`}
              type="button"
              tabIndex={-1}
              class={kindOf(run)}
              style={{
                left: percent(run.start),
                width: percent(run.duration),
                top: run.lane * LANE_HEIGHT,
              }}
              title={`${run.vertex.node.name}: ${nanos(run.duration)}`}
              onClick={() => onSelect(run.vertex)}
            >
              {run.vertex.node.name}
            </button>
          ))}
        </div>
      </div>
    </section>
  );
}
