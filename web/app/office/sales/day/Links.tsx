// The links that the office hands out for the day, and those that clerks hold.

import { type FormEvent, useState } from "react";
import { signInLink } from "../../../../pages/shared/sign-in.js";
import { act, post, segment, useList, useQuery } from "../../../api";
import type { Clerk, ListedLink, RoomLink } from "../../../api/schema";
import { Badge, Button, Card, DataTable, Stack, TextField, TwoLines, toast, useWork, When } from "../../../ui";
import { type OfSale, publicAddress, salePath } from "../sale";
import { LinkRow } from "./LinkRow";

export function Links({ sale }: OfSale) {
  const room = useQuery<RoomLink>(`${salePath(sale)}/room-link`).data;
  return (
    <Card title="Links">
      <Stack>
        <LinkRow
          id="catalogue-link"
          purpose="The catalogue, where anyone may ask to register"
          href={publicAddress(sale)}
        />
        {room && (
          <LinkRow
            id="room-link"
            purpose="For the screens in the room alone, which get each price first"
            href={signInLink("room", sale.id, room.token)}
          />
        )}
        <LinkRow
          id="rostrum-link"
          purpose="The clerk’s page, for staff who are signed in"
          href={signInLink("clerk", sale.id)}
        />
      </Stack>
    </Card>
  );
}

export function Clerks({ sale }: OfSale) {
  const path = `${salePath(sale)}/clerks`;
  const { data: clerks, error } = useList<ListedLink>(path, { poll: true });
  const [name, setName] = useState("");
  /** The newest first. A link's token is given only once. */
  const [made, setMade] = useState<Clerk[]>([]);
  const [isBusy, run] = useWork();
  const make = (event: FormEvent) => {
    event.preventDefault();
    run(async () => {
      const clerk = await post<Clerk>(path, { name: name.trim() });
      setMade((earlier) => [clerk, ...earlier]);
      setName("");
    });
  };
  const revoke = async ({ id, name }: ListedLink) => {
    await act(`${path}/${segment(id)}`, { action: "revoke" });
    setMade((earlier) => earlier.filter((clerk) => clerk.id !== id));
    toast(`The link of ${name} no longer works.`);
  };
  return (
    <Card
      title="Clerks"
      note="A clerk’s link runs this sale and shows its reserves, for 30 days. Copy it now: it is shown once."
      flush
    >
      <div id="links" className="stack clerk-links">
        <form className="inline-form" onSubmit={make}>
          <TextField id="clerk-name" label="Clerk’s name" value={name} onChange={setName} required maxLength={100} />
          <Button id="add-clerk" type="submit" aria-busy={isBusy || undefined}>
            Make a link
          </Button>
        </form>
        {made.map(({ id, name, token }, place) => (
          <LinkRow
            key={id}
            id={place ? undefined : "clerk-link"}
            purpose={`For ${name} alone, to clerk`}
            href={signInLink("clerk", sale.id, token)}
          />
        ))}
      </div>
      {clerks?.length !== 0 && (
        <DataTable
          id="clerks"
          label="Clerks’ links"
          noun="link"
          rows={clerks}
          error={error}
          rowKey={({ id }) => id}
          columns={[
            { heading: "Clerk", cell: ({ name }) => name },
            {
              heading: "Made",
              cell: ({ made_at, made_by }) => <TwoLines main={<When time={made_at} withTime />} note={made_by.name} />,
            },
            {
              heading: "Link",
              unlabelled: true,
              align: "right",
              cell: (link) =>
                link.revoked ? (
                  <Badge>Revoked</Badge>
                ) : (
                  <Button small aria-label={`Revoke the link of ${link.name}`} onClick={() => revoke(link)}>
                    Revoke
                  </Button>
                ),
            },
          ]}
        />
      )}
    </Card>
  );
}
