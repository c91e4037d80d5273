// Small components that several views share.
import type {ComponentChildren} from 'preact';
import type {Answer} from './api/requests';
import {words} from './format';

interface Children {
  children?: ComponentChildren;
}

export function Badge({tone, children}: {tone?: string} & Children) {
  return <span class={`badge ${tone ?? ''}`}>{children}</span>;
}

export const hasFailed = (state?: string) => /FAULTED|TIMED_OUT|LOST/.test(state ?? '');

export function StateBadge({state}: {state?: string}) {
  if (!state) return <Badge>uploaded</Badge>;
  const tone = hasFailed(state) ? 'error' : state.endsWith('READY') ? 'good' : '';
  return <Badge tone={tone}>{words(state, 'CONTEXT_STATE')}</Badge>;
}

/** Lets a long C++ name wrap before its template arguments, instead of inside a word. */
export function Wrapping({text}: {text: string}) {
  return (
    <>{text.split(/(?<=\w)(?=<)/).flatMap((part, i) => (i ? [<wbr key={i} />, part] : part))}</>
  );
}

/** A message of the daemon's, whose names stand in backticks. */
export function Message({text = ''}: {text?: string}) {
  return (
    <>
      {text
        .split('`')
        .map((part, i) => (i % 2 ? <code key={i}>{part}</code> : <Wrapping key={i} text={part} />))}
    </>
  );
}

export function Notice({tone, text}: {tone: string; text?: string}) {
  if (!text) return null;
  return (
    <p class={`notice ${tone}`} role="status">
      <Message text={text} />
    </p>
  );
}

/** Stands in for a view whose data has not come. */
export function Waiting({answer}: {answer: Answer<unknown>}) {
  return (
    <main class="placeholder">
      <p role="status">
        <Message text={answer.error ?? 'Loading…'} />
      </p>
      {answer.error && <a href="#/">Back to the overview</a>}
    </main>
  );
}

interface SectionProps extends Children {
  title: string;
  aside?: ComponentChildren;
}

export function Section({title, aside, children}: SectionProps) {
  return (
    <section aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** A heading that starts with # is that of a column of numbers. */
export function Table({headings, children}: {headings: string[]} & Children) {
  return (
    <div class="table">
      <table>
        <thead>
          <tr>
            {headings.map((heading) => (
              <th key={heading} class={heading.startsWith('#') ? 'number' : ''}>
                {heading.replace('#', '')}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>{children}</tbody>
      </table>
    </div>
  );
}

export type Fact = [name: string, value: ComponentChildren];

/** Facts without a value are left out. */
export function Facts({facts}: {facts: Fact[]}) {
  return (
    <dl>
      {facts
        .filter(([, value]) => value)
        .map(([name, value], i) => (
          <div key={i}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
