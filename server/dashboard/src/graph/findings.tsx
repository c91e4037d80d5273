// What the checks found, and what they could not look at. Choosing a finding lights up its nodes.
import type {Finding, View} from '../api/view';
import {Entries} from '../entries';
import {count, grouped, words} from '../format';
import {Message, Section} from '../parts';
import {amend} from '../route';

export const severityOf = (finding: Finding) => words(finding.severity, 'SEVERITY');

/** A view of a recording also has the findings of its other graphs and of its processes. */
export const isOwn = (view: View, {graph}: Finding) =>
  graph === (view.snapshot.observations?.graph ?? view.summary.info.name);

function titleOf(view: View, finding: Finding) {
  if (isOwn(view, finding)) return finding.code;
  return `${finding.code} in ${finding.graph ?? `process ${finding.process_id}`}`;
}

export function Findings({view, chosen}: {view: View; chosen: number}) {
  const {findings = [], skipped = [], omitted = {}} = view.report;
  const entries = findings.map((finding) => ({
    ...finding,
    tone: severityOf(finding),
    title: titleOf(view, finding),
  }));
  return (
    <Section title="Findings" aside={<span class="muted">{findings.length || 'none'}</span>}>
      <Entries
        entries={entries}
        atFirst={4}
        chosen={chosen}
        onChoose={(finding) => amend({finding, node: ''})}
      />
      {Object.entries(omitted).map(([code, more]) => (
        <p key={code} class="muted">
          And at least {grouped(more)} more of <code>{code}</code>.
        </p>
      ))}
      {findings.length === 0 && (
        <p class="muted">The checks found nothing. They judge the structure, not a run.</p>
      )}
      {skipped.length > 0 && (
        <details>
          <summary>
            {count(new Set(skipped.map(({code}) => code)).size, 'check')} could not see everything
          </summary>
          {skipped.map(({code, reason}) => (
            <p key={code + reason} class="muted">
              <code>{code}</code> <Message text={reason} />
            </p>
          ))}
        </details>
      )}
    </Section>
  );
}
