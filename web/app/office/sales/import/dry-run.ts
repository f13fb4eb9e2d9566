// Requests that are posted but change nothing.

import { useEffect, useState } from "react";
import { Api } from "../../../../pages/client.js";
import { api } from "../../../api";

/** Unlike `post`, it does not make the page read everything again. */
export function dryRun<Reply>(path: string, body: unknown): Promise<Reply> {
  return new Api({ token: api.token }).post(path, body);
}

export interface Answer<Reply> {
  reply?: Reply;
  error?: unknown;
  /** False while it is still the answer to an earlier question. */
  isCurrent: boolean;
}

/** Asks once for each `ask`, which must therefore be memoised. A slow answer never replaces a later one. */
export function useAnswer<Reply>(ask: (() => Promise<Reply>) | undefined): Answer<Reply> {
  const [answered, setAnswered] = useState<{ ask: unknown; reply?: Reply; error?: unknown }>();
  useEffect(() => {
    if (!ask) return setAnswered(undefined);
    let isWanted = true;
    ask().then(
      (reply) => isWanted && setAnswered({ ask, reply }),
      (error) => isWanted && setAnswered({ ask, error }),
    );
    return () => {
      isWanted = false;
    };
  }, [ask]);
  return { reply: answered?.reply, error: answered?.error, isCurrent: ask !== undefined && answered?.ask === ask };
}
