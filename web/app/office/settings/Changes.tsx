// Who changed what, for a manager.

import { useMemo } from "react";
import { capitalised } from "../../../pages/shared/staff-words.js";
import { useList } from "../../api";
import type { Change } from "../../api/schema";
import { Card, DataTable, Form, setParams, TextField, useForm, useSearchParams, When, withQuery } from "../../ui";

const LOT_PARAM = "changes-lot";
const SHOWN_PARAM = "changes-shown";

/** With neither a sale nor a client, the house's own. */
export function Changes({ sale, client }: { sale?: string; client?: string }) {
  const params = useSearchParams();
  const lot = sale && params.get(LOT_PARAM);
  // A sale's log is long, so it is read only when asked for.
  const isWanted = !sale || params.has(SHOWN_PARAM);
  const { data, error } = useList<Change>(isWanted ? withQuery("/changes", { sale, client, lot }) : null);
  const changes = useMemo(() => data?.map((change, place) => ({ ...change, place })).reverse(), [data]);
  return (
    <Card id="changes" title="Changes" note="Who made each, the latest first." flush>
      {sale && <LotChoice lot={lot ?? ""} />}
      {isWanted && (
        <DataTable
          label="Changes"
          noun="change"
          prefix="changes"
          rows={changes}
          error={error}
          rowKey={({ place }) => place}
          search={({ by, what }) => [by.name, what]}
          columns={[
            { heading: "What", cell: ({ what }) => <span className="change">{capitalised(what)}</span> },
            { heading: "Who", sort: ({ by }) => by.name, cell: ({ by }) => by.name },
            { heading: "When", sort: ({ place }) => place, cell: ({ at }) => <When time={at} withTime /> },
          ]}
        />
      )}
    </Card>
  );
}

function LotChoice({ lot }: { lot: string }) {
  const form = useForm({
    draft: null,
    initial: { lot },
    onSubmit: (typed) => setParams({ [LOT_PARAM]: typed.lot.trim(), [SHOWN_PARAM]: true }),
  });
  return (
    <div className="lot-choice">
      <Form form={form} submit="Show the changes" submitId="show-changes">
        <TextField label="Lot" placeholder="Or the sale’s own" {...form.field("lot")} />
      </Form>
    </div>
  );
}
