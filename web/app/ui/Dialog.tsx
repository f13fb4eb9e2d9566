import {
  createContext,
  type ReactNode,
  type SyntheticEvent,
  useContext,
  useEffect,
  useId,
  useLayoutEffect,
  useRef,
} from "react";
import { createPortal } from "react-dom";
import { capitalised } from "../../pages/shared/staff-words.js";
import { Button } from "./Button";
import { classes } from "./classes";
import { Icon } from "./Icon";
import { usePath } from "./router";
import { Notice } from "./status";
import { Store, useStore } from "./store";
import { modalElements, toast } from "./toasts";

interface Opened {
  key: number;
  /** Of the view that it belongs to. */
  path: string;
  element: ReactNode;
  close: () => void;
}

const opened = new Store<Opened[]>([]);
const CloseContext = createContext(() => {});
let nextKey = 0;

/** Shows an element that draws a dialog. Resolves when it has closed, as it does when the view changes. */
export function showDialog(element: ReactNode) {
  return new Promise<void>((resolve) => {
    const key = nextKey++;
    const close = () => {
      opened.set(opened.get().filter((dialog) => dialog.key !== key));
      resolve();
    };
    opened.set([...opened.get(), { key, path: location.pathname, element, close }]);
  });
}

/** `showDialog`, for a button that should not stay busy meanwhile. */
export function openDialog(element: ReactNode) {
  showDialog(element);
}

export function useCloseDialog() {
  return useContext(CloseContext);
}

export function OpenDialogs() {
  const path = usePath();
  useEffect(() => {
    for (const dialog of opened.get()) if (dialog.path !== path) dialog.close();
  }, [path]);
  return (
    <>
      {useStore(opened).map(({ key, element, close }) => (
        <CloseContext.Provider key={key} value={close}>
          {element}
        </CloseContext.Provider>
      ))}
    </>
  );
}

export interface ModalProps {
  className?: string;
  label?: string;
  labelledBy?: string;
  /** Esc then only calls `onClose`, which may leave it open. */
  isHeld?: boolean;
  onClose: () => void;
  children: ReactNode;
}

/** The browser's own modal dialog, which traps the focus. It is open for as long as it is drawn. */
export function Modal({ className, label, labelledBy, isHeld, onClose, children }: ModalProps) {
  const element = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = element.current;
    if (!dialog) return;
    dialog.showModal();
    const firstField = "input:not([type=file], [readonly], :disabled), select:enabled, textarea:enabled";
    (dialog.querySelector<HTMLElement>("[data-autofocus]") ?? dialog.querySelector(firstField) ?? dialog).focus();
    modalElements.set([...modalElements.get(), dialog]);
    return () => {
      modalElements.set(modalElements.get().filter((other) => other !== dialog));
      // This gives the focus back to the control that opened it.
      dialog.close();
    };
  }, []);
  const hold = (event: SyntheticEvent) => {
    if (!isHeld || event.defaultPrevented) return;
    event.preventDefault();
    onClose();
  };
  return createPortal(
    <dialog
      ref={element}
      className={className}
      tabIndex={-1}
      aria-label={label}
      aria-labelledby={labelledBy}
      // A browser lets a page refuse `cancel` only once in a row, so the key is caught first.
      onKeyDown={(event) => event.key === "Escape" && event.currentTarget.contains(event.target as Node) && hold(event)}
      onCancel={(event) => event.target === event.currentTarget && hold(event)}
      onClose={(event) => event.target === event.currentTarget && onClose()}
    >
      <CloseContext.Provider value={onClose}>{children}</CloseContext.Provider>
    </dialog>,
    document.body,
  );
}

export interface DialogProps extends Pick<ModalProps, "isHeld"> {
  title: string;
  wide?: boolean;
  /** By default a Close button. With `null`, the children bring their own body and footer. */
  footer?: ReactNode;
  /** Not needed under `openDialog`. */
  onClose?: () => void;
  children?: ReactNode;
}

export function Dialog({ title, wide, footer, isHeld, onClose, children }: DialogProps) {
  const closeOpened = useCloseDialog();
  const close = onClose ?? closeOpened;
  const headingId = useId();
  return (
    <Modal className={classes("dialog", wide && "wide")} labelledBy={headingId} isHeld={isHeld} onClose={close}>
      <div className="dialog-header">
        <h2 id={headingId}>{title}</h2>
        <button type="button" className="button small ghost" aria-label="Close this dialog" onClick={close}>
          <Icon name="close" />
        </button>
      </div>
      {footer === null ? (
        children
      ) : (
        <>
          <div className="dialog-body">{children}</div>
          <div className="dialog-footer">{footer ?? <Button onClick={close}>Close</Button>}</div>
        </>
      )}
    </Modal>
  );
}

/** For warnings that staff must act on. They stay in a dialog until it is closed. */
export function showWarnings(done: string, warnings: string[] = []) {
  if (!warnings.length) return toast(done);
  openDialog(
    <Dialog title={done}>
      <Warnings warnings={warnings} />
    </Dialog>,
  );
}

export function Warnings({ warnings }: { warnings: string[] }) {
  return (
    <>
      {[...new Set(warnings)].map((warning) => (
        <Notice key={warning} tone="warning">
          {capitalised(warning)}
        </Notice>
      ))}
    </>
  );
}
