import { photographsOf } from "../../pages/shared/pictures.js";

/** The first uploaded photograph, or an empty mount. */
export function Thumbnail({ images }: { images?: string[] | null }) {
  const [address] = photographsOf({ images: images ?? [] });
  return <span className="stamp">{address && <img src={`${address}/160.jpg`} alt="" loading="lazy" />}</span>;
}
