import { counted } from "../../../pages/shared/staff-words.js";
import { ApiError, explain } from "../../api";
import { showWarnings } from "../Dialog";

interface Telling<Row> {
  /** Such as "Approved". */
  done: string;
  noun: string;
  nameOf: (row: Row) => string;
}

/**
 * Does the work for each row in turn, and tells how it went. It goes on past a refusal, but stops when the server
 * does not answer. Resolves to the rows that were not done.
 */
export async function forEachRow<Row>(rows: Row[], work: (row: Row) => Promise<unknown>, telling: Telling<Row>) {
  const { done, noun, nameOf } = telling;
  const undone: Row[] = [];
  const reasons: string[] = [];
  for (const [place, row] of rows.entries()) {
    try {
      await work(row);
    } catch (error) {
      undone.push(row);
      reasons.push(`${nameOf(row)}: ${explain(error)}`);
      if (error instanceof ApiError && error.status < 500) continue;
      const untried = rows.slice(place + 1);
      undone.push(...untried);
      if (untried.length) reasons.push(`The last ${counted(untried.length, noun)} were not tried.`);
      break;
    }
  }
  const count = undone.length ? `${rows.length - undone.length} of ` : "";
  showWarnings(`${done} ${count}${counted(rows.length, noun)}.`, reasons);
  return undone;
}
