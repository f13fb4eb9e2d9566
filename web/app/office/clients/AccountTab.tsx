import { get, useRead } from "../../api";
import type { AccountReply, ClientReply, EntryReply } from "../../api/schema";
import { Card, describeBalances, Loaded, withQuery } from "../../ui";
import { accountPath } from "../money/account";
import { EntryTable } from "../money/EntryTable";
import { StatementTable } from "../money/StatementTable";

const LARGEST_PAGE = 1000;

/** The whole account, where the counter has only its latest lines. */
export function AccountTab({ client: { id, name, statements } }: { client: ClientReply }) {
  const account = useRead(`account ${id}`, () => readAccount(id));
  return (
    <Loaded query={account}>
      {({ balances, entries }) => (
        <>
          <Card id="account">
            <div>
              <p className="balance">{describeBalances(balances, name)}.</p>
              <p className="quiet">Payments, charges and refunds are entered at the counter.</p>
            </div>
          </Card>
          <Card id="entries" title="Every line" note="The latest first." flush>
            <EntryTable account={{ client: id }} entries={entries} balances={balances} />
          </Card>
          {statements.length > 0 && (
            <Card id="statements" title="Statements" note="For what they have sold." flush>
              <StatementTable statements={statements} />
            </Card>
          )}
        </>
      )}
    </Loaded>
  );
}

async function readAccount(client: string) {
  const entries: EntryReply[] = [];
  for (let after: string | null | undefined; ; ) {
    const page = await get<AccountReply>(withQuery(accountPath({ client }, "account"), { limit: LARGEST_PAGE, after }));
    entries.push(...page.entries);
    after = page.next;
    if (!after) return { balances: page.balances, entries: entries.reverse() };
  }
}
