// Fields for a scale whose rate changes above certain amounts: a premium's tiers, and bidding increments.

import type { ReactNode } from "react";
import { Button } from "./Button";
import type { FieldProps } from "./Field";
import { MoneyField, PercentField } from "./parsedFields";

interface BandsProps<Band> extends FieldProps<Band[]> {
  currency: string;
}

interface BandLayout<Band> {
  noun: string;
  blank: Band;
  /** The field for a band's rate. `ordinal` is empty for the first band. */
  rate: (band: Band, ordinal: string, change: (band: Band) => void) => ReactNode;
}

function Bands<Band extends { from: number }>(props: BandsProps<Band> & BandLayout<Band>) {
  const { label, hint, value, onChange, currency, disabled, noun, blank, rate } = props;
  const bands = value.length ? value : [blank];
  const replace = (place: number, band: Band) => onChange(bands.map((old, at) => (at === place ? band : old)));
  return (
    <fieldset className="bands" disabled={disabled}>
      <legend className="unseen">{label}</legend>
      {bands.map((band, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a band is known only by its place
        <div className="band" key={place}>
          {rate(band, place ? `, ${noun} ${place + 1}` : "", (changed) => replace(place, changed))}
          {place > 0 && (
            <>
              <MoneyField
                label={`Start of ${noun} ${place + 1}`}
                currency={currency}
                required
                value={band.from || null}
                onChange={(from) => replace(place, { ...band, from: from ?? 0 })}
              />
              <Button
                icon="close"
                className="ghost"
                aria-label={`Remove ${noun} ${place + 1}`}
                onClick={() => onChange(bands.filter((_, at) => at !== place))}
              />
            </>
          )}
        </div>
      ))}
      {hint && <small className="quiet">{hint}</small>}
      <Button kind="plain" icon="plus" onClick={() => onChange([...bands, blank])}>
        Add a {noun}
        <span className="unseen"> to {label}</span>
      </Button>
    </fieldset>
  );
}

export interface PercentTier {
  from: number;
  percent: string;
}

/** With nothing typed, the value is an empty list. */
export function TiersField(props: BandsProps<PercentTier>) {
  return (
    <Bands
      {...props}
      onChange={(tiers) => props.onChange(tiers.length === 1 && !tiers[0].percent ? [] : tiers)}
      noun="tier"
      blank={{ from: 0, percent: "" }}
      rate={(tier, ordinal, change) => (
        <PercentField
          label={props.label + ordinal}
          name={ordinal ? undefined : props.name}
          required={props.required || props.value.length > 1}
          value={tier.percent}
          onChange={(percent) => change({ ...tier, percent })}
        />
      )}
    />
  );
}

export interface IncrementStep {
  from: number;
  step: number;
}

export function StepsField(props: BandsProps<IncrementStep>) {
  return (
    <Bands
      {...props}
      noun="band"
      blank={{ from: 0, step: 0 }}
      rate={(band, ordinal, change) => (
        <MoneyField
          label={props.label + ordinal}
          name={ordinal ? undefined : props.name}
          currency={props.currency}
          required
          value={band.step || null}
          onChange={(step) => change({ ...band, step: step ?? 0 })}
        />
      )}
    />
  );
}
