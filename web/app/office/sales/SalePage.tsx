// One sale: its heading, and a tab for each stage of its work.

import type { ComponentType } from "react";
import { inWords } from "../../../pages/shared/staff-words.js";
import { type Ability, useSession } from "../../api";
import { Button, Empty, formatTime, Link, openDialog, Page, Tabs, to, type ViewProps } from "../../ui";
import { CollectionStage, InvoicesStage, SellersStage } from "../money/sale-stages";
import { AbsenteeStage } from "./absentee/AbsenteeStage";
import { SaleBadges } from "./badges";
import { BiddersStage } from "./bidders/BiddersStage";
import { CatalogueStage } from "./catalogue/CatalogueStage";
import { DayStage } from "./day/DayStage";
import { OpenDialog } from "./day/OpenDialog";
import { Overview } from "./overview/Overview";
import { PhotographsStage } from "./photographs/PhotographsStage";
import { ResultsStage } from "./results/ResultsStage";
import { dateOf, type OfSale, publicAddress } from "./sale";
import { TermsStage } from "./terms/TermsForm";
import { ALL_SALES, WithSale } from "./WithSale";

interface Stage {
  /** The last part of its address. */
  name: string;
  label: string;
  view: ComponentType<OfSale>;
  needs?: Ability;
}

const STAGES: Stage[] = [
  { name: "", label: "Overview", view: Overview },
  { name: "catalogue", label: "Catalogue", view: CatalogueStage },
  { name: "photographs", label: "Photographs", view: PhotographsStage, needs: "change" },
  { name: "terms", label: "Terms", view: TermsStage, needs: "change" },
  { name: "bidders", label: "Bidders", view: BiddersStage, needs: "change" },
  { name: "absentee", label: "Absentee & phone", view: AbsenteeStage, needs: "change" },
  { name: "day", label: "The day", view: DayStage, needs: "change" },
  { name: "results", label: "Results", view: ResultsStage },
  { name: "invoices", label: "Invoices", view: ({ sale }) => <InvoicesStage sale={sale.id} /> },
  { name: "collection", label: "Collection", view: ({ sale }) => <CollectionStage sale={sale.id} /> },
  { name: "sellers", label: "Sellers", view: ({ sale }) => <SellersStage sale={sale.id} /> },
];

export function SalePage({ params }: ViewProps) {
  return <WithSale id={params.sale}>{(sale) => <Stages sale={sale} name={params.stage} />}</WithSale>;
}

function Stages({ sale, name }: OfSale & { name: string }) {
  const { can } = useSession();
  const stages = STAGES.filter(({ needs = "read" }) => can(needs));
  const stage = stages.find((other) => other.name === name);
  const isDraft = sale.state === "draft";
  const date = dateOf(sale);
  const summary = [
    `${inWords(sale.format)} sale`,
    date ? formatTime(date, sale.time_zone) : "No date yet",
    sale.current && sale.state !== "ended" && `now at lot ${sale.current}`,
  ];
  return (
    <Page
      title={sale.title}
      back={ALL_SALES}
      badge={<SaleBadges id="sale-state" sale={sale} />}
      subtitle={
        <>
          {summary.filter(Boolean).join(" · ")}
          {!isDraft && (
            <>
              {" · "}
              <Link to={publicAddress(sale)} target="_blank">
                Public page
              </Link>
            </>
          )}
        </>
      }
      actions={
        isDraft &&
        can("change") && (
          <Button id="open-sale" kind="primary" onClick={() => openDialog(<OpenDialog sale={sale} />)}>
            Open the sale
          </Button>
        )
      }
      tabs={<Tabs label="Stages" tabs={stages.map(({ name, label }) => ({ label, to: to.sale(sale.id, name) }))} />}
    >
      {stage ? <stage.view sale={sale} /> : <Empty title="The sale has no such page" />}
    </Page>
  );
}
