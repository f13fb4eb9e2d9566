// How a view says what state something is in, its own loading included.

import type { ReactNode } from "react";
import { explain, isRefusal, type Query } from "../api";

export type Tone = "neutral" | "good" | "warning" | "bad" | "info";

export function Badge({ id, tone = "neutral", children }: { id?: string; tone?: Tone; children: ReactNode }) {
  return (
    <span id={id} className={`badge tone-${tone}`}>
      {children}
    </span>
  );
}

export function Notice({ tone = "info", title, children }: { tone?: Tone; title?: string; children?: ReactNode }) {
  return (
    <div className={`callout tone-${tone}`} role={tone === "bad" || tone === "warning" ? "alert" : undefined}>
      {title && <strong className="callout-title">{title}</strong>}
      {children}
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" aria-busy="true">
      <span className="unseen">Loading…</span>
      <i />
      <i />
      <i />
    </div>
  );
}

export function Empty({ title, action, children }: { title: string; action?: ReactNode; children?: ReactNode }) {
  return (
    <div className="empty">
      <p className="empty-title">{title}</p>
      {children && <div className="quiet">{children}</div>}
      {action}
    </div>
  );
}

export function Failure({ error }: { error: unknown }) {
  return (
    <div className="failure callout tone-bad" role="alert">
      {!isRefusal(error) && <strong className="callout-title">This could not be loaded. Trying again…</strong>}
      {explain(error)}
    </div>
  );
}

/** Draws its children once there is data. Data that could not be read again stays, and the shell says so. */
export function Loaded<Data>({ query, children }: { query: Query<Data>; children: (data: Data) => ReactNode }) {
  if (query.data !== undefined) return <>{children(query.data)}</>;
  return query.error ? <Failure error={query.error} /> : <Loading />;
}
