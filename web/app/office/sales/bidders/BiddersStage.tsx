import { useMemo } from "react";
import { capitalised, counted, inWords } from "../../../../pages/shared/staff-words.js";
import {
  Button,
  ButtonLink,
  Card,
  confirm,
  currencyOf,
  DataTable,
  Empty,
  Menu,
  openDialog,
  TwoLines,
  to,
  toast,
  Warnings,
  withQuery,
} from "../../../ui";
import { InviteDialog } from "../../clients/InviteDialog";
import { BidderBadge, standingOf } from "../badges";
import { paddlesOf } from "../print/BidderList";
import { writeRanges } from "../ranges";
import { type Bidder, isApplicant, type OfSale, type Sale, useBidders } from "../sale";
import { BidderDialog } from "./BidderDialog";
import { BiddersImport } from "./BiddersImport";
import { Desk } from "./Desk";
import { HistoryInBrief } from "./History";
import { RenewLinksDialog, showLink } from "./links";
import { saveBidders } from "./paddles";

const STANDINGS = ["applicant", "approved", "suspended", "rejected", "blocked", "retired"];
const BIDDERS_NAMED = 12;

interface Verdict {
  label: string;
  change: { approved: boolean } | { rejected: true };
  /** The standings that it can follow. */
  from: string[];
  outcome: string;
}

const APPROVE: Verdict = {
  label: "Approve",
  change: { approved: true },
  from: ["applicant", "suspended", "rejected"],
  outcome: "Approved, and may bid",
};
const REJECT: Verdict = { label: "Reject", change: { rejected: true }, from: ["applicant"], outcome: "Rejected" };
const SUSPEND: Verdict = {
  label: "Suspend",
  change: { approved: false },
  from: ["approved"],
  outcome: "Suspended, though earlier bids stand",
};

function allows({ from }: Verdict, bidder: Bidder) {
  return from.includes(standingOf(bidder));
}

async function decide(sale: Sale, bidders: Bidder[], { change, outcome }: Verdict) {
  const saved = await saveBidders(
    sale.id,
    bidders.map(({ id }) => ({ id, ...change })),
  );
  const who =
    bidders.length === 1 ? `${bidders[0].name}, paddle ${bidders[0].paddle}` : counted(bidders.length, "bidder");
  toast(
    `${outcome}: ${who}.`,
    saved.flatMap(({ warnings }) => warnings ?? []),
  );
}

export function BiddersStage({ sale }: OfSale) {
  const { data, error } = useBidders(sale);
  const bidders = useMemo(
    () => data && [...data].sort((one, other) => Number(isApplicant(other)) - Number(isApplicant(one))),
    [data],
  );
  const applicants = bidders?.filter(isApplicant).length;
  return (
    <Card
      title="Bidders"
      note={
        applicants
          ? `${counted(applicants, "applicant")} to approve, first in the list.`
          : bidders && `${bidders.length.toLocaleString("en")} registered.`
      }
      actions={<Tools sale={sale} />}
      flush
    >
      <DataTable
        id="bidders"
        label="Bidders"
        noun="bidder"
        rows={bidders}
        error={error}
        rowKey={({ paddle }) => paddle}
        rowName={({ name }) => name}
        empty={
          <Empty title="No bidders yet">
            Register people at the desk. Those who ask online come here to be approved.
          </Empty>
        }
        search={({ paddle, name, email, phone, id, client }) => [paddle, name, email, phone, id, client]}
        filters={[
          {
            name: "standing",
            label: "Standing",
            options: STANDINGS.map((value) => ({
              value,
              label: inWords(value),
              test: (bidder: Bidder) => standingOf(bidder) === value,
            })),
          },
        ]}
        bulk={(ticked, clear) => <BulkActions sale={sale} ticked={ticked} all={bidders ?? []} clear={clear} />}
        columns={[
          { heading: "Bidder", sort: ({ name }) => name, cell: (bidder) => <Person sale={sale} bidder={bidder} /> },
          { heading: "Paddle", sort: ({ paddle }) => paddle, cell: ({ paddle }) => <b>{paddle}</b> },
          {
            heading: "Standing",
            sort: (bidder) => STANDINGS.indexOf(standingOf(bidder)),
            cell: (bidder) => (
              <TwoLines main={<BidderBadge bidder={bidder} />} note={bidder.retired && "They have another paddle"} />
            ),
          },
          {
            heading: "Limit",
            sort: (bidder) => bidder.credit_limit ?? bidder.bid_limit,
            cell: (bidder) => limitsOf(sale, bidder),
          },
          {
            heading: "Actions",
            unlabelled: true,
            align: "right",
            cell: (bidder) => <RowActions sale={sale} bidder={bidder} />,
          },
        ]}
      />
    </Card>
  );
}

