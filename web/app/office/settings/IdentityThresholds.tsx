import { useSession } from "../../api";
import type { IdentityThreshold } from "../../api/schema";
import { Button, MoneyField, TextField } from "../../ui";

type Thresholds = IdentityThreshold[];

export function IdentityThresholds({ value, onChange }: { value: Thresholds; onChange: (value: Thresholds) => void }) {
  const { currency: usualCurrency } = useSession();
  const change = (place: number, changes: Partial<IdentityThreshold>) =>
    onChange(value.map((threshold, at) => (at === place ? { ...threshold, ...changes } : threshold)));
  return (
    <>
      {!value.length && <p className="quiet">No threshold is set, so nobody is warned.</p>}
      {value.map(({ currency, amount, cash }, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: its currency changes as it is typed
        <div className="threshold" key={place}>
          <TextField
            label="Currency"
            required
            pattern="[A-Z]{3}"
            title="A code such as GBP"
            value={currency}
            onChange={(code) => change(place, { currency: code.toUpperCase() })}
          />
          <MoneyField
            label="Purchases"
            placeholder="No warning"
            currency={currency}
            value={amount ?? null}
            onChange={(typed) => change(place, { amount: typed })}
          />
          <MoneyField
            label="Cash"
            placeholder="No warning"
            currency={currency}
            value={cash ?? null}
            onChange={(typed) => change(place, { cash: typed })}
          />
          <Button
            className="ghost"
            icon="close"
            aria-label={`Remove the threshold for ${currency}`}
            onClick={() => onChange(value.filter((_, at) => at !== place))}
          />
        </div>
      ))}
      <Button
        kind="plain"
        icon="plus"
        onClick={() => onChange([...value, { currency: value.length ? "" : usualCurrency }])}
      >
        Add a threshold
      </Button>
    </>
  );
}
