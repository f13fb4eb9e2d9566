// The forms for a sale's terms, and for the house's usual ones.

import { put } from "../../../api";
import { Form, Notice, toast, useForm } from "../../../ui";
import { readDraft } from "../../../ui/drafts";
import { refuseForStaff } from "../import/wording";
import { type OfSale, type Sale, salePath } from "../sale";
import type { SomeTerms } from "./rates";
import {
  BiddingFields,
  BuyersFields,
  FormatFields,
  PublishingFields,
  SaleFields,
  SellersFields,
  TermsSection,
} from "./TermsFields";
import { amendedTerms, mayChange, readTerms, type TypedTerms, typedTerms, usualPartOf } from "./typed-terms";

export function TermsStage({ sale }: OfSale) {
  const form = useForm({
    draft: draftName(sale),
    initial: typedTerms(sale),
    onSubmit: async (typed) => {
      await put(salePath(sale), amendedTerms(sale, typed)).catch(refuseForStaff);
      toast("The terms are saved.");
    },
  });
  const shared = { form, isFixed: (term: string) => !mayChange(sale, term) };
  return (
    <>
      {sale.state !== "draft" && (
        <Notice>
          Opening has fixed what buyers pay and how they bid.
          {mayChange(sale, "starts_at") &&
            " The start can move until the first lot is called, and those who have bid are told."}
        </Notice>
      )}
      <Form form={form} submit="Save the terms" submitId="save-terms">
        <SaleFields {...shared} />
        <BuyersFields {...shared} />
        <SellersFields {...shared} />
        <BiddingFields {...shared} />
        <PublishingFields {...shared} />
      </Form>
    </>
  );
}

export function hasUnsavedTerms(sale: Sale) {
  const saved = typedTerms(sale);
  const edits = readDraft<TypedTerms>(draftName(sale))?.edits;
  return JSON.stringify({ ...saved, ...edits }) !== JSON.stringify(saved);
}

function draftName(sale: Sale) {
  return `terms:${sale.id}`;
}

export interface UsualTermsFormProps {
  usual: SomeTerms;
  onSave: (usual: SomeTerms) => Promise<unknown>;
}

export function UsualTermsForm({ usual, onSave }: UsualTermsFormProps) {
  const form = useForm({
    draft: "usual-terms",
    initial: typedTerms(usual),
    onSubmit: (typed) => onSave(usualPartOf(readTerms(typed, usual))).catch(refuseForStaff),
  });
  return (
    <Form form={form} submit="Save the usual terms" submitId="save-terms">
      <TermsSection title="A usual sale" note="Every new sale starts from the terms on this page.">
        <FormatFields form={form} />
      </TermsSection>
      <BuyersFields form={form} />
      <SellersFields form={form} />
      <BiddingFields form={form} />
    </Form>
  );
}
