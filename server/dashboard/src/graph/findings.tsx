// What the checks found, and what they could not look at. Choosing a finding lights up its nodes.
import type {Finding, Report} from '../api/view';
import {count, grouped, words} from '../format';
import {Badge, Message, Section} from '../parts';
import {amend} from '../route';

export const severityOf = (finding: Finding) => words(finding.severity, 'SEVERITY');

export function Findings({report, chosen}: {report: Report; chosen?: Finding}) {
  const {findings = [], skipped = [], omitted = {}} = report;
  return (
    <Section title="Findings" aside={<span class="muted">{findings.length || 'none'}</span>}>
      {findings.map((finding, i) => (
        <button
          key={i}
          type="button"
          class={`entry ${severityOf(finding)}`}
          aria-pressed={finding === chosen}
          onClick={() => amend({finding: finding === chosen ? '' : `${i + 1}`, node: ''})}
        >
          <span class="entry-title">
            <Badge tone={severityOf(finding)}>{severityOf(finding)}</Badge> {finding.code}
          </span>
          <Message text={finding.message} />
        </button>
      ))}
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
          <summary>{count(skipped.length, 'check')} could not see everything</summary>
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
