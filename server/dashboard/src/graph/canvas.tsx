// The picture of a graph, which pans, zooms, opens and closes by pointer or by keyboard.
import {useLayoutEffect, useMemo, useRef, useState} from 'preact/hooks';
import {type Box, scopeBoxes} from './boxes';
import {Camera, LEGIBLE_ZOOM} from './camera';
import {DENSE, layOut, ROOMY} from './layout';
import type {Model, Vertex} from './model';
import type {Paint} from './paint';
import {buildScene, type Folds, reveal} from './scene';
import {ArrowHeads, Shapes} from './shapes';

const MOST_NODES_WITH_ROOM = 24;
const MOST_DEPTH_WITH_ROOM = 9;
const MOST_REVEALED = 8;
const PAN_STEP = 80;
const ZOOM_STEP = 1.25;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

function onKey(event: KeyboardEvent, camera: Camera, world: HTMLElement) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  const [dx, dy] = ARROWS[event.key] ?? [0, 0];
  if (event.key === '+' || event.key === '=') {
    camera.zoomBy(ZOOM_STEP);
  } else if (event.key === '-') {
    camera.zoomBy(1 / ZOOM_STEP);
  } else if (event.key === '0') {
    camera.fit();
  } else if (dx + dy === 0) {
    return;
  } else if (event.shiftKey) {
    camera.pan(-dx * PAN_STEP, -dy * PAN_STEP);
  } else {
    const buttons = [...world.querySelectorAll<HTMLElement>('button')];
    const from = buttons.indexOf(document.activeElement as HTMLElement);
    const next = buttons[from < 0 ? 0 : from + dx + dy];
    next?.focus({preventScroll: true});
    if (next) camera.show(next);
  }
  event.preventDefault();
}

interface Props {
  model: Model;
  paint: Paint;
  /** Whenever these change, they are uncovered and the first is brought into sight. */
  targets: Vertex[];
  onSelect: (vertex: Vertex) => void;
}

export function Canvas({model, paint, targets, onSelect}: Props) {
  const viewport = useRef<HTMLDivElement>(null);
  const world = useRef<HTMLDivElement>(null);
  const camera = useRef<Camera>();
  const afterLayout = useRef<() => void>();
  const find = (selector: string) => world.current?.querySelector<HTMLElement>(selector);

  const small = model.vertices.length <= MOST_NODES_WITH_ROOM;
  const style =
    small && Number(model.view.summary.depth ?? 0) <= MOST_DEPTH_WITH_ROOM ? ROOMY : DENSE;
  const boxes = useMemo(() => scopeBoxes(model, model.view.scopes[0]), [model]);
  const [folds, setFolds] = useState<Folds>(new Map());
  const layout = useMemo(() => layOut(buildScene(boxes, folds), style), [boxes, folds, style]);

  useLayoutEffect(() => {
    if (!viewport.current || !world.current) return;
    camera.current = new Camera(viewport.current, world.current);
    camera.current.fit(LEGIBLE_ZOOM);
  }, []);
  useLayoutEffect(() => {
    afterLayout.current?.();
    afterLayout.current = undefined;
  }, [layout]);

  // By their ids, so that a new revision leaves the picture where the user put it.
  const wanted = targets.slice(0, MOST_REVEALED);
  useLayoutEffect(() => {
    const findTarget = ({index}: Vertex) => find(`[data-node="${index}"]`);
    const show = () => {
      const element = wanted[0] && findTarget(wanted[0]);
      if (element) camera.current?.show(element);
    };
    if (wanted.every(findTarget)) return show();
    afterLayout.current = show;
    setFolds(reveal(boxes, folds, wanted));
  }, [wanted.map(({node}) => node.id).join()]);

  // The box stays under the pointer, and keeps the focus, as the layout changes around it.
  const onFold = (box: Box, copy: number) => {
    const selector = `[data-key="${box.key}"]`;
    const before = find(selector)?.getBoundingClientRect();
    afterLayout.current = () => {
      const element = find(selector);
      if (!before || !element) return;
      const after = element.getBoundingClientRect();
      camera.current?.pan(before.x - after.x, before.y - after.y);
      if (document.activeElement === document.body) element.focus({preventScroll: true});
    };
    setFolds(new Map(folds).set(box.key, copy));
  };

  const control = (name: string, sign: string, act: (camera: Camera) => void) => (
    <button type="button" aria-label={name} onClick={() => camera.current && act(camera.current)}>
      {sign}
    </button>
  );
  return (
    <div class={`canvas ${style.name}`}>
      <div
        ref={viewport}
        class="viewport"
        role="application"
        aria-label="Graph. Arrows move between nodes, and with Shift they pan."
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it handles keys itself
        tabIndex={0}
        onKeyDown={(event) =>
          camera.current && world.current && onKey(event, camera.current, world.current)
        }
      >
        <div ref={world} class="world">
          <Shapes layout={layout} paint={paint} onFold={onFold} onSelect={onSelect} />
        </div>
        <ArrowHeads />
      </div>
      {boxes.length === 0 && <p class="empty">This graph has no nodes.</p>}
      <div class="controls">
        {control('Zoom out', '−', (camera) => camera.zoomBy(1 / ZOOM_STEP))}
        {control('Zoom in', '+', (camera) => camera.zoomBy(ZOOM_STEP))}
        {control('Fit', 'Fit', (camera) => camera.fit())}
      </div>
    </div>
  );
}
