import { exact } from "../../../pages/shared/money.js";
import { useSession } from "../../api";
import type { Counter } from "../../api/schema";
import { Warnings } from "../../ui";

interface Payment {
  currency: string;
  amount: number | null;
  method: string;
}

/** The server's warnings about a buyer, and those that a payment would bring by its size alone. */
export function IdentityWarnings({ buyer, payment }: { buyer: Counter; payment?: Payment }) {
  const { house } = useSession();
  const warnings = buyer.identity_warnings.map((warning) => `${warning}.`);
  const threshold = house.identity_thresholds?.find(({ currency }) => currency === payment?.currency);
  if (payment?.amount && threshold) {
    const { amount, cash, currency } = threshold;
    if (amount && payment.amount >= amount && !buyer.identity?.valid && !warnings.length) {
      warnings.push(
        `The house asks for proof of identity from ${exact(currency, amount)}, and has none that is valid.`,
      );
    }
    if (cash && payment.amount >= cash && payment.method === "cash") {
      warnings.push(`This reaches the house’s threshold for cash, which is ${exact(currency, cash)}.`);
    }
  }
  return <Warnings warnings={warnings} />;
}

/** Of an action's warnings, those that staff did not see before they confirmed it. */
export function unseenWarnings(buyer: Counter, warnings: string[] = []) {
  return warnings.filter((warning) => !buyer.identity_warnings.includes(warning));
}
