// The first page: health, recent faults, graphs, devices and contexts.
import {apiUrl, usePoll} from '../api/requests';
import type {Context, Graphs, Host, Peers} from '../api/resources';
import {count, grouped} from '../format';
import type {Query} from '../route';
import {ContextTable} from './contexts';
import {DeviceTable, deviceProblems} from './devices';
import {Faults, recentFaults} from './faults';
import {GraphTable} from './graphs';

interface TileProps {
  name: string;
  value: string;
  detail: string;
  tone?: string;
}

function Tile({name, value, detail, tone}: TileProps) {
  return (
    <li class={tone}>
      <span class="muted">{name}</span>
      <strong>{value}</strong>
      <span class="muted">{detail}</span>
    </li>
  );
}

interface Props {
  host?: Host;
  contexts: Context[];
  query: Query;
}

export function Overview({host, contexts, query}: Props) {
  const filter = query.filter ?? '';
  const graphs = usePoll<Graphs>(apiUrl('graphs', {name_contains: filter})).data;
  const peers = usePoll<Peers>(apiUrl('peers')).data ?? {peers: [], unreachable: []};
  const entries = graphs?.graphs ?? [];

  // A fleet's list usually names this daemon too.
  const others = peers.peers.filter((peer) => peer.host.daemon?.id !== host?.daemon?.id);
  const hosts = host ? [{server: 'this host', host}, ...others] : others;
  const problems = deviceProblems(hosts, peers.unreachable);
  const gpus = hosts.flatMap(({host}) => host.devices ?? []).filter(({id}) => id !== 'cpu');
  const faults = recentFaults(contexts, entries);
  const live = contexts.filter(({state}) => /READY|STARTING/.test(state));
  const flawed = entries.filter(({findings, fault}) => (findings?.errors ?? 0) > (fault ? 1 : 0));
  const launches = entries.reduce((sum, {graph}) => sum + Number(graph.launch_count ?? 0), 0);
  const troubles = [
    faults.length && count(faults.length, 'fault'),
    flawed.length && `${count(flawed.length, 'graph')} with errors`,
    problems.length && count(problems.length, 'host problem'),
    graphs?.archive_problem && 'the archive cannot be read',
  ].filter(Boolean);

  return (
    <main class="overview">
      <ul class="tiles">
        <Tile
          name="Health"
          value={!host || !graphs ? '…' : troubles.length ? 'Needs a look' : 'Fine'}
          detail={troubles.join(', ') || 'no faults or errors seen'}
          tone={troubles.length ? 'error' : 'good'}
        />
        <Tile
          name={filter ? 'Matching graphs' : 'Graphs'}
          value={grouped(graphs?.total)}
          detail={`${grouped(launches)} ${launches === 1 ? 'launch' : 'launches'}`}
        />
        <Tile
          name="Live contexts"
          value={grouped(live.length)}
          detail={`${grouped(contexts.length - live.length)} ended`}
        />
        <Tile
          name="GPUs"
          value={grouped(gpus.length)}
          detail={`on ${count(hosts.length, 'host')}`}
        />
      </ul>
      <Faults faults={faults} />
      <GraphTable graphs={graphs} filter={filter} />
      <DeviceTable hosts={hosts} problems={problems} />
      <ContextTable contexts={contexts} />
    </main>
  );
}
