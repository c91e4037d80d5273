// Chains of boxes become stacks of rows, so that a model is a few columns and not a ribbon.
import type {Link, Scene, Shown} from './scene';

export interface Stacks {
  /** An open box stands alone. */
  stacks: Shown[][];
  links: Link[];
}

export function stackChains({shown, links}: Scene, mostRows: number): Stacks {
  const into = shown.map((): Link[] => []);
  const outOf = shown.map((): Link[] => []);
  for (const link of links) {
    into[link.to]?.push(link);
    outOf[link.from]?.push(link);
  }

  const stacks: Shown[][] = [];
  const stackOf: number[] = [];
  const absorbed = new Set<Link>();
  shown.forEach((item, i) => {
    const [link, another] = into[i] ?? [];
    const above =
      link && !another && outOf[link.from]?.length === 1 ? stackOf[link.from] : undefined;
    const stack = stacks[above ?? -1];
    if (link && stack && stack.length < mostRows && !item.inside && !stack[0]?.inside) {
      stack.push(item);
      absorbed.add(link);
      stackOf.push(above ?? 0);
    } else {
      stackOf.push(stacks.push([item]) - 1);
    }
  });
  return {
    stacks,
    links: links
      .filter((link) => !absorbed.has(link))
      .map((link) => ({...link, from: stackOf[link.from] ?? 0, to: stackOf[link.to] ?? 0})),
  };
}
