// A profile's totals, and the nodes that take the most time.
import type {Profile} from '../api/view';
import {grouped, nanos} from '../format';
import {Facts, Section} from '../parts';
import {NodeLink} from './inspector';
import type {Vertex} from './model';

const MOST_LISTED = 8;

export function Timings({profile, slowest}: {profile: Profile; slowest: Vertex[]}) {
  const {launches, possible_speedup: speedup = 1} = profile;
  const basis = launches === 1 ? 'one launch' : `median of ${grouped(launches)} launches`;
  return (
    <Section title="Profile" aside={<span class="muted">{basis}</span>}>
      <Facts
        facts={[
          ['span', nanos(profile.span_nanos)],
          ['critical path', nanos(profile.critical_path_nanos)],
          ['parallelism', profile.parallelism?.toFixed(2)],
          [
            'speed-up',
            speedup >= 1.05 && `up to ${speedup.toFixed(2)}× without false dependencies`,
          ],
        ]}
      />
      <h3>Slowest nodes</h3>
      <ol class="slowest">
        {slowest.slice(0, MOST_LISTED).map((vertex) => (
          <li key={vertex.index}>
            <NodeLink vertex={vertex} />
            <progress value={vertex.nanos} max={slowest[0]?.nanos} aria-hidden="true" />
            <span class="number">{nanos(vertex.nanos)}</span>
          </li>
        ))}
      </ol>
    </Section>
  );
}
