import { Button, ButtonLink, Empty, Notice, openDialog, Page, Stat, Stats, useSearchParams, withQuery } from "../../ui";
import { useSaleTitles } from "../money/sale";
import { ImportStock } from "./ImportStock";
import { INTAKE, STATES, STOCK, useStockSummary } from "./items";
import { StockTable } from "./StockTable";

const COUNTED = [
  { state: "in_stock", note: "Waiting for a sale" },
  { state: "in_sale", note: "Catalogued as lots" },
  { state: "sold", note: "Not yet collected" },
] as const;

export function StockPage() {
  const counts = useStockSummary().data?.counts;
  const sale = useSearchParams().get("for");
  const titleOf = useSaleTitles();
  return (
    <Page
      title="Stock"
      subtitle="Search by an item’s number, its words, its seller or its location."
      actions={
        <>
          <Button icon="upload" onClick={() => openDialog(<ImportStock />)}>
            Import
          </Button>
          <ButtonLink kind="primary" icon="plus" to={INTAKE}>
            Take goods in
          </ButtonLink>
        </>
      }
    >
      {sale ? (
        <Notice>Tick the items for {titleOf(sale)}, and then press “Put into a sale”.</Notice>
      ) : (
        <div className="stock-counts">
          <Stats>
            {COUNTED.map(({ state, note }) => (
              <Stat
                key={state}
                label={STATES[state]}
                value={counts?.[state].toLocaleString("en") ?? "—"}
                note={note}
                to={withQuery(STOCK, { state })}
              />
            ))}
          </Stats>
        </div>
      )}
      <StockTable
        empty={
          <Empty title="Nothing has come in yet">Take a seller’s goods in, or import a spreadsheet of them.</Empty>
        }
      />
    </Page>
  );
}
