import type { ReactNode } from "react";

/** A group of settings, with its name and purpose in the margin. */
export function Section({ title, note, children }: { title: string; note: string; children: ReactNode }) {
  return (
    <section className="settings-section">
      <header>
        <h2>{title}</h2>
        <p className="quiet">{note}</p>
      </header>
      <div className="card">
        <div className="card-body">{children}</div>
      </div>
    </section>
  );
}
