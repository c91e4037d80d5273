// The page's state lives in its address, as in #/graph?name=axpy&node=sum, so links can be shared.
import {useEffect, useMemo, useState} from 'preact/hooks';

export type Query = Record<string, string | undefined>;

export function link(page: string, query: Query = {}): string {
  const given = Object.entries(query).filter((entry): entry is [string, string] => !!entry[1]);
  const search = new URLSearchParams(given).toString().replaceAll('%2F', '/');
  return `#/${page}${search && `?${search}`}`;
}

function parse(hash: string): {page: string; query: Query} {
  const [, page = '', search] = /^#\/([^?]*)\??(.*)/.exec(hash) ?? [];
  return {page, query: Object.fromEntries(new URLSearchParams(search))};
}

/** Changes part of the address, without adding to the browser's history. */
export function amend(change: Query) {
  const {page, query} = parse(location.hash);
  history.replaceState(null, '', link(page, {...query, ...change}));
  dispatchEvent(new Event('hashchange'));
}

export function useRoute() {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => {
    const follow = () => setHash(location.hash);
    follow();
    addEventListener('hashchange', follow);
    return () => removeEventListener('hashchange', follow);
  }, []);
  return useMemo(() => parse(hash), [hash]);
}
