import { useMemo, useReducer } from "react";
import { type Send, sender, showWrites } from "../api";
import { type Draft, readDraft, writeDraft } from "./drafts";
import { dismissToast } from "./toasts";

export interface FormOptions<Values> {
  /** Names what is edited, such as `lot:winter:18`. With `null`, nothing is kept in the browser. */
  draft: string | null;
  /** It may change. The fields that have not been edited follow it. */
  initial: Values;
  /** What it throws is shown in the form, which keeps what was typed. */
  onSubmit: (values: Values, send: Send) => unknown;
}

export interface FieldBinding<Value> {
  name: string;
  value: Value;
  onChange: (value: Value) => void;
}

/** What `Form` and `FormDialog` need, whatever the values. */
export interface FormControls {
  isDirty: boolean;
  /** It has opened on work that was typed earlier. */
  isRestored: boolean;
  isSubmitting: boolean;
  isDelayed: boolean;
  /** Whether its edits outlive it. */
  keepsDraft: boolean;
  failure?: unknown;
  /** Rises at each discarding. */
  generation: number;
  submit: () => Promise<Outcome>;
  discard: () => void;
}

export type Outcome = { state: "saved" | "ignored" } | { state: "failed"; failure: unknown };

export interface FormState<Values> extends FormControls {
  values: Values;
  /** Only what differs from `initial`. */
  edits: Partial<Values>;
  set: (changes: Partial<Values>) => void;
  field: <Name extends keyof Values & string>(name: Name) => FieldBinding<Values[Name]>;
}

/** It is changed in place, so that work which outlives a drawing sees what is typed meanwhile. */
interface Progress<Values> extends Draft<Values> {
  initial: Values;
  isRestored: boolean;
  isSubmitting: boolean;
  isDelayed: boolean;
  failure?: unknown;
  generation: number;
}

export function useForm<Values extends object>({ draft, initial, onSubmit }: FormOptions<Values>): FormState<Values> {
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  // biome-ignore lint/correctness/useExhaustiveDependencies: only another draft starts the form afresh
  const progress = useMemo(() => resume(draft, initial), [draft]);
  progress.initial = initial;

  const update = (changes: Partial<Progress<Values>>) => {
    Object.assign(progress, changes);
    if (draft !== null) writeDraft(draft, { edits: progress.edits, ids: progress.ids });
    redraw();
  };
  const set = (changes: Partial<Values>) => {
    const edits = { ...progress.edits, ...changes };
    // While a save is on its way, `initial` is about to change, so typing the old value again is an edit too.
    update({ edits: progress.isSubmitting ? edits : differences(edits, progress.initial) });
  };
  const submit = async (): Promise<Outcome> => {
    if (progress.isSubmitting) return { state: "ignored" };
    const sent = progress.edits;
    const ids = { read: () => progress.ids, write: (ids: Progress<Values>["ids"]) => update({ ids }) };
    const send = sender(ids, () => update({ isDelayed: true }));
    dismissToast();
    update({ isSubmitting: true, failure: undefined });
    try {
      await onSubmit({ ...progress.initial, ...sent }, send);
      // At once, so that a reload cannot bring back what is saved. The screen keeps it until the answer is read.
      if (draft !== null) writeDraft(draft, { edits: differences(progress.edits, sent), ids: {} });
      await showWrites();
      update({ edits: differences(progress.edits, sent), ids: {}, isRestored: false });
      return { state: "saved" };
    } catch (failure) {
      update({ failure });
      return { state: "failed", failure };
    } finally {
      update({ isSubmitting: false, isDelayed: false });
    }
  };

  const values = { ...initial, ...progress.edits };
  const edits = differences(progress.edits, initial);
  const isDirty = Object.keys(edits).length > 0;
  const { isSubmitting, isDelayed, failure, generation } = progress;
  return {
    values,
    edits,
    isDirty,
    isRestored: progress.isRestored && isDirty,
    isSubmitting,
    isDelayed,
    keepsDraft: draft !== null,
    failure,
    generation,
    set,
    field: (name) => ({
      name,
      value: values[name],
      onChange: (value) => set({ [name]: value } as unknown as Partial<Values>),
    }),
    submit,
    discard: () => update({ edits: {}, ids: {}, isRestored: false, failure: undefined, generation: generation + 1 }),
  };
}

function resume<Values>(name: string | null, initial: Values): Progress<Values> {
  const kept = name === null ? undefined : readDraft<Values>(name);
  const { edits = {}, ids = {} } = kept ?? {};
  const isRestored = Object.keys(edits).length > 0;
  return {
    edits,
    ids,
    initial,
    isRestored,
    isSubmitting: false,
    isDelayed: false,
    generation: 0,
  };
}

function differences<Values>(edits: Partial<Values>, base: Partial<Values>) {
  const differs = ([name, value]: [string, unknown]) =>
    JSON.stringify(value) !== JSON.stringify(base[name as keyof Values]);
  return Object.fromEntries(Object.entries(edits).filter(differs)) as Partial<Values>;
}
