import { counted } from "../../../../pages/shared/staff-words.js";
import type { Lot } from "../sale";

const LOTS_NAMED = 8;

/** As "lot 7", or "12 lots". */
export function subjectOf(lots: { lot: string }[]) {
  return lots.length === 1 ? `lot ${lots[0].lot}` : counted(lots.length, "lot");
}

/** The first few of the lots that a dialog is about. */
export function LotsNamed({ lots, numberOf }: { lots: Lot[]; numberOf?: (lot: Lot, place: number) => string }) {
  return (
    <ul className="lots-named">
      {lots.slice(0, LOTS_NAMED).map((lot, place) => (
        <li key={lot.lot}>
          <b>{numberOf?.(lot, place) ?? lot.lot}</b> <span>{lot.title}</span>
        </li>
      ))}
      {lots.length > LOTS_NAMED && (
        <li className="quiet">and {(lots.length - LOTS_NAMED).toLocaleString("en")} more</li>
      )}
    </ul>
  );
}
