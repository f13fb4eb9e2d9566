// The catalogue on paper, for the public: it holds no reserve and no seller.

import { memo } from "react";
import { explain, useList, useSession } from "../../../api";
import { CheckboxField, currencyOf, formatTime, Loaded, PrintSheet, TextField, useParam } from "../../../ui";
import { Photograph } from "../photographs/Photograph";
import { chooseByRanges } from "../ranges";
import { dateOf, type Lot, type OfSale, publicAddress, salePath } from "../sale";
import { premiumOf, taxOf } from "../terms/rates";
import { type PaperProps, sheetOf } from "./paper";
import "./catalogue.css";

export function PrintedCatalogue(paper: PaperProps) {
  const { sale } = paper;
  const { house } = useSession();
  const lots = useList<Lot>(`${salePath(sale)}/lots`);
  const [ranges, setRanges] = useParam("lots");
  const [photographs, setPhotographs] = useParam("photographs", "yes");
  const { chosen, error } = chooseByRanges(ranges, lots.data ?? [], ({ lot }) => lot);
  const controls = (
    <>
      <TextField
        label="Lots"
        placeholder="All, or as 1 to 50, 72"
        hint={lots.data && Boolean(error) && explain(error)}
        value={ranges}
        onChange={setRanges}
      />
      <CheckboxField
        label="With photographs"
        value={photographs === "yes"}
        onChange={(isOn) => setPhotographs(isOn ? "yes" : "no")}
      />
    </>
  );
  return (
    <PrintSheet {...sheetOf(paper)} controls={controls}>
      <Cover sale={sale} />
      <Loaded query={lots}>
        {() => (
          <div className="entries">
            {chosen.map((lot) => (
              <Entry key={lot.lot} lot={lot} currency={sale.currency} isPictured={photographs === "yes"} />
            ))}
          </div>
        )}
      </Loaded>
      {house.conditions && (
        <div className="small-print">
          <Passage heading="Conditions of sale" text={house.conditions} />
        </div>
      )}
    </PrintSheet>
  );
}

function Cover({ sale }: OfSale) {
  const { house } = useSession();
  const date = dateOf(sale);
  const charges = [
    `Buyer’s premium: ${premiumOf(sale)}`,
    `${house.tax_name}: ${taxOf(sale)}`,
    sale.royalty && "† The buyer also pays the artist’s resale royalty",
  ];
  return (
    <div className="cover">
      {house.logo_url && <img src={`${house.logo_url}/480.jpg`} alt="" />}
      <p className="eyebrow">{sale.house?.name}</p>
      <h2>{sale.title}</h2>
      {date && (
        <p>
          {sale.format === "timed" ? "Lots close from" : "Starts"} {formatTime(date, sale.time_zone)}
        </p>
      )}
      <p className="prose quiet">{sale.house?.address}</p>
      <p>Bid at {publicAddress(sale)}</p>
      <Passage heading="Viewing" text={house.viewing} />
      <Passage heading="What buyers pay" text={charges.filter(Boolean).join("\n")} />
      <Passage heading="Collection" text={house.collection} />
    </div>
  );
}

const Entry = memo(function Entry({ lot, currency, isPictured }: { lot: Lot; currency: string; isPictured: boolean }) {
  const money = currencyOf(currency);
  const isOffered = lot.state !== "withdrawn";
  const particulars = [
    lot.artist,
    lot.category,
    lot.dimensions,
    (lot.quantity ?? 1) > 1 && `${lot.quantity} in the lot`,
  ];
  const estimate = money.estimate(lot);
  const picture = lot.images.find((address) => address.startsWith("/"));
  return (
    <article>
      <div>
        <h3>
          <b>
            {lot.lot}
            {lot.royalty && "†"}
          </b>{" "}
          {lot.title}
        </h3>
        {isOffered ? (
          <>
            <p className="prose">{lot.description}</p>
            <p className="quiet">{particulars.filter(Boolean).join(" · ")}</p>
            {lot.condition && <p className="prose quiet">Condition: {lot.condition}</p>}
            <p className="estimate">{estimate ? `Estimate ${estimate}` : `Starts at ${money.format(lot.start)}`}</p>
          </>
        ) : (
          <p>Withdrawn</p>
        )}
      </div>
      {isOffered && isPictured && picture && <Photograph address={picture} />}
    </article>
  );
});

function Passage({ heading, text }: { heading: string; text?: string | null }) {
  if (!text) return null;
  return (
    <>
      <h3>{heading}</h3>
      <p className="prose">{text}</p>
    </>
  );
}
