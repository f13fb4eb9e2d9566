import type { Counter } from "../../../api/schema";
import type { Account } from "../account";
import type { TellOutcome } from "../useOutcome";

/**
 * A buyer at the counter. A dialog keeps the one that it opened with, so that its sums do not move while staff type, or
 * before they press again after a lost answer.
 */
export interface Visit {
  account: Account;
  buyer: Counter;
  tell: TellOutcome;
}
