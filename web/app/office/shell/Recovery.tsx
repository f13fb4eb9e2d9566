import { act, useQuery, useSession } from "../../api";
import type { RecoveryReply } from "../../api/schema";
import { Button, formatTime, Link } from "../../ui";

/** After a restore or an accepted loss: what to do again. It stays above every view until all is done. */
export function Recovery() {
  const { can, timeZone } = useSession();
  const { data } = useQuery<RecoveryReply>("/recovery");
  if (!data || (!data.staff_unconfirmed && !data.to_do.length)) return null;
  const happened = data.backup_taken_at
    ? `The house was restored to how it was on ${formatTime(data.backup_taken_at, timeZone)}.`
    : `The house lost its last changes shortly before ${formatTime(data.began_at ?? 0, timeZone)}.`;
  return (
    <section id="recovery" className="callout tone-warning" aria-label="After the restore">
      <p>
        <b>{happened}</b> Whatever was done after that must be done again.
      </p>
      <ul>
        {data.staff_unconfirmed && (
          <li>
            Staff cannot sign in. Check that nobody on <Link to="/office/settings/staff">the list of staff</Link> has
            left, or has another role or email, and that <Link to="/office/settings/webhooks">each webhook</Link> is
            still wanted.{" "}
            <Button id="confirm-staff" kind="plain" onClick={() => act("/recovery", { action: "confirm_staff" })}>
              They are right
            </Button>
          </li>
        )}
        {data.to_do.map(({ task, instruction }) => (
          <li key={task}>
            {instruction}{" "}
            {can("manage") && (
              <Button
                kind="plain"
                aria-label={`Done: ${instruction}`}
                onClick={() => act("/recovery", { action: "finish", task })}
              >
                Done
              </Button>
            )}
          </li>
        ))}
      </ul>
      <p>Before a sale pays its sellers, its Sellers page asks a manager to check it against the bank.</p>
    </section>
  );
}
