// The links with which bidders bid without signing in.

import { signInLink } from "../../../../pages/shared/sign-in.js";
import { counted } from "../../../../pages/shared/staff-words.js";
import { post, useSession } from "../../../api";
import type { Invited, Registered, RenewedLinks } from "../../../api/schema";
import { CheckboxField, DataTable, Dialog, FormDialog, openDialog, TwoLines, useForm } from "../../../ui";
import { LinkRow } from "../day/LinkRow";
import { type Bidder, type OfSale, type Sale, salePath } from "../sale";

export async function showLink(sale: Sale, { id, name, paddle }: Bidder) {
  const [{ token }] = await post<Registered[]>(`${salePath(sale)}/bidders`, [{ id }]);
  openDialog(
    <Dialog title={name}>
      <LinkRow
        id="bidder-link"
        purpose={`Whoever opens this bids as paddle ${paddle}, for 30 days`}
        href={signInLink("bid", sale.id, token ?? undefined)}
      />
    </Dialog>,
  );
}

export function RenewLinksDialog({ sale }: OfSale) {
  const { sends_mail } = useSession().house;
  const form = useForm({
    draft: null,
    initial: { mail: sends_mail },
    onSubmit: async ({ mail }, send) => {
      const { links } = await post<RenewedLinks>(`${salePath(sale)}/links`);
      const invitations = mail && (await post<Invited>("/invitations", { id: send.id("invitations"), sale: sale.id }));
      openDialog(<NewLinks sale={sale} links={links} invited={invitations ? invitations.invited : 0} />);
    },
  });
  return (
    <FormDialog form={form} title="Renew the bidders’ links" submit="Renew">
      <p>Each approved bidder gets a new link to the paddle that they have. It works for 30 days.</p>
      {sends_mail && <CheckboxField label="Mail each of them a link to sign in with, too" {...form.field("mail")} />}
    </FormDialog>
  );
}

function NewLinks({ sale, links, invited }: OfSale & Pick<RenewedLinks, "links"> & { invited: number }) {
  return (
    <Dialog title="The new links" wide>
      <p>{invited > 0 && `${counted(invited, "bidder")} will be mailed. `}Give each link to its bidder alone.</p>
      <DataTable
        id="renewed-links"
        label="The new links"
        noun="link"
        prefix="links"
        pageSize={10}
        rows={links}
        rowKey={({ paddle }) => paddle}
        search={({ paddle, name, email }) => [paddle, name, email]}
        columns={[
          { heading: "Bidder", cell: ({ name, email }) => <TwoLines main={name} note={email} /> },
          {
            heading: "Link",
            cell: ({ paddle, token }) => (
              <LinkRow id={`link-${paddle}`} purpose={`Paddle ${paddle}`} href={signInLink("bid", sale.id, token)} />
            ),
          },
        ]}
      />
    </Dialog>
  );
}
