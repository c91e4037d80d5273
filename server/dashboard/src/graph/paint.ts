// What is drawn over the nodes: findings, changes, matches, time and the critical path.
import type {Box} from './boxes';
import {lineage, type Vertex} from './model';

/** The weightiest first. Each is also a CSS class. */
const TONES = ['error', 'warning', 'removed', 'added', 'changed', 'note'];

export interface Mark {
  tone: string;
  tag: string;
}

function weightier(a: Mark | undefined, b: Mark | undefined): Mark | undefined {
  return a && (!b || TONES.indexOf(a.tone) <= TONES.indexOf(b.tone)) ? a : b;
}

/** A closed box shows the weightiest mark of all that it hides. */
export class Marks {
  private readonly own = new Map<Vertex, Mark | undefined>();
  private readonly within = new Map<Vertex, Mark | undefined>();

  add(vertices: Vertex[], mark: Mark) {
    for (const vertex of vertices) {
      this.own.set(vertex, weightier(this.own.get(vertex), mark));
      for (const holder of lineage(vertex)) {
        this.within.set(holder, weightier(this.within.get(holder), mark));
      }
    }
  }

  of(box: Box, open: boolean): Mark | undefined {
    if (open && box.vertex) return this.own.get(box.vertex);
    // An open repeat still hides its other copies.
    if (open && box.copies === 1) return undefined;
    let mark: Mark | undefined;
    for (const member of box.members) mark = weightier(mark, this.within.get(member));
    return mark;
  }
}

export interface Paint {
  marks: Marks;
  selected?: Vertex;
  /** If there are any, all other boxes fade. It holds their containers too. */
  lit: ReadonlySet<Vertex>;
  critical?: boolean;
  /** With colour by time: the time that gets the full colour. */
  hottestNanos?: number;
}

export const light = (vertices: Vertex[]) => new Set(vertices.flatMap(lineage));
