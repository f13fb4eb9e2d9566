import { photographsOf } from "../../../../pages/shared/pictures.js";
import { isUnsent } from "./gallery-edits";
import "./photographs.css";

/** An empty mount if there is none, or it is on a host that the page may not load from. */
export function Photograph({ address = "", alt = "" }: { address?: string; alt?: string }) {
  const [stored] = photographsOf({ images: [address] });
  const source = isUnsent(address) ? address : stored && `${stored}/480.jpg`;
  return <span className="mounted">{source && <img src={source} alt={alt} loading="lazy" />}</span>;
}