function Tools({ sale }: OfSale) {
  return (
    <>
      <Menu
        label="More"
        items={[
          { label: "Invite them all", onSelect: () => openDialog(<InviteDialog sale={sale.id} />) },
          { label: "Renew their links", onSelect: () => openDialog(<RenewLinksDialog sale={sale} />) },
          { label: "Print the list", to: to.sale(sale.id, "print/bidders") },
        ]}
      />
      <Button icon="upload" onClick={() => openDialog(<BiddersImport sale={sale} />)}>
        Import a spreadsheet
      </Button>
      <Button id="add-bidder" icon="plus" onClick={() => openDialog(<Desk sale={sale} />)}>
        Register a bidder
      </Button>
    </>
  );
}

function Person({ sale, bidder }: OfSale & { bidder: Bidder }) {
  const { name, email, phone, client, warning } = bidder;
  const opener = (
    <Button
      kind="plain"
      className="bidder-name"
      onClick={() => openDialog(<BidderDialog sale={sale} bidder={bidder} />)}
    >
      {name}
    </Button>
  );
  return (
    <>
      <TwoLines main={opener} note={[email, phone].filter(Boolean).join(" · ")} />
      {isApplicant(bidder) && client && <HistoryInBrief sale={sale} client={client} />}
      {warning && <small className="applicant-history bad">{capitalised(warning)}.</small>}
    </>
  );
}

function limitsOf(sale: Sale, { bid_limit, credit_limit, credit_used }: Bidder) {
  const money = currencyOf(sale.currency);
  const forOneBid = bid_limit ? `${money.format(bid_limit)} for one bid` : null;
  if (typeof credit_limit !== "number") return forOneBid;
  const used = `${money.format(credit_used ?? 0)} of ${money.format(credit_limit)} credit`;
  return (
    <TwoLines
      main={(credit_used ?? 0) > credit_limit ? <span className="bad">Over: {used}</span> : used}
      note={forOneBid}
    />
  );
}

function RowActions({ sale, bidder }: OfSale & { bidder: Bidder }) {
  const { name, client } = bidder;
  return (
    <div className="row-actions">
      {allows(REJECT, bidder) && (
        <Button small aria-label={`Reject ${name}`} onClick={() => decide(sale, [bidder], REJECT)}>
          Reject
        </Button>
      )}
      {allows(APPROVE, bidder) && (
        <Button
          small
          className="approve"
          kind={isApplicant(bidder) ? "primary" : undefined}
          aria-label={`Approve ${name}`}
          onClick={() => decide(sale, [bidder], APPROVE)}
        >
          Approve
        </Button>
      )}
      <Menu
        compact
        label={`More for ${name}`}
        items={[
          { label: "Details and limits", onSelect: () => openDialog(<BidderDialog sale={sale} bidder={bidder} />) },
          client && { label: "The client’s page", to: to.client(client) },
          standingOf(bidder) === "approved" && { label: "Sign-in link", onSelect: () => showLink(sale, bidder) },
          allows(SUSPEND, bidder) && {
            label: "Suspend",
            danger: true,
            onSelect: () => decide(sale, [bidder], SUSPEND),
          },
        ]}
      />
    </div>
  );
}

function BulkActions({ sale, ticked, all, clear }: OfSale & { ticked: Bidder[]; all: Bidder[]; clear: () => void }) {
  const clients = ticked.flatMap(({ client }) => client ?? []);
  const printed = withQuery(to.sale(sale.id, "print/bidders"), {
    paddles: writeRanges(paddlesOf(ticked), paddlesOf(all)),
  });
  const button = (verdict: Verdict) => {
    const bidders = ticked.filter((bidder) => allows(verdict, bidder));
    const warned = bidders.flatMap(({ name, warning }) => (warning ? `${name}: ${warning}.` : []));
    const ask = () =>
      confirm({
        title: `${verdict.label} ${counted(bidders.length, "bidder")}`,
        label: verdict.label,
        body: (
          <>
            <p>{namesOf(bidders)}.</p>
            <Warnings warnings={warned} />
          </>
        ),
        work: () => decide(sale, bidders, verdict).then(clear),
      });
    return (
      bidders.length > 0 && (
        <Button small onClick={ask}>
          {verdict.label}
        </Button>
      )
    );
  };
  return (
    <>
      {button(APPROVE)}
      {button(REJECT)}
      {button(SUSPEND)}
      <Button small icon="mail" onClick={() => openDialog(<InviteDialog clients={clients} />)}>
        Mail a sign-in link
      </Button>
      <ButtonLink small icon="print" to={printed}>
        Print
      </ButtonLink>
    </>
  );
}

function namesOf(bidders: Bidder[]) {
  const named = bidders
    .slice(0, BIDDERS_NAMED)
    .map(({ name }) => name)
    .join(", ");
  return bidders.length > BIDDERS_NAMED
    ? `${named} and ${(bidders.length - BIDDERS_NAMED).toLocaleString("en")} more`
    : named;
}
