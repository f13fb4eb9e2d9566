import { lotLink } from "../../pages/shared/sign-in.js";
import type { OwnAccount, OwnLot, SaleTakenPartIn } from "../api/schema";
import { currencyOf } from "../ui/amounts";
import { Card, TwoLines } from "../ui/layout";
import { Badge, type Tone } from "../ui/status";
import { formatDay, formatTime } from "../ui/times";
import { Awaited } from "./Awaited";
import { useSaleTitles, useWholeHistory } from "./history";
import { type Column, Records } from "./Records";
import { stateInWords } from "./wording";

const TONES: Record<string, Tone> = {
  leading: "good",
  won: "good",
  approved: "good",
  entered: "info",
  applicant: "info",
  outbid: "bad",
  suspended: "bad",
};

export function Bids({ me }: { me: OwnAccount }) {
  const history = useWholeHistory(me);
  const titleOf = useSaleTitles(me);
  const columns = lotColumns(titleOf);
  const words = (lot: OwnLot) => [lot.lot, lot.title, titleOf(lot.sale), stateInWords(lot.status ?? lot.state)];
  return (
    <>
      <Card id="own-bids" title={phrase("history-bids")} flush>
        <Awaited query={history}>
          {({ bids }) => (
            <Records
              label={phrase("history-bids")}
              noun="bid"
              rows={bids}
              columns={columns}
              words={words}
              none={phrase("account-no-bids")}
            />
          )}
        </Awaited>
      </Card>
      <Card id="watched" title={phrase("history-watched")} flush>
        <Records
          label={phrase("history-watched")}
          noun="watched_lot"
          rows={me.watched}
          columns={columns}
          words={words}
          none={phrase("account-no-watched")}
        />
      </Card>
      <Card id="paddles" title={phrase("history-paddles")} flush>
        <Records
          label={phrase("history-paddles")}
          noun="sale"
          rows={me.sales}
          columns={PADDLE_COLUMNS}
          words={({ title, paddle }) => [title, paddle]}
          none={phrase("account-no-paddles")}
        />
      </Card>
    </>
  );
}

export function lotColumns(titleOf: (sale: string) => string): Column<OwnLot>[] {
  return [
    {
      heading: phrase("heading-lot"),
      cell: ({ sale, lot, title }) => (
        <TwoLines
          main={<a href={lotLink(sale, lot)}>{phrase("lot-heading", { lot, title })}</a>}
          note={titleOf(sale)}
        />
      ),
    },
    {
      heading: phrase("heading-standing"),
      cell: ({ status, state, closes_at }) => (
        <TwoLines
          main={<State code={status ?? state} />}
          note={state === "open" && closes_at ? phrase("history-closes", { date: formatTime(closes_at) }) : ""}
        />
      ),
    },
    { heading: phrase("heading-price"), isAmount: true, cell: (lot) => <Price lot={lot} /> },
  ];
}

const PADDLE_COLUMNS: Column<SaleTakenPartIn>[] = [
  {
    heading: phrase("heading-sale"),
    cell: ({ sale, title, state }) => (
      <TwoLines main={<a href={lotLink(sale)}>{title}</a>} note={stateInWords(state)} />
    ),
  },
  {
    heading: phrase("heading-paddle"),
    cell: ({ paddle, conditions }) => (
      <TwoLines
        main={phrase("paddle-number", { paddle })}
        note={
          conditions?.version
            ? phrase("history-conditions", { version: conditions.version, date: formatDay(conditions.at) })
            : ""
        }
      />
    ),
  },
  {
    heading: phrase("heading-standing"),
    isAmount: true,
    cell: ({ status, retired }) => <State code={retired ? "retired" : status} />,
  },
];

function State({ code }: { code: string }) {
  return <Badge tone={TONES[code]}>{stateInWords(code)}</Badge>;
}

function Price({ lot: { currency, price, top, status } }: { lot: OwnLot }) {
  const money = currencyOf(currency);
  const stands = top && (status === "leading" || status === "entered");
  return (
    <TwoLines
      main={price ? money.format(price) : ""}
      note={stands ? phrase("history-maximum", { amount: money.format(top) }) : ""}
    />
  );
}
