import { type ReactNode, useEffect, useRef, useState } from "react";
import { Notice, Row } from "../../ui";

/** `paper` is the button that prints what the client takes away. */
export type TellOutcome = (words: string, paper?: ReactNode) => void;

/** A line that says what was last done, until the next thing is. A toast would fade before its paper was printed. */
export function useOutcome(): [line: ReactNode, tell: TellOutcome] {
  const [outcome, setOutcome] = useState<{ words: string; paper?: ReactNode }>();
  const element = useRef<HTMLDivElement>(null);
  useEffect(() => {
    if (outcome) element.current?.scrollIntoView({ block: "nearest" });
  }, [outcome]);
  const line = (
    <div id="done" ref={element} className="outcome" role="status">
      {outcome && (
        <Notice tone="good">
          <Row>
            <span>{outcome.words}</span>
            {outcome.paper}
          </Row>
        </Notice>
      )}
    </div>
  );
  return [line, (words, paper) => setOutcome({ words, paper })];
}
