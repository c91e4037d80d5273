// Which nodes of each graph a change is about.
import type {Change, Comparison} from '../api/view';
import {lineage, Model, type Vertex} from '../graph/model';

/** "added", "removed" or "changed". */
export const toneOf = ({kind}: Change) => kind.slice(kind.lastIndexOf('_') + 1).toLowerCase();
export const isOfEdge = ({kind}: Change) => kind.includes('_EDGE_');

export interface Side {
  model: Model;
  nodesOf: Map<Change, Vertex[]>;
}

/** The nodes that both graphs have, given the kind of change that lists the others. */
function shared(model: Model, changes: Change[], kind: string): Vertex[] {
  const own = changes.filter((change) => change.kind === kind);
  const alone = new Set(own.flatMap(({nodes}) => model.named(nodes)));
  return model.vertices.filter((vertex) => !lineage(vertex).some((holder) => alone.has(holder)));
}

export function sidesOf(comparison: Comparison): [Side, Side] {
  const changes = comparison.diff.changes ?? [];
  const before: Side = {model: new Model(comparison.before), nodesOf: new Map()};
  const after: Side = {model: new Model(comparison.after), nodesOf: new Map()};

  // A change has only one graph's names. A dump's names are made up, so its nodes pair by order.
  const byOrder = before.model.imported || after.model.imported;
  const was = shared(before.model, changes, 'CHANGE_KIND_NODE_REMOVED');
  const is = shared(after.model, changes, 'CHANGE_KIND_NODE_ADDED');
  const partners = new Map<Vertex | undefined, Vertex | undefined>();
  was.forEach((vertex, i) => {
    const partner = byOrder ? is[i] : after.model.named([vertex.node.name])[0];
    partners.set(vertex, partner).set(partner, vertex);
  });

  for (const change of changes) {
    const [named, other] = toneOf(change) === 'removed' ? [before, after] : [after, before];
    const vertices = named.model.named(change.nodes);
    const twins = vertices.flatMap((vertex) => partners.get(vertex) ?? []);
    named.nodesOf.set(change, vertices);
    if (twins.length > 0) other.nodesOf.set(change, twins);
  }
  return [before, after];
}
