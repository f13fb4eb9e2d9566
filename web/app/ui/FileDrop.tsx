import type { ChangeEvent } from "react";
import { Icon } from "./Icon";
import { useWork } from "./useWork";

export interface FileDropProps {
  id?: string;
  label: string;
  hint?: string;
  accept?: string;
  multiple?: boolean;
  onFiles: (files: File[]) => unknown;
}

export function FileDrop({ id, label, hint, accept, multiple, onFiles }: FileDropProps) {
  const [isBusy, run] = useWork();
  const take = ({ target }: ChangeEvent<HTMLInputElement>) => {
    const files = [...(target.files ?? [])];
    // So that the same file, once mended, can be chosen again.
    target.value = "";
    if (files.length) run(() => onFiles(files));
  };
  return (
    <label className="file-drop" aria-busy={isBusy || undefined}>
      <Icon name="upload" />
      <b>{label}</b>
      {hint && <small>{hint}</small>}
      <input id={id} type="file" accept={accept} multiple={multiple} disabled={isBusy} onChange={take} />
    </label>
  );
}
