// A form on a page or in a dialog. It has one button that saves all of it.

import { type FormEvent, Fragment, type ReactNode, useEffect, useRef } from "react";
import { ApiError, explain, type Send, UnknownOutcome } from "../api";
import { Button } from "./Button";
import { classes } from "./classes";
import { Dialog, openDialog, useCloseDialog } from "./Dialog";
import { Notice } from "./status";
import { toast, toastFailure } from "./toasts";
import { type FormControls, useForm } from "./useForm";

interface SharedProps {
  form: FormControls;
  /** The words on its button. */
  submit: string;
  submitId?: string;
  danger?: boolean;
  /** Further buttons. */
  extra?: ReactNode;
  children?: ReactNode;
}

export function Form({ form, submit, submitId, danger, extra, children }: SharedProps) {
  const onSubmit = useSubmission(form, submit);
  return (
    <form className="form" onSubmit={onSubmit}>
      <Restored form={form} />
      <Fragment key={form.generation}>{children}</Fragment>
      <div className={classes("form-footer", form.isDirty && form.keepsDraft && "unsaved")}>
        <Progress form={form} submit={submit} />
        <div className="row">
          <SubmitButton form={form} submit={submit} submitId={submitId} danger={danger} />
          {extra}
          {form.isDirty && form.keepsDraft && (
            <>
              <Button onClick={form.discard}>Discard</Button>
              <span className="quiet">Not saved yet</span>
            </>
          )}
        </div>
      </div>
    </form>
  );
}

export interface FormDialogProps extends SharedProps {
  title: string;
  wide?: boolean;
  onClose?: () => void;
}

/** It closes once it is saved. Esc keeps what was typed, as a draft or by staying open. Cancel discards it. */
export function FormDialog({ form, title, wide, onClose, extra, children, ...button }: FormDialogProps) {
  const closeOpened = useCloseDialog();
  const close = onClose ?? closeOpened;
  const onSubmit = useSubmission(form, button.submit, { title, close });
  const wouldLoseWork = form.isDirty && !form.keepsDraft && !form.isSubmitting;
  const putAside = () => {
    if (wouldLoseWork) return toastFailure(new Error("This is not saved. To discard it, press Cancel."));
    if (form.isDirty && form.keepsDraft && !form.isSubmitting)
      toast("Kept as a draft. Open it again to finish and save it.");
    close();
  };
  const cancel = () => {
    form.discard();
    close();
  };
  return (
    <Dialog title={title} wide={wide} footer={null} isHeld={wouldLoseWork} onClose={putAside}>
      <form className="dialog-form" onSubmit={onSubmit}>
        <div className="dialog-body">
          <Restored form={form} />
          <Fragment key={form.generation}>{children}</Fragment>
        </div>
        <div className="dialog-footer">
          <Progress form={form} submit={button.submit} />
          {extra && <div className="dialog-extra row">{extra}</div>}
          <Button onClick={cancel}>Cancel</Button>
          <SubmitButton form={form} {...button} />
        </div>
      </form>
    </Dialog>
  );
}

export interface Question {
  title: string;
  body?: ReactNode;
  label: string;
  danger?: boolean;
  work: (send: Send) => unknown;
}

/** Asks before something that needs no fields. */
export function confirm(question: Question) {
  openDialog(<Confirmation {...question} />);
}

function Confirmation({ title, body, label, danger, work }: Question) {
  const form = useForm({ draft: null, initial: {}, onSubmit: (_, send) => work(send) });
  return (
    <FormDialog form={form} title={title} submit={label} danger={danger}>
      {typeof body === "string" ? <p>{body}</p> : body}
    </FormDialog>
  );
}

function useSubmission(form: FormControls, label: string, dialog?: { title: string; close: () => void }) {
  const isShown = useRef(true);
  useEffect(
    () => () => {
      isShown.current = false;
    },
    [],
  );
  return async (event: FormEvent) => {
    event.preventDefault();
    // React would pass it on to a form that has drawn this one's dialog.
    event.stopPropagation();
    const outcome = await form.submit();
    if (outcome.state === "saved" && isShown.current) dialog?.close();
    if (outcome.state !== "failed" || isShown.current) return;
    const { failure } = outcome;
    const why = failure instanceof ApiError ? explain(failure) : `${explain(failure)} Look before you repeat it.`;
    toastFailure(new Error(`${dialog?.title ?? label}: ${why}`));
  };
}

function SubmitButton({ form, submit, submitId, danger }: SharedProps) {
  return (
    <button
      id={submitId}
      type="submit"
      className={classes("button", danger ? "danger solid" : "primary")}
      aria-busy={form.isSubmitting || undefined}
    >
      {submit}
    </button>
  );
}

function Restored({ form }: { form: FormControls }) {
  if (!form.isRestored) return null;
  return (
    <Notice>
      This is what you typed earlier and did not save.{" "}
      <Button kind="plain" onClick={form.discard}>
        Start again
      </Button>
    </Notice>
  );
}

function Progress({ form, submit }: SharedProps) {
  if (form.isDelayed) {
    return (
      <p className="form-progress quiet" role="status">
        Waiting for an answer. It will count only once.
      </p>
    );
  }
  if (form.failure === undefined) return null;
  return (
    <div className="form-progress refusal">
      <Notice tone="bad">
        {explain(form.failure)}
        {form.failure instanceof UnknownOutcome && ` Press “${submit}” again: it will count only once.`}
      </Notice>
    </div>
  );
}
