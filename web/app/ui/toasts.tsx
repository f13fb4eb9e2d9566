// The one line that tells how the last thing went.

import { useEffect } from "react";
import { createPortal } from "react-dom";
import { capitalised } from "../../pages/shared/staff-words.js";
import { explain } from "../api";
import { classes } from "./classes";
import { Icon } from "./Icon";
import { Store, useStore } from "./store";

const GOOD_NEWS_MS = 6000;
const WARNINGS_TOLD = 5;

const shown = new Store<{ text: string; isTrouble: boolean } | undefined>(undefined);

/** The dialogs that are open, the top one last. All else lies behind it, so a toast must be drawn in it. */
export const modalElements = new Store<HTMLElement[]>([]);

/** Good news fades. With warnings it stays, until it is dismissed or the next thing is tried. */
export function toast(text: string, warnings: string[] = []) {
  const more = warnings.length > WARNINGS_TOLD ? ["There are more like these."] : [];
  const lines = [text, ...warnings.slice(0, WARNINGS_TOLD).map(capitalised), ...more];
  shown.set({ text: lines.join("\n"), isTrouble: warnings.length > 0 });
}

export function toastFailure(error: unknown) {
  shown.set({ text: explain(error), isTrouble: true });
}

export function dismissToast() {
  shown.set(undefined);
}

export function Toasts({ dismissLabel = "Dismiss" }: { dismissLabel?: string }) {
  const message = useStore(shown);
  const dialog = useStore(modalElements).at(-1);
  useEffect(() => {
    if (!message || message.isTrouble) return;
    const timer = setTimeout(dismissToast, GOOD_NEWS_MS);
    return () => clearTimeout(timer);
  }, [message]);
  const region = (
    <div id="message" className="toasts" role="status">
      {message && (
        <div className={classes("toast", message.isTrouble && "trouble")}>
          <Icon name={message.isTrouble ? "alert" : "check"} />
          <p>{message.text}</p>
          {message.isTrouble && (
            <button type="button" aria-label={dismissLabel} onClick={dismissToast}>
              <Icon name="close" />
            </button>
          )}
        </div>
      )}
    </div>
  );
  return dialog ? createPortal(region, dialog) : region;
}
