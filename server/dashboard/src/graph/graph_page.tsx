// A graph on the daemon, kept up to date.
import {apiUrl, usePoll} from '../api/requests';
import type {GraphEntry} from '../api/resources';
import type {View} from '../api/view';
import {Waiting} from '../parts';
import type {Query} from '../route';
import {GraphView} from './graph_view';

export function GraphPage({query}: {query: Query}) {
  const name = query.name ?? '';
  // Launch counts change far more often than the snapshot, so each has its own ETag.
  const entry = usePoll<GraphEntry>(apiUrl('graph', {name}));
  const view = usePoll<View>(apiUrl('view', {name}));
  if (!view.data) return <Waiting answer={view} />;
  const problem = view.lost ? undefined : view.error;
  return <GraphView view={view.data} entry={entry.data} problem={problem} query={query} />;
}
