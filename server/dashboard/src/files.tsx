// Viewing a DOT dump or a saved snapshot from the user's own disk. The daemon stores nothing.
import {useEffect, useRef, useState} from 'preact/hooks';
import {apiUrl, useUpload} from './api/requests';
import type {Comparison, View} from './api/view';
import {DiffView} from './diff/diff_view';
import {GraphView} from './graph/graph_view';
import {Waiting} from './parts';
import type {Query} from './route';

type Open = (files: File[]) => void;

/** Returns whether files are being dragged over the page. */
export function useDrop(onOpen: Open): boolean {
  const [dragging, setDragging] = useState(false);
  useEffect(() => {
    const follow = (event: DragEvent) => {
      if (!event.dataTransfer?.types.includes('Files')) return;
      event.preventDefault();
      // A drag that leaves one element for another is still over the page.
      setDragging(event.type === 'dragover' || event.relatedTarget !== null);
      if (event.type === 'drop') onOpen([...event.dataTransfer.files]);
    };
    const listeners = new AbortController();
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      addEventListener(type, follow, {signal: listeners.signal});
    }
    return () => listeners.abort();
  }, [onOpen]);
  return dragging;
}

export function OpenButton({onOpen}: {onOpen: Open}) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <button type="button" class="button" onClick={() => input.current?.click()}>
        Open a file
      </button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        onChange={({currentTarget}) => {
          if (currentTarget.files?.length) onOpen([...currentTarget.files]);
          currentTarget.value = '';
        }}
      />
    </>
  );
}

interface Props {
  files: File[];
  query: Query;
}

function OneFile({url, files, query}: Props & {url: string}) {
  const answer = useUpload<View>(url, files);
  return answer.data ? <GraphView view={answer.data} query={query} /> : <Waiting answer={answer} />;
}

function TwoFiles({url, files, query}: Props & {url: string}) {
  const answer = useUpload<Comparison>(url, files);
  if (!answer.data) return <Waiting answer={answer} />;
  return <DiffView comparison={answer.data} query={query} />;
}

export function FilePage(props: Props) {
  const [first, second, third] = props.files;
  if (!first || third) {
    const error =
      'Drop a DOT dump, a saved snapshot or a recording on this page, or two to compare them. ' +
      'Nothing is stored, so to share one use `gpugraph upload`.';
    return <Waiting answer={{error}} />;
  }
  if (!second) return <OneFile {...props} url={apiUrl('view', {file: first.name})} />;
  const query = {before: first.name, before_bytes: String(first.size), after: second.name};
  return <TwoFiles {...props} url={apiUrl('diff', query)} />;
}
