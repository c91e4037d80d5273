// An index over a view. Nodes are named by their index in the snapshot.
import type {Edge, Label, Node, Scope, Timing, View} from '../api/view';

export interface Vertex {
  index: number;
  node: Node;
  label: Label;
  inputs: {from: Vertex; edge: Edge}[];
  outputs: Vertex[];
  container?: Vertex;
  bodies: Scope[];
  timing?: Timing;
  /** Its time in an average launch, with that of its bodies. */
  nanos: number;
  critical: boolean;
  /** The sibling before it on the critical path. */
  criticalAfter?: Vertex;
}

export class Model {
  readonly vertices: Vertex[];
  readonly byId = new Map<number, Vertex>();
  private readonly byName = new Map<string, Vertex>();

  constructor(readonly view: View) {
    this.vertices = (view.snapshot.nodes ?? []).map((node, index) => {
      const label = view.labels[index] ?? {action: ''};
      return {index, node, label, inputs: [], outputs: [], bodies: [], nanos: 0, critical: false};
    });
    for (const vertex of this.vertices) {
      this.byId.set(vertex.node.id, vertex);
      this.byName.set(vertex.node.name, vertex);
    }
    for (const edge of view.snapshot.edges ?? []) {
      const [from, to] = [this.byId.get(edge.from_id), this.byId.get(edge.to_id)];
      if (!from || !to) continue;
      to.inputs.push({from, edge});
      from.outputs.push(to);
    }
    for (const scope of view.scopes) {
      const container = this.vertices[scope.container ?? -1];
      container?.bodies.push(scope);
      for (const vertex of this.at(scope.order)) vertex.container = container;
    }
    this.addTimes();
  }

  get imported(): boolean {
    return this.view.summary.info.origin === 'ORIGIN_IMPORTED';
  }

  at(indices: number[]): Vertex[] {
    return indices.flatMap((index) => this.vertices[index] ?? []);
  }

  named(names: (string | undefined)[] = []): Vertex[] {
    return names.flatMap((name) => this.byName.get(name ?? '') ?? []);
  }

  search(text: string): Vertex[] {
    const wanted = text.trim().toLowerCase();
    if (!wanted) return [];
    return this.vertices.filter(({node, label}) =>
      `${node.name} ${label.action} ${node.kernel?.function ?? ''}`.toLowerCase().includes(wanted),
    );
  }

  private addTimes() {
    for (const timing of this.view.profile?.nodes ?? []) {
      const vertex = this.byId.get(timing.id);
      if (!vertex) continue;
      vertex.timing = timing;
      const nanos = Number(timing.median_nanos ?? 0) * timing.runs_per_launch;
      for (const holder of lineage(vertex)) holder.nanos += nanos;
    }
    const latest = new Map<Vertex | undefined, Vertex>();
    for (const id of this.view.critical_path_ids) {
      const vertex = this.byId.get(id);
      if (!vertex) continue;
      vertex.critical = true;
      vertex.criticalAfter = latest.get(vertex.container);
      latest.set(vertex.container, vertex);
    }
  }
}

/** A node, and then each container around it. */
export function lineage(vertex: Vertex): Vertex[] {
  return vertex.container ? [vertex, ...lineage(vertex.container)] : [vertex];
}
