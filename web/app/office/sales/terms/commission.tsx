// A sellers' commission as it is typed: one rate, or tiers, with or without a minimum.

import type { Tier } from "../../../api/schema";
import { CheckboxField, MoneyField, TiersField } from "../../../ui";
import type { Commissioned } from "./rates";

export interface TypedCommission {
  tiers: Tier[];
  whole: boolean;
  minimum: number | null;
}

export function typedCommission({ commission, commission_percent }: Commissioned): TypedCommission {
  const flat = commission_percent ? [{ from: 0, percent: commission_percent }] : [];
  return { tiers: commission?.tiers ?? flat, whole: commission?.whole ?? false, minimum: commission?.minimum ?? null };
}

/** At most one of the two is set. One rate with no minimum is a plain percentage, as spreadsheets have it. */
export function readCommission({ tiers, whole, minimum }: TypedCommission): Required<Commissioned> {
  if (!tiers.length && minimum) throw new Error("Give a rate of commission to go with its minimum.");
  if (tiers.length <= 1 && !minimum) return { commission: null, commission_percent: tiers[0]?.percent ?? null };
  const commission = { tiers, whole: whole && tiers.length > 1, minimum: minimum || undefined };
  return { commission, commission_percent: null };
}

export interface CommissionFieldsProps {
  label: string;
  currency: string;
  hint?: string;
  value: TypedCommission;
  onChange: (value: TypedCommission) => void;
}

export function CommissionFields({ label, currency, hint, value, onChange }: CommissionFieldsProps) {
  return (
    <>
      <TiersField
        label={label}
        currency={currency}
        hint={hint}
        value={value.tiers}
        onChange={(tiers) => onChange({ ...value, tiers })}
      />
      {value.tiers.length > 1 && (
        <CheckboxField
          label="The tier that the hammer price reaches applies to all of it"
          hint="Otherwise each rate applies only to its own part of the price."
          value={value.whole}
          onChange={(whole) => onChange({ ...value, whole })}
        />
      )}
      <MoneyField
        label="Minimum commission"
        currency={currency}
        placeholder="None"
        value={value.minimum}
        onChange={(minimum) => onChange({ ...value, minimum })}
      />
    </>
  );
}
