// Which boxes are open, and the arrows between those that are shown.
import type {Box} from './boxes';
import {lineage, type Vertex} from './model';

// Boxes open by themselves until about this many are shown.
const BUDGET = 240;

/** The user's choices by a box's key: the copy to show, or CLOSED. */
export type Folds = ReadonlyMap<string, number>;
export const CLOSED = -1;

export interface Link {
  from: number;
  to: number;
  critical: boolean;
  /** It has a port or a type. */
  special: boolean;
}

export interface Shown {
  box: Box;
  copy: number;
  inside?: Scene;
}

export interface Scene {
  shown: Shown[];
  /** By index in `shown`, and in order of `to`. */
  links: Link[];
}

function linksBetween(boxes: Box[]): Link[] {
  const owners = new Map<Vertex, number>();
  boxes.forEach((box, i) => {
    for (const member of box.members) owners.set(member, i);
  });
  const links = new Map<number, Link>();
  for (const [vertex, to] of owners) {
    for (const input of vertex.inputs) {
      const from = owners.get(input.from);
      if (from === undefined || from === to) continue;
      const key = to * boxes.length + from;
      const link = links.get(key) ?? {from, to, critical: false, special: false};
      link.critical ||= vertex.criticalAfter === input.from;
      link.special ||= Boolean(input.edge.type ?? input.edge.from_port);
      links.set(key, link);
    }
  }
  return [...links.values()];
}

/** A box's share of the budget ignores `folds`, so opening one box never closes another. */
export function buildScene(boxes: Box[], folds: Folds, budget = BUDGET): Scene {
  const share =
    (budget - boxes.length) / Math.max(1, boxes.filter((box) => box.eager && box.parts).length);
  const shown = boxes.map((box): Shown => {
    const chosen = folds.get(box.key);
    if (!box.parts || chosen === CLOSED || (chosen === undefined && !box.eager)) {
      return {box, copy: 0};
    }
    const copy = Math.min(chosen ?? 0, box.copies - 1);
    const parts = box.parts(copy);
    if (chosen === undefined && parts.length > share) return {box, copy};
    return {box, copy, inside: buildScene(parts, folds, share)};
  });
  return {shown, links: linksBetween(boxes)};
}

// A range of bodies holds nodes of several scopes, so the whole lineage is looked for.
function openTowards(boxes: Box[], path: Vertex[], folds: Map<string, number>) {
  for (const box of boxes) {
    const place = box.members.findIndex((member) => path.includes(member));
    if (place < 0 || !box.parts || box.vertex === path[0]) continue;
    const copy = Math.floor((place * box.copies) / box.members.length);
    folds.set(box.key, copy);
    openTowards(box.parts(copy), path, folds);
  }
}

/** Opens all that hides these nodes. Where two are in different copies, the first wins. */
export function reveal(boxes: Box[], folds: Folds, vertices: Vertex[]): Folds {
  const opened = new Map(folds);
  for (const vertex of vertices.toReversed()) openTowards(boxes, lineage(vertex), opened);
  return opened;
}
