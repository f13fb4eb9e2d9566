import type { ClientReply } from "../../api/schema";
import { ButtonLink, Empty, Row, withQuery } from "../../ui";
import { INTAKE } from "./items";
import { StockTable } from "./StockTable";

/** What a client has brought to the house, for their own page. */
export function ClientItems({ client: { id, erased } }: { client: ClientReply }) {
  return (
    <>
      {!erased && (
        <Row>
          <ButtonLink icon="plus" to={withQuery(INTAKE, { seller: id })}>
            Take their goods in
          </ButtonLink>
        </Row>
      )}
      <StockTable seller={id} empty={<Empty title="They have brought nothing in" />} />
    </>
  );
}
