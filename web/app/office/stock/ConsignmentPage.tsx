// One seller's goods as they came in, with their receipt and labels.

import { counted } from "../../../pages/shared/staff-words.js";
import { act, download, segment, useQuery } from "../../api";
import type { ConsignmentReply } from "../../api/schema";
import { Button, Card, DataTable, Failure, Link, Loading, Page, toast, type ViewProps, When } from "../../ui";
import { clientTab } from "../clients/addresses";
import { useOutcome } from "../money/useOutcome";
import { numbersOf, printPaper, STOCK } from "./items";
import { itemTable } from "./itemTable";

const LONG_LIST = 10;

export function ConsignmentPage({ params }: ViewProps) {
  const path = `/consignments/${segment(params.consignment)}`;
  const { data, error } = useQuery<ConsignmentReply>(path);
  const [outcome, tell] = useOutcome();
  const frame = { title: `Consignment ${params.consignment}`, back: { to: STOCK, label: "Stock" } };
  if (!data) return <Page {...frame}>{error ? <Failure error={error} /> : <Loading />}</Page>;

  const { consignment, seller, seller_name, received_at, items } = data;
  const mailReceipt = async () => {
    await act(path, { action: "mail_receipt" });
    toast(`The receipt will be mailed to ${seller_name}.`);
  };
  return (
    <Page
      {...frame}
      subtitle={
        <>
          {counted(items.length, "item")} from <Link to={clientTab(seller, "items")}>{seller_name}</Link>, received{" "}
          <When time={received_at} withTime />
        </>
      }
      actions={
        <>
          <Button kind="primary" icon="print" onClick={() => download(`${path}/receipt`, `receipt-${consignment}.pdf`)}>
            Print the receipt
          </Button>
          <Button icon="mail" onClick={mailReceipt}>
            Mail the receipt
          </Button>
          <Button icon="print" onClick={() => printPaper({ paper: "labels", items: numbersOf(items) })}>
            Print labels
          </Button>
        </>
      }
    >
      {outcome}
      <Card flush>
        <DataTable
          {...itemTable({ tell, showsSeller: false })}
          rows={items}
          search={items.length > LONG_LIST ? ({ item, title, location }) => [item, title, location] : undefined}
        />
      </Card>
    </Page>
  );
}
