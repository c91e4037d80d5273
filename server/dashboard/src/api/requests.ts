// Hooks that poll the API with ETags, or post a file to it.
import {useEffect, useState} from 'preact/hooks';

const POLL_MS = 1000;
const LONGEST_REST_MS = 10_000;

export interface Answer<T> {
  /** The latest that came, which stays after a failure. */
  data?: T;
  error?: string;
  /** The daemon did not answer at all. */
  lost?: boolean;
}

export function apiUrl(path: string, query: Record<string, string> = {}): string {
  const search = new URLSearchParams(query).toString();
  return `api/v1/${path}${search && `?${search}`}`;
}

async function read<T>(response: Response): Promise<Answer<T>> {
  const body = await response.json();
  return response.ok ? {data: body} : {error: body.error.message};
}

const LOST = {lost: true, error: 'The daemon does not answer.'};

export function usePoll<T>(url: string, timeoutMs = 60_000): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T>>({});
  useEffect(() => {
    let stopped = false;
    let timer = 0;
    let etag = '';
    const ask = async (): Promise<Answer<T> | undefined> => {
      const response = await fetch(url, {
        cache: 'no-store',
        headers: etag ? {'If-None-Match': etag} : {},
        signal: AbortSignal.timeout(timeoutMs),
      });
      if (response.status === 304) return undefined;
      etag = response.headers.get('ETag') ?? '';
      return read(response);
    };
    const poll = async () => {
      const start = performance.now();
      const next = await ask().catch(() => {
        etag = '';
        return LOST;
      });
      if (stopped) return;
      if (next) setAnswer(({data}) => ({data, ...next}));
      // A large graph that keeps changing must not keep the daemon busy.
      const rest = next === LOST ? 0 : 4 * (performance.now() - start);
      timer = setTimeout(pollIfShown, Math.min(Math.max(POLL_MS, rest), LONGEST_REST_MS));
    };
    const pollIfShown = () => {
      if (document.hidden) timer = setTimeout(pollIfShown, POLL_MS);
      else poll();
    };
    poll();
    return () => {
      stopped = true;
      clearTimeout(timer);
    };
  }, [url, timeoutMs]);
  return answer;
}

/** Posts the files, one after another in one body. */
export function useUpload<T>(url: string, files: File[]): Answer<T> {
  const [answer, setAnswer] = useState<Answer<T>>({});
  useEffect(() => {
    const request = new AbortController();
    const body = new Blob(files, {type: 'application/octet-stream'});
    setAnswer({});
    fetch(url, {method: 'POST', body, signal: request.signal})
      .then(read<T>)
      .catch(() => LOST)
      .then((next) => request.signal.aborted || setAnswer(next));
    return () => request.abort();
  }, [url, files]);
  return answer;
}
