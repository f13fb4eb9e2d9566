import { useRef, useState } from "react";
import { showWrites } from "../api";
import { dismissToast, toastFailure } from "./toasts";

/** Runs a control's work once however often it is pressed meanwhile, and tells of a failure. */
export function useWork(): [isBusy: boolean, run: (work: () => unknown) => Promise<void>] {
  const [isBusy, setBusy] = useState(false);
  const isRunning = useRef(false);
  const run = async (work: () => unknown) => {
    if (isRunning.current) return;
    dismissToast();
    try {
      const outcome = work();
      if (!(outcome instanceof Promise)) return;
      isRunning.current = true;
      setBusy(true);
      await outcome;
    } catch (error) {
      toastFailure(error);
    }
    await showWrites();
    isRunning.current = false;
    setBusy(false);
  };
  return [isBusy, run];
}
