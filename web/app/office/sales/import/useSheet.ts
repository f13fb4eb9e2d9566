// How a spreadsheet is read: its worksheet, encoding and columns. The choices are remembered for files with the same header.

import { useMemo, useState } from "react";
import { recall, remember } from "../../../../pages/shared/storage.js";
import type { Preview } from "../../../api/schema";
import { dryRun, useAnswer } from "./dry-run";

export type SheetKind = "lots" | "bidders" | "clients" | "items" | "absentee_bids" | "bank_statement";
export type SheetPreview = Omit<Preview, "map"> & { map: Record<string, number | undefined> };

export const SHEET_TYPES = ".csv,.tsv,.txt,.xlsx";

export interface Chosen {
  sheet?: string;
  encoding?: string;
  /** By field: a heading, or a position from 1. An empty one leaves the field out. */
  columns: Record<string, string>;
  /** Positions from 1. */
  ignored?: number[];
}

interface Taken {
  name: string;
  /** As it was when it was chosen, so that what is imported is what was checked. */
  file: Blob;
  storageKey: string;
  chosen: Chosen;
  isRecalled: boolean;
}

const NOTHING_CHOSEN: Chosen = { columns: {} };

export type Sheet = ReturnType<typeof useSheet>;

export function useSheet(kind: SheetKind) {
  const [taken, setTaken] = useState<Taken>();
  const look = useMemo(() => taken && (() => previewOf(kind, taken.file, taken.chosen)), [kind, taken]);
  const reading = useMemo(() => taken && { file: taken.file, query: queryOf(taken.chosen) }, [taken]);
  const { reply: preview } = useAnswer(look);

  const take = async (original: File) => {
    setTaken(undefined);
    // The server knows a workbook by its contents, and browsers disagree on what to call CSV.
    const file = new Blob([await original.arrayBuffer()], { type: "text/csv" });
    // A file that cannot be looked at is refused again by its check, which says why.
    const first = await previewOf(kind, file, NOTHING_CHOSEN).catch(() => undefined);
    const storageKey = `gavel:sheet:${kind}:${JSON.stringify(first?.columns ?? [])}`;
    const chosen = first ? await recalled(storageKey, first, file) : NOTHING_CHOSEN;
    setTaken({ name: original.name, file, storageKey, chosen, isRecalled: String(queryOf(chosen)) !== "" });
  };
  const choose = (chosen: Chosen) => {
    if (!taken) return;
    const isAnyMade = String(queryOf(chosen)) !== "";
    remember("localStorage", taken.storageKey, isAnyMade ? JSON.stringify(chosen) : undefined);
    setTaken({ ...taken, chosen, isRecalled: taken.isRecalled && isAnyMade });
  };
  return {
    kind,
    name: taken?.name,
    /** The file, and the choices as an import's query takes them. It is the same object until either changes. */
    reading,
    preview: taken && preview,
    chosen: taken?.chosen ?? NOTHING_CHOSEN,
    isRecalled: taken?.isRecalled ?? false,
    take,
    choose,
    forgetChoices: () => choose(NOTHING_CHOSEN),
  };
}

function previewOf(kind: SheetKind, file: Blob, chosen: Chosen) {
  return dryRun<SheetPreview>(`/previews?${new URLSearchParams([["kind", kind], ...queryOf(chosen)])}`, file);
}

function queryOf({ sheet, encoding, columns, ignored = [] }: Chosen) {
  // A semicolon would end the pair, and the server compares only letters and figures.
  const pairs = Object.entries(columns).map(([field, heading]) => `${field}=${heading.replaceAll(";", " ")}`);
  pairs.push(...ignored.map((position) => `ignore=${position}`));
  const given = Object.entries({ sheet, encoding, map: pairs.join(";") });
  return new URLSearchParams(given.flatMap(([name, value]) => (value ? [[name, value]] : [])));
}

async function recalled(storageKey: string, { sheets }: SheetPreview, file: Blob): Promise<Chosen> {
  const kept = recall("localStorage", storageKey);
  if (!kept) return NOTHING_CHOSEN;
  const { sheet = "", encoding, ...rest }: Chosen = JSON.parse(kept);
  // The last file's encoding would garble one in UTF-8, and without a fault.
  const needsEncoding = !sheets.length && !(await isUtf8(file));
  return { ...rest, sheet: sheets.includes(sheet) ? sheet : "", encoding: needsEncoding ? encoding : "" };
}

/** UTF-16 passes for UTF-8 but for its zeros. */
async function isUtf8(file: Blob) {
  try {
    return !new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer()).includes("\0");
  } catch {
    return false;
  }
}
