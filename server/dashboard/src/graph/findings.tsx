// What the checks found, and what they could not look at. Choosing a finding lights up its nodes.
import type {Finding, Report} from '../api/view';
import {Entries} from '../entries';
import {count, grouped, words} from '../format';
import {Message, Section} from '../parts';
import {amend} from '../route';

export const severityOf = (finding: Finding) => words(finding.severity, 'SEVERITY');

export function Findings({report, chosen}: {report: Report; chosen: number}) {
  const {findings = [], skipped = [], omitted = {}} = report;
  const entries = findings.map((finding) => ({
    ...finding,
    tone: severityOf(finding),
    title: finding.code,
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
