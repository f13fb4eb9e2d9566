// The counter: one screen for a buyer, across sales.

import { readPaddle } from "../../../../pages/shared/staff-words.js";
import { explain, get, list, useList, useQuery, useRead } from "../../../api";
import type { Counter, ListedBidder, SaleReply } from "../../../api/schema";
import {
  Card,
  Columns,
  Fields,
  Form,
  Loading,
  Notice,
  navigate,
  Page,
  Redirect,
  SelectField,
  TextField,
  to,
  useForm,
  useSearchParams,
} from "../../../ui";
import { ClientFinder } from "../../clients/ClientFinder";
import { type Account, accountPath } from "../account";
import { saleOptions, salePath } from "../sale";
import { BuyerPage } from "./BuyerPage";

export function CounterPage() {
  const { client, rehearsal, sale, paddle } = Object.fromEntries(useSearchParams());
  if (client) return <KnownBuyer key={`${client} ${rehearsal}`} account={{ client, rehearsal }} />;
  if (sale && paddle) return <PaddleHolder sale={sale} paddle={paddle} />;
  return <BuyerSearch />;
}

function KnownBuyer({ account }: { account: Account }) {
  const { data: buyer, error } = useQuery<Counter>(accountPath(account, "counter"), { poll: true });
  if (buyer) return <BuyerPage account={account} buyer={buyer} />;
  return error ? <BuyerSearch failure={error} /> : <Loading />;
}

function PaddleHolder({ sale, paddle }: { sale: string; paddle: string }) {
  const { data: address, error } = useRead(`paddle ${sale} ${paddle}`, () => counterOfPaddle(sale, paddle));
  if (address) return <Redirect to={address} />;
  return error ? <BuyerSearch failure={error} /> : <Loading />;
}

function BuyerSearch({ failure }: { failure?: unknown }) {
  const { data: sales = [] } = useList<SaleReply>("/sales");
  const published = sales.filter(({ state }) => state !== "draft");
  return (
    <Page title="The counter" subtitle="Take a payment, add a charge or hand over lots.">
      {failure !== undefined && <Notice tone="bad">{explain(failure)}</Notice>}
      <Columns>
        <Card title="Find a buyer">
          <ClientFinder onChoose={({ id }) => navigate(to.counter(id))} />
        </Card>
        {published.length > 0 && <PaddleSearch sales={published} />}
      </Columns>
    </Page>
  );
}

function PaddleSearch({ sales }: { sales: SaleReply[] }) {
  const form = useForm({
    draft: null,
    initial: { sale: sales.length === 1 ? sales[0].id : "", paddle: "" },
    onSubmit: async ({ sale, paddle }) => navigate(await counterOfPaddle(sale, paddle.trim())),
  });
  return (
    <Card id="by-paddle" title="Or by paddle" note="A rehearsal’s buyers are found here.">
      <Form form={form} submit="Find" submitId="find-paddle">
        <Fields>
          <SelectField
            label="Sale"
            {...form.field("sale")}
            options={saleOptions(sales)}
            placeholder="Choose…"
            required
            wide
          />
          <TextField label="Paddle" {...form.field("paddle")} inputMode="numeric" required wide />
        </Fields>
      </Form>
    </Card>
  );
}

async function counterOfPaddle(sale: string, typed: string) {
  const paddle = readPaddle(typed);
  const [{ rehearsal }, bidders] = await Promise.all([
    get<SaleReply>(salePath(sale)),
    list<ListedBidder>(`${salePath(sale)}/bidders`),
  ]);
  const client = bidders.find((bidder) => bidder.paddle === paddle)?.client;
  if (!client) throw new Error(`No client has paddle ${paddle} in that sale.`);
  return to.counter(client, rehearsal ? sale : undefined);
}
