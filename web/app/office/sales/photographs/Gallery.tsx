// A form's photographs: taken or chosen, put in order, and removed.

import { type ChangeEvent, useId, useRef, useState } from "react";
import { counted } from "../../../../pages/shared/staff-words.js";
import { Button, Icon, Notice, useWork } from "../../../ui";
import { applyEdits, countLostFiles, type GalleryEdits, holdFile } from "./gallery-edits";
import { Photograph } from "./Photograph";
import { faultOfPhotograph, PHOTOGRAPH_TYPES } from "./photograph-files";

export { type GalleryEdits, NO_PHOTOGRAPH_EDITS, savePhotographs } from "./gallery-edits";

export interface GalleryFieldProps {
  /** The addresses that are saved now. */
  stored: string[];
  value: GalleryEdits;
  onChange: (value: GalleryEdits) => void;
}

export function GalleryField({ stored, value, onChange }: GalleryFieldProps) {
  const [faults, setFaults] = useState<string[]>([]);
  const field = useRef<HTMLFieldSetElement>(null);
  const shown = applyEdits(value, stored);
  const lost = countLostFiles(value);

  const add = async (files: File[]) => {
    const found = await Promise.all(files.map(faultOfPhotograph));
    setFaults(found.filter(Boolean));
    const fit = files.filter((_, place) => !found[place]);
    if (fit.length) onChange({ ...value, order: [...shown, ...fit.map(holdFile)] });
  };
  const move = (from: number, to: number) => {
    if (to < 0 || to >= shown.length) return;
    const order = [...shown];
    order.splice(to, 0, ...order.splice(from, 1));
    onChange({ ...value, order });
  };
  const remove = (name: string) => {
    onChange({ order: shown.filter((other) => other !== name), removed: [...value.removed, name] });
    field.current?.querySelector<HTMLElement>(".chooser input")?.focus({ preventScroll: true });
  };
  return (
    <fieldset ref={field} className="gallery-field">
      <legend>Photographs</legend>
      <ol className="gallery">
        {shown.map((name, place) => (
          <li key={name}>
            <Photograph address={name} alt={`Photograph ${place + 1}`} />
            <Button
              small
              icon="left"
              aria-label={`Move photograph ${place + 1} earlier`}
              aria-disabled={place === 0}
              onClick={() => move(place, place - 1)}
            />
            <Button small icon="close" aria-label={`Remove photograph ${place + 1}`} onClick={() => remove(name)} />
            <Button
              small
              icon="right"
              aria-label={`Move photograph ${place + 1} later`}
              aria-disabled={place === shown.length - 1}
              onClick={() => move(place, place + 1)}
            />
          </li>
        ))}
      </ol>
      <div className="row">
        <Source label="Take a photograph" kind="camera" onFiles={add} />
        <Source label="Choose photographs" kind="chooser" onFiles={add} />
        {shown.length > 1 && <small className="quiet">The first is shown in lists.</small>}
      </div>
      {lost > 0 && (
        <Notice tone="warning">Choose {counted(lost, "photograph")} again: a reload keeps only text.</Notice>
      )}
      {faults.map((fault) => (
        <Notice key={fault} tone="bad">
          {fault}
        </Notice>
      ))}
    </fieldset>
  );
}

interface SourceProps {
  label: string;
  kind: "camera" | "chooser";
  onFiles: (files: File[]) => Promise<void>;
}

function Source({ label, kind, onFiles }: SourceProps) {
  const id = useId();
  const [isBusy, run] = useWork();
  const take = ({ target }: ChangeEvent<HTMLInputElement>) => {
    const files = [...(target.files ?? [])];
    target.value = "";
    run(() => onFiles(files));
  };
  return (
    <label htmlFor={id} className={`button photograph-source ${kind}`} aria-busy={isBusy || undefined}>
      <Icon name={kind === "camera" ? "plus" : "upload"} />
      {label}
      <input
        id={id}
        type="file"
        accept={PHOTOGRAPH_TYPES}
        capture={kind === "camera" ? "environment" : undefined}
        multiple
        onChange={take}
      />
    </label>
  );
}
