// Actions that count once, however often they are pressed and whatever answer is lost.

import { ApiError, freshId } from "../../pages/client.js";
import { act as actUntilAnswered } from "../../pages/shared/staff-actions.js";
import { api } from "./requests";

export type Action = { action: string; [field: string]: unknown };

export interface ActOptions {
  /** For each sending. */
  patienceMs?: number;
  onDelay?: () => void;
}

/** Posts to `path/actions`, and again under the same id while the outcome is unknown. */
export function act<Reply = unknown>(path: string, action: Action, options: ActOptions = {}): Promise<Reply> {
  return actUntilAnswered(api, path, action, options.onDelay, options.patienceMs);
}

/** `act`, with ids that last from one press of a form's button to the next. */
export interface Send {
  /** `key` tells apart two actions of one kind at one path. */
  <Reply = unknown>(path: string, action: Action, options?: ActOptions & { key?: string }): Promise<Reply>;
  /** Such an id, for a request that is not an action. */
  id: (name: string) => string;
}

export type ActionIds = Record<string, string>;

export interface IdStore {
  read: () => ActionIds;
  write: (ids: ActionIds) => void;
}

export class UnknownOutcome extends Error {}

export function sender(store: IdStore, onDelay: () => void): Send {
  const id = (name: string) => {
    const kept = store.read()[name] ?? freshId();
    store.write({ ...store.read(), [name]: kept });
    return kept;
  };
  const forget = (name: string) => {
    const { [name]: _forgotten, ...others } = store.read();
    store.write(others);
  };
  async function send<Reply>(path: string, action: Action, options: ActOptions & { key?: string } = {}) {
    const name = [path, action.action, options.key].join(" ");
    try {
      return await act<Reply>(path, { ...action, id: id(name) }, { onDelay, ...options });
    } catch (error) {
      if (!(error instanceof ApiError) || error.status >= 500) {
        throw new UnknownOutcome("It is not known whether this was done.");
      }
      if (error.code === "id_reused") {
        throw new Error("This was already sent with other details. Cancel this, and look at what was entered.");
      }
      // Any other conflict shows that nothing was done under this id, and a repeat would get the same refusal.
      if (error.status === 409) forget(name);
      throw error;
    }
  }
  return Object.assign(send, { id });
}
