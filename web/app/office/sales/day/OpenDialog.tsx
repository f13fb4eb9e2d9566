// The last look at a draft before it opens.

import { useId } from "react";
import { counted, inWords } from "../../../../pages/shared/staff-words.js";
import { get, post, useRead } from "../../../api";
import type { Close, Reviewed } from "../../../api/schema";
import { Button, ButtonLink, Dialog, Facts, formatTime, Loaded, Notice, to, toast, useCloseDialog } from "../../../ui";
import { FaultList } from "../import/FaultList";
import { refuseForStaff } from "../import/wording";
import { type OfSale, type Sale, salePath } from "../sale";
import { termsFacts } from "../terms/facts";
import { hasUnsavedTerms } from "../terms/TermsForm";

export function OpenDialog({ sale }: OfSale) {
  const close = useCloseDialog();
  const path = salePath(sale);
  // Its key is this dialog's own, so that no earlier look is shown while this one is read.
  const look = useRead(`review ${useId()}`, () => Promise.all([get<Sale>(path), get<Reviewed>(`${path}/review`)]));
  const isUnsaved = hasUnsavedTerms(sale);
  const open = async () => {
    await post(`${path}/open`).catch(refuseForStaff);
    close();
    toast("The sale is open.");
  };
  const footer = (
    <>
      <Button onClick={close}>Cancel</Button>
      <Button kind="primary" disabled={isUnsaved || !look.data || Boolean(look.data[1].fault)} onClick={open}>
        Open the sale
      </Button>
    </>
  );
  return (
    <Dialog title="Before you open the sale" footer={footer} wide>
      {isUnsaved && (
        <Notice tone="bad">
          Opening fixes the terms, and your changes to them are not saved.{" "}
          <ButtonLink kind="plain" to={to.sale(sale.id, "terms")} onClick={close}>
            Save or discard them
          </ButtonLink>
        </Notice>
      )}
      <Loaded query={look}>{([fresh, review]) => <Review sale={fresh} review={review} />}</Loaded>
    </Dialog>
  );
}

function Review({ sale, review }: OfSale & { review: Reviewed }) {
  const { lots, first_close, last_close, fault, warnings } = review;
  const closing = (close?: Close | null) => close && `Lot ${close.lot}, ${formatTime(close.at, sale.time_zone)}`;
  return (
    <>
      <div id="opening-facts">
        <Facts
          facts={[
            ["Sale", `${inWords(sale.format)}, ${counted(lots, "lot")}, in ${sale.currency}`],
            ...termsFacts(sale),
            ["First close", closing(first_close)],
            ["Last close", closing(last_close)],
          ]}
        />
      </div>
      <h3>{fault || warnings.length ? "What looks wrong" : "Nothing looks wrong"}</h3>
      <FaultList id="opening-doubts" faults={fault ? [fault] : []} warnings={warnings} />
      <p>
        {fault
          ? "It cannot open until the first of these is mended."
          : "Opening publishes the catalogue and fixes what buyers pay. Until the first bid, it can return to draft."}
      </p>
    </>
  );
}
