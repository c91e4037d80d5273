// What the checks found, and what they could not look at. Choosing a finding lights up its nodes.
import type {GraphEntry} from '../api/resources';
import type {Finding, Report} from '../api/view';
import {Entries} from '../entries';
import {count, grouped, words} from '../format';
import {Message, Section} from '../parts';
import {amend} from '../route';

export const severityOf = (finding: Finding) => words(finding.severity, 'SEVERITY');

/** As in `gpugraph check`, the launch that ended a context is its graph's first finding. */
export function withFault(report: Report, entry?: GraphEntry): Report {
  if (!entry?.fault) return report;
  const {node, message = ''} = entry.fault;
  const code = entry.graph.context_state?.endsWith('TIMED_OUT') ? 'hang' : 'fault';
  const fault = {code, severity: 'SEVERITY_ERROR', nodes: node ? [node] : [], message};
  return {
    ...report,
    findings: [fault, ...(report.findings ?? [])],
    skipped: report.skipped?.filter(({code}) => code !== 'fault' && code !== 'hang'),
  };
}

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
