// Choosing two of the daemon's graphs, and keeping their comparison up to date.
import {apiUrl, usePoll} from '../api/requests';
import type {Graphs} from '../api/resources';
import type {Comparison} from '../api/view';
import {Notice, Waiting} from '../parts';
import {amend, type Query} from '../route';
import {DiffView} from './diff_view';

/** "heat (demo)" for contexts/demo/graphs/heat, and "model (archive)" for archive/model. */
const nameFirst = (name: string) =>
  name.replace(/^(?:contexts\/)?([^/]+)(?:\/graphs)?\/([^/]+)$/, '$2 ($1)');

function LiveDiff({url, query}: {url: string; query: Query}) {
  const answer = usePoll<Comparison>(url);
  if (!answer.data) return <Waiting answer={answer} />;
  return (
    <>
      <Notice tone="warning" text={answer.lost ? undefined : answer.error} />
      <DiffView comparison={answer.data} query={query} />
    </>
  );
}

export function DiffPage({query}: {query: Query}) {
  const graphs = usePoll<Graphs>(apiUrl('graphs')).data?.graphs ?? [];
  const {before = '', after = ''} = query;
  const names = new Set([...graphs.map(({graph}) => graph.name), before, after].filter(Boolean));
  const chooser = (field: string, title: string, value: string) => (
    <label>
      {title}
      <select
        value={value}
        onChange={(event) => amend({[field]: event.currentTarget.value, change: ''})}
      >
        <option value="">Choose a graph</option>
        {[...names].map((name) => (
          <option key={name} value={name}>
            {nameFirst(name)}
          </option>
        ))}
      </select>
    </label>
  );
  const url = apiUrl('diff', {before, after});
  return (
    <>
      <div class="toolbar">
        {chooser('before', 'Before', before)}
        {chooser('after', 'After', after)}
      </div>
      {before && after ? (
        <LiveDiff key={url} url={url} query={query} />
      ) : (
        <Waiting answer={{error: 'Choose two graphs, or drop two files on this page.'}} />
      )}
    </>
  );
}
