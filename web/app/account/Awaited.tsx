import type { ReactNode } from "react";
import { explain, isRefusal, type Query } from "../api";
import { Notice } from "../ui/status";

/** As the office's `Loaded`, in a client's words. What could not be read again stays, under a warning. */
export function Awaited<Data>({ query, children }: { query: Query<Data>; children: (data: Data) => ReactNode }) {
  const { data, error } = query;
  return (
    <>
      {error !== undefined && (
        <Notice tone="bad" title={isRefusal(error) ? undefined : phrase("account-retrying")}>
          {explain(error)}
        </Notice>
      )}
      {data !== undefined && children(data)}
      {data === undefined && error === undefined && (
        <p className="awaited quiet" aria-busy="true">
          {phrase("account-loading")}
        </p>
      )}
    </>
  );
}
