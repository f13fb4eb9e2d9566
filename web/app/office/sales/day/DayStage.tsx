import { signInLink } from "../../../../pages/shared/sign-in.js";
import { act } from "../../../api";
import {
  Button,
  ButtonLink,
  Card,
  Columns,
  confirm,
  Link,
  openDialog,
  Row,
  Stack,
  TwoLines,
  to,
  toast,
} from "../../../ui";
import { papersOf } from "../print/PrintPage";
import { type OfSale, type Sale, salePath } from "../sale";
import { Clerks, Links } from "./Links";
import { OpenDialog } from "./OpenDialog";
import { PostponeDialog } from "./PostponeDialog";

export function DayStage({ sale }: OfSale) {
  return (
    <Columns>
      <Stack>
        <Running sale={sale} />
        <Clerks sale={sale} />
        <Links sale={sale} />
      </Stack>
      <Card title="Papers" note="To print, or to save as PDF.">
        <Stack>
          {papersOf(sale).map(({ name, title, note }) => (
            <TwoLines key={name} main={<Link to={to.sale(sale.id, `print/${name}`)}>{title}</Link>} note={note} />
          ))}
        </Stack>
      </Card>
    </Columns>
  );
}

function Running({ sale }: OfSale) {
  const { state, format } = sale;
  const isOnOffer = state !== "draft" && state !== "ended";
  const resume = async () => {
    await act(salePath(sale), { action: "resume" });
    toast("The sale is running again.");
  };
  return (
    <Card title="Running the sale">
      <Stack>
        <p id="sale-standing">{standingOf(sale)}</p>
        {state !== "ended" && (
          <Row>
            {state === "draft" && (
              <Button onClick={() => openDialog(<OpenDialog sale={sale} />)}>Check it, and open it</Button>
            )}
            {isOnOffer && format !== "timed" && (
              <ButtonLink to={signInLink("clerk", sale.id)} target="_blank">
                Open the clerk’s page
              </ButtonLink>
            )}
            {state === "running" && <Button onClick={() => askToPause(sale)}>Pause</Button>}
            {state === "paused" && (
              <Button kind="primary" onClick={resume}>
                Resume
              </Button>
            )}
            {isOnOffer && format === "timed" && (
              <Button onClick={() => openDialog(<PostponeDialog sale={sale} />)}>Move all closes later</Button>
            )}
            {state === "open" && format !== "timed" && (
              <ButtonLink to={to.sale(sale.id, "terms")}>Change the date</ButtonLink>
            )}
            {isOnOffer && <Button onClick={() => askToReturnToDraft(sale)}>Return to draft</Button>}
          </Row>
        )}
      </Stack>
    </Card>
  );
}

function standingOf({ state, format, current, starts_at, starts_by_itself }: Sale) {
  const start =
    starts_at && starts_by_itself !== false ? "It starts by itself, at the time in its terms." : "The clerk starts it.";
  const running =
    format === "timed"
      ? "Each lot takes bids until its own close."
      : `The sale is running${current ? `, at lot ${current}` : ""}.`;
  return {
    draft: "The sale is a draft, which only staff can see.",
    open: `The catalogue is public, and bidders can leave bids. ${start}`,
    running,
    paused: "The sale is paused. Its clocks are stopped, and it takes no bids.",
    ended: "The sale has ended.",
  }[state];
}

function askToPause(sale: Sale) {
  confirm({
    title: "Pause the sale",
    body: "Every clock stops, and bids are refused, until you resume it. Each lot then has the time that it had left.",
    label: "Pause",
    work: async (send) => {
      await send(salePath(sale), { action: "pause" });
      toast("The sale is paused.");
    },
  });
}

function askToReturnToDraft(sale: Sale) {
  confirm({
    title: "Return to draft",
    body: "The public will no longer see the sale, and its terms and lots can be changed freely. Bidders stay registered. This is refused if any lot has a bid.",
    label: "Return to draft",
    work: async (send) => {
      await send(salePath(sale), { action: "return_to_draft" });
      toast("The sale is a draft again.");
    },
  });
}
