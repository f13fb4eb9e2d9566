// Takes in a spreadsheet: checks it, shows its faults or what it would change, and imports it when told to.

import { type ReactNode, useMemo, useState } from "react";
import { counted } from "../../../../pages/shared/staff-words.js";
import { isRefusal, post } from "../../../api";
import { Button, Dialog, FileDrop, Notice, openDialog, type QueryValues, useCloseDialog, withQuery } from "../../../ui";
import { dryRun, useAnswer } from "./dry-run";
import { FAULTS_SHOWN, FaultList, faultsOf } from "./FaultList";
import { SheetChoices } from "./SheetChoices";
import { SHEET_TYPES, type SheetKind, useSheet } from "./useSheet";

export interface ImportReply {
  warnings: string[];
  ignored_columns: string[];
  ignored_sheets: string[];
}

export interface ImportDialogProps<Reply> {
  title: string;
  /** Under `/v1`. It must take `dry_run`. */
  route: string;
  sheet: SheetKind;
  /** What the file should hold. */
  hint?: string;
  /** What the route is asked besides. A change checks the file again. */
  query?: QueryValues;
  /** The fields that set `query`. */
  options?: (faults: string[]) => ReactNode;
  onFile?: () => void;
  /** Draws a dry run's reply. */
  preview: (reply: Reply) => ReactNode;
  onImported: (reply: Reply) => unknown;
  onClose?: () => void;
}

export function ImportDialog<Reply extends ImportReply>(props: ImportDialogProps<Reply>) {
  const { title, route, hint, query = {}, options, onFile, preview, onImported, onClose } = props;
  const closeOpened = useCloseDialog();
  const close = onClose ?? closeOpened;
  const sheet = useSheet(props.sheet);
  const file = sheet.reading?.file;
  const path = withQuery(route, { ...Object.fromEntries(sheet.reading?.query ?? []), ...query });
  const check = useMemo(() => file && (() => dryRun<Reply>(withQuery(path, { dry_run: true }), file)), [file, path]);
  const answer = useAnswer(check);
  const [refusal, setRefusal] = useState<{ check: unknown; error: unknown }>();

  const error = refusal && refusal.check === check ? refusal.error : answer.isCurrent && answer.error;
  const faults = error ? faultsOf(error) : [];
  const checked = answer.isCurrent && !error ? answer.reply : undefined;

  const importIt = async () => {
    try {
      const reply = await post<Reply>(path, file);
      close();
      await onImported(reply);
      showUnforeseen(reply.warnings.filter((warning) => !checked?.warnings.includes(warning)));
    } catch (error) {
      // After a lost answer the button stays, as importing twice does no harm.
      if (!isRefusal(error)) throw error;
      setRefusal({ check, error });
    }
  };
  const take = ([chosen]: File[]) => {
    onFile?.();
    return sheet.take(chosen);
  };
  const footer = (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button id="import" kind="primary" disabled={!checked} onClick={importIt}>
        Import
      </Button>
    </>
  );
  return (
    <Dialog title={title} wide footer={footer} onClose={close}>
      <div className={file ? "sheet-import taken" : "sheet-import"}>
        <FileDrop
          id="import-file"
          label={sheet.name ?? "Drop in a spreadsheet"}
          hint={file ? "Drop in another to replace it" : (hint ?? "CSV or Excel")}
          accept={SHEET_TYPES}
          onFiles={take}
        />
        <div role="status">{file && <Verdict faults={faults} warnings={checked?.warnings} />}</div>
        <FaultList id="import-faults" faults={faults} warnings={checked?.warnings} />
        {file && options?.(faults)}
        <SheetChoices sheet={sheet} faults={faults}>
          {checked && (
            <div id="import-preview" className="stack">
              {preview(checked)}
              <Unused reply={checked} />
            </div>
          )}
        </SheetChoices>
      </div>
    </Dialog>
  );
}

function Verdict({ faults, warnings }: { faults: string[]; warnings?: string[] }) {
  if (faults.length) {
    const shown = faults.length > FAULTS_SHOWN ? ` The first ${FAULTS_SHOWN} are shown.` : "";
    return (
      <Notice tone="bad">
        {counted(faults.length, "fault")}, so nothing was imported. Choose otherwise below, or mend the file.{shown}
      </Notice>
    );
  }
  if (!warnings) return <Notice tone="neutral">Checking…</Notice>;
  const doubt = warnings.length ? `, but ${counted(warnings.length, "warning")}` : "";
  return <Notice tone="good">No faults{doubt}. Nothing changes until you press Import.</Notice>;
}

function Unused({ reply }: { reply: ImportReply }) {
  const unused = [...reply.ignored_columns, ...reply.ignored_sheets.map((name) => `sheet ${name}`)];
  return unused.length ? <p className="quiet">Not used: {unused.join(", ")}.</p> : null;
}

/** The warnings that a dry run could not give. */
function showUnforeseen(warnings: string[]) {
  if (!warnings.length) return;
  openDialog(
    <Dialog title={`Imported, with ${counted(warnings.length, "warning")}`}>
      <FaultList warnings={warnings} />
    </Dialog>,
  );
}
