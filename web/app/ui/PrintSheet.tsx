// Views that are made for paper.

import { type ReactNode, useRef } from "react";
import { Button } from "./Button";
import { Page, type PageProps } from "./Page";

export interface PrintSheetProps extends Pick<PageProps, "title" | "subtitle" | "back" | "actions"> {
  /** Shown above the sheet, and not printed. */
  controls?: ReactNode;
  children: ReactNode;
}

/** A whole view, of which only the children are printed. A browser names a saved PDF for the title. */
export function PrintSheet({ controls, actions, children, ...page }: PrintSheetProps) {
  const paper = useRef<HTMLDivElement>(null);
  const printer = (
    <Button id="print" kind="primary" icon="print" onClick={() => printWithPictures(paper.current)}>
      Print
    </Button>
  );
  return (
    <div className="for-print">
      <Page
        {...page}
        actions={
          <>
            {actions}
            {printer}
          </>
        }
      >
        {controls && <div className="paper-controls stack">{controls}</div>}
        <div id="paper" ref={paper}>
          {children}
        </div>
      </Page>
    </div>
  );
}

/** Pictures load only as they come into view, and Safari would print without the rest. */
async function printWithPictures(paper: HTMLElement | null) {
  const pictures = [...(paper?.querySelectorAll("img") ?? [])].filter(({ complete }) => !complete);
  const loaded = (picture: HTMLImageElement) =>
    new Promise((resolve) => Object.assign(picture, { onload: resolve, onerror: resolve, loading: "eager" }));
  await Promise.all(pictures.map(loaded));
  print();
}

export interface RuledTableProps {
  caption: string;
  headings: string[];
  /** `tbody` elements, each of which is kept on one page. */
  children: ReactNode;
}

/** Its caption and headings are printed again on each page. */
export function RuledTable({ caption, headings, children }: RuledTableProps) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it on a narrow screen
    <section className="ruled-frame" tabIndex={0} aria-label={caption}>
      <table className="ruled">
        <thead>
          <tr>
            <td colSpan={headings.length} className="running-head">
              {caption}
            </td>
          </tr>
          <tr>
            {headings.map((heading) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        {children}
      </table>
    </section>
  );
}
