import { CopyButton } from "../../../ui";

/** A link to hand out. */
export function LinkRow({ id, purpose, href }: { id?: string; purpose: string; href: string }) {
  return (
    <div className="link-row">
      <span>{purpose}</span>
      <a id={id} href={href} target="_blank" rel="noreferrer">
        {href}
      </a>
      <CopyButton text={href} />
    </div>
  );
}
