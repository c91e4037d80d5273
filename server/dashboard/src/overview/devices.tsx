// The devices of this host and its peers, with their live values.
import type {Device, Peers} from '../api/resources';
import {bytes, count} from '../format';
import {Notice, Section, Table} from '../parts';

type Hosts = Peers['peers'];

export function deviceProblems(hosts: Hosts, unreachable: Peers['unreachable']): string[] {
  const problems = unreachable.map(({message}) => message);
  for (const {server, host} of hosts) {
    if (host.gpu_problem) problems.push(`On ${server}: ${host.gpu_problem}`);
    for (const {id, status} of host.devices ?? []) {
      const errors = Number(status?.uncorrected_ecc_errors ?? 0);
      if (errors)
        problems.push(`On ${server}: ${id} has ${count(errors, 'uncorrected ECC error')}.`);
    }
  }
  return problems;
}

function Reading({value, unit}: {value?: number; unit: string}) {
  return <td class="number">{value === undefined ? '–' : `${Math.round(value)}${unit}`}</td>;
}

function DeviceRow({server, device}: {server: string; device: Device}) {
  const {compute_capability: compute, total_memory_bytes: total} = device.capabilities ?? {};
  const used = device.status?.used_memory_bytes;
  return (
    <tr>
      <td class="muted">{server}</td>
      <td title={device.uuid}>
        <strong>{device.id}</strong>
      </td>
      <td>{device.name}</td>
      <td>{compute ? `${compute.major}.${compute.minor ?? 0}` : '–'}</td>
      <td>{device.driver_version ?? '–'}</td>
      <td class="number">
        {used && <progress value={Number(used)} max={Number(total)} aria-label="Memory in use" />}
        {used && `${bytes(used)} of `}
        {bytes(total)}
      </td>
      <Reading value={device.status?.utilization_percent} unit="%" />
      <Reading value={device.status?.temperature_celsius} unit=" °C" />
      <Reading value={device.status?.power_watts} unit=" W" />
    </tr>
  );
}

const HEADINGS = 'Host Device Model Compute Driver #Memory #Busy #Temperature #Power'.split(' ');

export function DeviceTable({hosts, problems}: {hosts: Hosts; problems: string[]}) {
  return (
    <Section title="Devices">
      {problems.map((problem) => (
        <Notice key={problem} tone="error" text={problem} />
      ))}
      <Table headings={HEADINGS}>
        {hosts.flatMap(({server, host}) =>
          (host.devices ?? []).map((device) => (
            <DeviceRow key={server + device.id} server={server} device={device} />
          )),
        )}
      </Table>
    </Section>
  );
}
