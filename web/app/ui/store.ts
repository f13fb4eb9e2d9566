import { useSyncExternalStore } from "react";

/** A value that any code can set, and that components follow. */
export class Store<Value> {
  #value: Value;
  #listeners = new Set<() => void>();

  constructor(value: Value) {
    this.#value = value;
  }

  get = () => this.#value;

  set(value: Value) {
    this.#value = value;
    for (const listener of this.#listeners) listener();
  }

  subscribe = (listener: () => void) => {
    this.#listeners.add(listener);
    return () => {
      this.#listeners.delete(listener);
    };
  };
}

export function useStore<Value>(store: Store<Value>) {
  return useSyncExternalStore(store.subscribe, store.get);
}
