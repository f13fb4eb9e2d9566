import { capitalised } from "../../../../pages/shared/staff-words.js";
import { download, segment, useSession } from "../../../api";
import type { SaleReply, SellerReply } from "../../../api/schema";
import { Card, DataTable, type Filter, Link, Menu, Money, openDialog, Row, TwoLines } from "../../../ui";
import { clientTab } from "../../clients/addresses";
import { DocumentButton, PrintDocumentsButton } from "../documents";
import { SellersSum } from "../StatementTable";
import { salePath } from "../sale";
import { ExpenseDialog } from "./Expenses";
import { awaitsStatement } from "./settlement";

const STAGE: Filter<SellerReply> = {
  name: "stage",
  label: "Sellers",
  options: [
    { value: "settle", label: "To settle", test: awaitsStatement },
    { value: "pay", label: "To pay out", test: ({ to_pay }) => to_pay > 0 },
    { value: "waiting", label: "Waiting for a buyer", test: ({ waiting }) => waiting.length > 0 },
    { value: "no-bank", label: "No bank details", test: ({ has_bank }) => !has_bank },
  ],
};

export function SellerTable({ sale, sellers }: { sale: SaleReply; sellers: SellerReply[] }) {
  const { currency } = sale;
  return (
    <Card id="sellers" title="Sellers" note="A lot is settled once it is paid for in full, or is unsold." flush>
      <DataTable
        label="Sellers"
        noun="seller"
        rows={sellers}
        rowKey={({ seller }) => seller}
        rowName={({ name }) => name}
        search={(seller) => [`seller ${seller.seller}`, seller.name, ...numbersOf(seller)]}
        filters={[STAGE]}
        bulk={(chosen) => <PrintDocumentsButton numbers={chosen.flatMap(numbersOf)} label="Print statements" />}
        empty="No lot names a seller."
        columns={[
          { heading: "Seller", sort: ({ name }) => name, cell: (seller) => <SellerName seller={seller} /> },
          {
            heading: "Lots",
            sort: ({ lots }) => lots,
            cell: ({ settled_lots, lots, waiting }) => (
              <TwoLines
                main={`${settled_lots} of ${lots} settled`}
                note={waiting.length > 0 && `${waiting.length} waiting for a buyer`}
              />
            ),
          },
          {
            heading: "Statements",
            cell: (seller) =>
              seller.statements.length > 0 && (
                <Row>
                  {numbersOf(seller).map((number) => (
                    <DocumentButton key={number} number={number} />
                  ))}
                </Row>
              ),
          },
          {
            heading: "To settle",
            align: "right",
            sort: ({ to_settle }) => to_settle,
            cell: (seller) => awaitsStatement(seller) && <SellersSum currency={currency} due={seller.to_settle ?? 0} />,
          },
          {
            heading: "To pay out",
            align: "right",
            sort: ({ to_pay }) => to_pay,
            cell: ({ to_pay, payout_waits, statements }) =>
              to_pay <= 0 ? (
                statements.length > 0 && <span className="quiet">Nothing left to pay</span>
              ) : (
                <TwoLines
                  main={<Money amount={to_pay} currency={currency} />}
                  note={
                    payout_waits && (
                      <span className="bad" title={capitalised(payout_waits)}>
                        Cannot be paid yet
                      </span>
                    )
                  }
                />
              ),
          },
          {
            heading: "Actions",
            unlabelled: true,
            align: "right",
            cell: (seller) => <SellerMenu sale={sale} seller={seller} />,
          },
        ]}
      />
    </Card>
  );
}

function numbersOf({ statements }: SellerReply) {
  return statements.flatMap(({ number }) => number ?? []);
}

/** In a rehearsal a seller is no client, and needs no details. */
function SellerName({ seller: { seller, client, name, has_email, has_bank } }: { seller: SellerReply }) {
  if (!client) return <TwoLines main={name} note={`Seller ${seller}`} />;
  const notes = [seller !== client && `Seller ${seller}`, !has_email && "no email", !has_bank && "no bank details"];
  return (
    <TwoLines
      main={<Link to={clientTab(client, "selling")}>{name}</Link>}
      note={capitalised(notes.filter(Boolean).join(" · "))}
    />
  );
}

function SellerMenu({ sale, seller: { seller, client, name } }: { sale: SaleReply; seller: SellerReply }) {
  const { can } = useSession();
  const printReceipt = () =>
    download(`${salePath(sale.id)}/sellers/${segment(seller)}/receipt`, `${sale.id}-${seller}-receipt.pdf`);
  return (
    <Menu
      label={`More for ${name}`}
      compact
      items={[
        { label: "Print a receipt for their lots", onSelect: printReceipt },
        can("change") &&
          client && {
            label: "Add an expense",
            onSelect: () => openDialog(<ExpenseDialog sale={sale} client={client} name={name} />),
          },
      ]}
    />
  );
}
