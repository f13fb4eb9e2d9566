// Takes a folder of photographs. One that is named for nothing waits until staff say where it goes, or leave it out.

import { type FormEvent, useEffect, useState } from "react";
import { capitalised, counted } from "../../../../pages/shared/staff-words.js";
import { post } from "../../../api";
import { Button, FileDrop, TextField, toast, useWork } from "../../../ui";
import { Photograph } from "./Photograph";
import { PHOTOGRAPH_TYPES } from "./photograph-files";
import { type Destination, sortFiles, upload } from "./upload";
import "../import/import.css";

export interface PhotographUploaderProps {
  /** What a photograph belongs to, such as "lot". */
  noun: string;
  hint: string;
  /** Reads what there is now, and gives the way from a file's name to its destination. */
  readNames: () => Promise<(name: string) => Destination | undefined>;
  /** The route that takes a photograph for the number that staff have typed. */
  uploadPath: (number: string) => string;
}

interface Report {
  summary: string;
  faults?: string[];
  progress?: { value: number; max: number };
}

export function PhotographUploader({ noun, hint, readNames, uploadPath }: PhotographUploaderProps) {
  const [report, setReport] = useState<Report>();
  const [strays, setStrays] = useState<File[]>([]);

  const take = async (files: File[]) => {
    const destinationOf = await readNames();
    setReport({ summary: `Checking ${counted(files.length, "photograph")}…` });
    const { named, unnamed, unfit, leftOut } = await sortFiles(files, destinationOf);
    if (unfit.length) {
      setReport({ summary: "No photograph was sent. Mend or leave out these, and drop them in again.", faults: unfit });
      return;
    }
    const showProgress = (sent: number) =>
      setReport({
        summary: `${sent} of ${counted(named.length, "photograph")} sent…`,
        progress: { value: sent, max: named.length },
      });
    showProgress(0);
    const faults = await upload(named, showProgress);
    const rest = unnamed.length ? ` Choose the ${noun} for the ${counted(unnamed.length, "photograph")} below.` : "";
    setReport({
      summary: `${counted(named.length - faults.length, "photograph")} added.${rest}`,
      faults: [...faults, ...leftOut],
    });
    setStrays((waiting) => [...new Map([...waiting, ...unnamed].map((file) => [keyOf(file), file])).values()]);
  };
  const dismiss = (file: File) => setStrays((waiting) => waiting.filter((other) => other !== file));
  return (
    <div className="stack">
      <FileDrop
        id="photograph-files"
        label="Drop in photographs"
        hint={hint}
        accept={PHOTOGRAPH_TYPES}
        multiple
        onFiles={take}
      />
      <div id="photograph-report" role="status">
        {report && <p>{report.summary}</p>}
        {report?.progress && <progress {...report.progress} aria-label="Photographs sent" />}
        {Boolean(report?.faults?.length) && (
          // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll a long one
          <ul className="faults" tabIndex={0} aria-label="Photographs that were not sent">
            {report?.faults?.map((fault) => (
              <li key={fault} className="fault">
                {fault}
              </li>
            ))}
          </ul>
        )}
      </div>
      {strays.length > 0 && (
        <ul id="stray-photographs" className="strays" aria-label={`Photographs that are named for no ${noun}`}>
          {strays.map((file) => (
            <Stray key={keyOf(file)} file={file} noun={noun} uploadPath={uploadPath} onDone={() => dismiss(file)} />
          ))}
        </ul>
      )}
    </div>
  );
}

/** So that a folder that is dropped in again lists none twice. */
function keyOf({ name, size, lastModified }: File) {
  return JSON.stringify([name, size, lastModified]);
}

type StrayProps = Pick<PhotographUploaderProps, "noun" | "uploadPath"> & { file: File; onDone: () => void };

function Stray({ file, noun, uploadPath, onDone }: StrayProps) {
  const [typed, setTyped] = useState("");
  const [address, setAddress] = useState<string>();
  const [isBusy, run] = useWork();
  useEffect(() => {
    const made = URL.createObjectURL(file);
    setAddress(made);
    return () => URL.revokeObjectURL(made);
  }, [file]);
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const number = typed.trim().toUpperCase();
    const next = event.currentTarget.closest("li")?.nextElementSibling?.querySelector("input");
    run(async () => {
      await post(uploadPath(number), file);
      toast(`${file.name} is added to ${noun} ${number}.`);
      next?.focus();
      onDone();
    });
  };
  return (
    <li>
      <form onSubmit={submit}>
        <Photograph address={address} alt={file.name} />
        <TextField
          label={`${capitalised(noun)} for ${file.name}`}
          value={typed}
          onChange={setTyped}
          required
          pattern=" *[A-Za-z0-9][A-Za-z0-9.\-]* *"
        />
        <Button type="submit" small aria-label={`Add ${file.name}`} aria-busy={isBusy || undefined}>
          Add
        </Button>
        <Button small aria-label={`Leave out ${file.name}`} onClick={onDone}>
          Leave out
        </Button>
      </form>
    </li>
  );
}
