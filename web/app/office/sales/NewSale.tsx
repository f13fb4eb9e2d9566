import { list, put, useList, useSession } from "../../api";
import { Form, folded, Link, Notice, navigate, Page, TextField, to, useForm, useParam } from "../../ui";
import { refuseForStaff } from "./import/wording";
import { type Sale, salePath } from "./sale";
import { premiumOf, type SomeTerms, sellersChargesOf, taxOf } from "./terms/rates";
import { BiddingFields, BuyersFields, PublishingFields, SaleFields, SellersFields } from "./terms/TermsFields";
import { readTerms, typedTerms } from "./terms/typed-terms";
import { ALL_SALES } from "./WithSale";

const LONGEST_ID = 64;

export function NewSale() {
  const { house } = useSession();
  const [wantedId] = useParam("id");
  const usual = (house.usual_terms ?? {}) as SomeTerms;
  const earlier = useList<Sale>(house.name ? null : "/sales").data;
  const { name, address, tax_id, payment_terms } = house;
  const letterhead = name
    ? { name, address, tax_id, payment_terms }
    : earlier?.filter((sale) => sale.house?.name && !sale.rehearsal).pop()?.house;
  const form = useForm({
    draft: "new-sale",
    initial: { ...typedTerms({ ...usual, house: letterhead }), id: wantedId || null },
    onSubmit: async (typed) => {
      const id = typed.id ?? idFor(typed.title);
      // The same request replaces the terms of a sale that exists.
      if ((await list<Sale>("/sales")).some((sale) => sale.id === id)) {
        throw new Error(`There is a sale named ${id} already. Choose another name in links.`);
      }
      await put(salePath({ id }), readTerms(typed, usual)).catch(refuseForStaff);
      navigate(to.sale(id));
    },
  });
  const id = form.values.id ?? idFor(form.values.title);
  return (
    <Page title="New sale" back={ALL_SALES}>
      <UsualTerms usual={usual} />
      <Form form={form} submit="Create the sale" submitId="create">
        <SaleFields form={form}>
          <TextField
            label="Name in links"
            name="id"
            hint={`${location.host}/sales/${id || "…"}`}
            pattern="[a-z0-9][a-z0-9\-]{0,63}"
            title="Small letters, figures and hyphens"
            value={id}
            onChange={(typed) => form.set({ id: typed })}
            required
          />
        </SaleFields>
        <BuyersFields form={form} />
        <SellersFields form={form} />
        <BiddingFields form={form} />
        <PublishingFields form={form} />
      </Form>
    </Page>
  );
}

/** The name in links follows the title until it is typed itself. */
function idFor(title: string) {
  return (folded(title).match(/[a-z0-9]+/g) ?? []).join("-").slice(0, LONGEST_ID);
}

function UsualTerms({ usual }: { usual: SomeTerms }) {
  const { can } = useSession();
  const standing = Object.keys(usual).length
    ? `It starts from the house’s usual terms. Premium: ${premiumOf(usual)}. Tax: ${taxOf(usual)}. Sellers pay: ${sellersChargesOf(usual)}.`
    : "The house has no usual terms yet, so a new sale starts with no premium, tax or commission.";
  return (
    <div id="usual-terms">
      <Notice>
        {standing}{" "}
        {can("manage") ? (
          <Link to="/office/settings/terms">Set the usual terms</Link>
        ) : (
          "A manager sets them in Settings."
        )}
      </Notice>
    </div>
  );
}
