import { ApiError, explain } from "../../../api";
import { forStaff } from "./wording";
import "./import.css";

export const FAULTS_SHOWN = 200;
const ROWS_LISTED = 3;

export interface FaultListProps {
  id?: string;
  faults?: string[];
  warnings?: string[];
}

/** What the server has found wrong with a file or a draft, in the office's words. */
export function FaultList({ id, faults = [], warnings = [] }: FaultListProps) {
  if (!faults.length && !warnings.length) return null;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll a long one
    <ul id={id} className="faults" tabIndex={0} aria-label="Faults and warnings">
      {gathered(faults)
        .slice(0, FAULTS_SHOWN)
        .map((fault) => (
          <li key={fault} className="fault">
            {forStaff(fault)}
          </li>
        ))}
      {[...new Set(warnings)].map((warning) => (
        <li key={warning}>
          <span className="unseen">Warning: </span>
          {forStaff(warning)}
        </li>
      ))}
    </ul>
  );
}

/** A fault that many rows share, such as one unknown seller, is said once. */
function gathered(faults: string[]) {
  const byCause = new Map<string, string[]>();
  for (const fault of new Set(faults)) {
    const cause = fault.replace(/^row \d+: /, "");
    byCause.set(cause, [...(byCause.get(cause) ?? []), fault]);
  }
  return [...byCause.values()].flatMap((alike) =>
    alike.length > ROWS_LISTED ? [alike[0].replace(":", ` and ${alike.length - 1} more:`)] : alike,
  );
}

export function faultsOf(error: unknown): string[] {
  if (error instanceof ApiError && error.faults.length) return error.faults;
  return [explain(error).replace("Nothing was imported: ", "")];
}
