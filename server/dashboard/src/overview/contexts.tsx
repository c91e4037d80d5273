// The daemon's contexts, and how those that have ended did so.
import type {Context} from '../api/resources';
import {clock, shortName} from '../format';
import {Message, Section, StateBadge, Table} from '../parts';

export function ContextTable({contexts}: {contexts: Context[]}) {
  if (contexts.length === 0) return null;
  return (
    <Section title="Contexts">
      <Table headings={['Context', 'State', 'Device', 'Worker', 'Started', 'End']}>
        {contexts.map((context) => (
          <tr key={context.name}>
            <td>
              <strong>{shortName(context.name)}</strong>
            </td>
            <td>
              <StateBadge state={context.state} />
            </td>
            <td>{context.device?.id}</td>
            <td>{context.worker_pid ?? '–'}</td>
            <td>{clock(context.create_time)}</td>
            <td class="muted prose">
              {context.expire_time && `Its lease lasts until ${clock(context.expire_time)}.`}
              <Message text={context.end_message} />
            </td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}
