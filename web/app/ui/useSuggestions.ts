import { useEffect, useRef, useState } from "react";

const TYPING_PAUSE_MS = 120;

export interface Suggestions<Option> {
  options: Option[];
  error?: unknown;
  /** False while they still answer earlier text. */
  isCurrent: boolean;
}

/** Searches after each pause in typing, and drops a late answer. With `null`, there is no search. */
export function useSuggestions<Option>(
  text: string | null,
  search: (text: string) => Promise<Option[]> | Option[],
): Suggestions<Option> {
  const [answer, setAnswer] = useState<{ text?: string; options: Option[]; error?: unknown }>({ options: [] });
  const latestSearch = useRef(search);
  latestSearch.current = search;
  useEffect(() => {
    if (text === null) return setAnswer({ options: [] });
    let isWanted = true;
    const timer = setTimeout(async () => {
      try {
        const options = await latestSearch.current(text);
        if (isWanted) setAnswer({ text, options });
      } catch (error) {
        if (isWanted) setAnswer({ text, options: [], error });
      }
    }, TYPING_PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [text]);
  return { options: answer.options, error: answer.error, isCurrent: answer.text === text };
}
