// A list of findings or changes, of which one can be chosen.
import {useEffect, useRef, useState} from 'preact/hooks';
import {grouped} from './format';
import {Badge, Message} from './parts';

const MORE = 200;

interface Props {
  entries: {tone: string; title?: string; message: string}[];
  /** How many to list until the user asks for more. */
  atFirst: number;
  /** An index, or NaN. */
  chosen: number;
  /** Gets the entry's number as a link has it, from 1, or "" for none. */
  onChoose: (number: string) => void;
}

export function Entries({entries, atFirst, chosen, onChoose}: Props) {
  const [listed, setListed] = useState(atFirst);
  const pressed = useRef<HTMLButtonElement>(null);
  useEffect(() => pressed.current?.scrollIntoView({block: 'nearest'}), [chosen]);
  return (
    <>
      {entries.map(
        ({tone, title, message}, i) =>
          (i < listed || i === chosen) && (
            <button
              key={i}
              ref={i === chosen ? pressed : null}
              type="button"
              class={`entry ${tone}`}
              aria-pressed={i === chosen}
              onClick={() => onChoose(i === chosen ? '' : `${i + 1}`)}
            >
              <span class="entry-title">
                <Badge tone={tone}>{tone}</Badge> {title}
              </span>
              <Message text={message} />
            </button>
          ),
      )}
      {entries.length > listed && (
        <button type="button" class="link" onClick={() => setListed(listed + MORE)}>
          Show more of the other {grouped(entries.length - listed)}
        </button>
      )}
    </>
  );
}
