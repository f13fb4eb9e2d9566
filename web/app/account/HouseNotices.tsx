import type { House } from "../../pages/shared/notices.js";
import { type NoticeName, noticesOf } from "../../pages/shared/notices.js";

export function HouseNotices({ house, names }: { house: House; names?: NoticeName[] }) {
  return (
    <div className="house-notices">
      {noticesOf(house, names).map(({ heading, text }) => (
        <details key={heading}>
          <summary>{heading}</summary>
          <p className="prose">{text}</p>
        </details>
      ))}
    </div>
  );
}
