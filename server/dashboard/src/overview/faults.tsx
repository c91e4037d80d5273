// Recent faults, hangs and lost workers, each with a link to its post-mortem.
import type {Context, GraphEntry} from '../api/resources';
import {clock, shortName} from '../format';
import {hasFailed, Message, Section, StateBadge} from '../parts';
import {link} from '../route';

const MOST_SHOWN = 5;
const RECENT_MS = 24 * 3600 * 1000;

interface Failure {
  name: string;
  state?: string;
  /** When it was archived, or else when its context began. */
  time: string;
  archived?: boolean;
  message?: string;
  href?: string;
}

/** Newest first. The archive remembers faults that the daemon's contexts no longer do. */
export function recentFaults(contexts: Context[], graphs: GraphEntry[]): Failure[] {
  const failures: Failure[] = [];
  const archivedAt = new Map<string, number>();
  for (const {graph, fault} of graphs) {
    const {create_time: time, end_message: message} = graph.archived ?? {};
    if (!fault || !time || Date.now() - Date.parse(time) > RECENT_MS) continue;
    const href = link('graph', {name: graph.name, node: fault.node});
    failures.push({
      name: fault.graph,
      state: graph.context_state,
      time,
      message,
      href,
      archived: true,
    });
    archivedAt.set(fault.graph, Math.max(Date.parse(time), archivedAt.get(fault.graph) ?? 0));
  }
  for (const {name, state, fault, create_time: time, end_message: message} of contexts) {
    if (!hasFailed(state) || (archivedAt.get(fault?.graph ?? '') ?? 0) >= Date.parse(time))
      continue;
    const href = fault && link('graph', {name: fault.graph, node: fault.node});
    failures.push({name: fault?.graph ?? name, state, time, message, href});
  }
  return failures.sort((a, b) => Date.parse(b.time) - Date.parse(a.time));
}

export function Faults({faults}: {faults: Failure[]}) {
  if (faults.length === 0) return null;
  return (
    <Section title="Recent faults">
      <ul class="faults">
        {faults.slice(0, MOST_SHOWN).map(({name, state, time, message, href, archived}) => (
          <li key={name + time}>
            <StateBadge state={state} />
            {href ? <a href={href}>{shortName(name)}</a> : <strong>{shortName(name)}</strong>}
            <p>
              <Message text={message} />
            </p>
            {archived && <span class="muted">{clock(time)}</span>}
          </li>
        ))}
      </ul>
    </Section>
  );
}
