import { type RefObject, useLayoutEffect } from "react";

const GAP = 4;
const MARGIN = 8;
const TALLEST = 360;

/** Keeps a fixed popup beside its control, where no scrolling table or dialog can clip it. */
export function useAnchoredPosition(
  isOpen: boolean,
  anchor: RefObject<HTMLElement>,
  popup: RefObject<HTMLElement>,
  alignment: "end" | "stretch",
) {
  // After every drawing, since the popup's contents may have changed its height.
  useLayoutEffect(() => {
    if (!isOpen) return;
    const place = () => {
      if (!anchor.current || !popup.current) return;
      const box = anchor.current.getBoundingClientRect();
      const { style, scrollHeight } = popup.current;
      const roomBelow = innerHeight - box.bottom - GAP - MARGIN;
      const roomAbove = box.top - GAP - MARGIN;
      const opensBelow = roomBelow >= Math.min(scrollHeight, roomAbove, TALLEST);
      if (alignment === "stretch") style.width = `${box.width}px`;
      style.maxHeight = `${Math.min(TALLEST, opensBelow ? roomBelow : roomAbove)}px`;
      style.top = `${opensBelow ? box.bottom + GAP : box.top - GAP - popup.current.offsetHeight}px`;
      style.left = `${Math.max(MARGIN, box.right - popup.current.offsetWidth)}px`;
    };
    place();
    addEventListener("scroll", place, true);
    addEventListener("resize", place);
    return () => {
      removeEventListener("scroll", place, true);
      removeEventListener("resize", place);
    };
  });
}
