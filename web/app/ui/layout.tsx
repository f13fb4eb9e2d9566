// The boxes that a view is laid out with.

import type { ReactNode } from "react";
import { classes } from "./classes";
import { Link } from "./router";

interface Parent {
  children?: ReactNode;
}

export interface CardProps extends Parent {
  id?: string;
  title?: ReactNode;
  note?: ReactNode;
  actions?: ReactNode;
  /** Its contents reach its edges, as a table's should. */
  flush?: boolean;
}

export function Card({ id, title, note, actions, flush, children }: CardProps) {
  return (
    <section id={id} className={classes("card", flush && "flush")}>
      {(title || note || actions) && (
        <header className="card-header">
          <div>
            {title && <h2>{title}</h2>}
            {note && <p className="quiet">{note}</p>}
          </div>
          {actions && <div className="row">{actions}</div>}
        </header>
      )}
      <div className="card-body">{children}</div>
    </section>
  );
}

/** A wide first child beside a narrow second. */
export function Columns({ children }: Parent) {
  return <div className="columns">{children}</div>;
}

export function Stack({ children }: Parent) {
  return <div className="stack">{children}</div>;
}

export function Row({ children }: Parent) {
  return <div className="row">{children}</div>;
}

export function Stats({ children }: Parent) {
  return <dl className="stats">{children}</dl>;
}

export interface StatProps {
  id?: string;
  label: string;
  value: ReactNode;
  note?: ReactNode;
  to?: string;
}

export function Stat({ id, label, value, note, to }: StatProps) {
  return (
    <div className="stat">
      <dt>{to ? <Link to={to}>{label}</Link> : label}</dt>
      <dd id={id} className="stat-value">
        {value}
      </dd>
      {note && <dd className="stat-note">{note}</dd>}
    </div>
  );
}

export type Fact = [label: string, value: ReactNode];

/** A fact with no value is left out. */
export function Facts({ facts }: { facts: (Fact | false | null | undefined | "" | 0)[] }) {
  const known = facts.filter((fact): fact is Fact => Array.isArray(fact) && (Boolean(fact[1]) || fact[1] === 0));
  return (
    <dl className="facts">
      {known.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

export function TwoLines({ main, note }: { main: ReactNode; note?: ReactNode }) {
  return (
    <div className="two-lines">
      <div>{main}</div>
      {note ? <small>{note}</small> : null}
    </div>
  );
}
