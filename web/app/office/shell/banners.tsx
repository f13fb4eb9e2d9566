// What is said above every view.

import { useEffect, useState, useSyncExternalStore } from "react";
import { explain, get, isRefusal, type ListPage } from "../../api";
import { onStalenessChange, stalenessCause } from "../../api/cache";
import { classes, Icon, Link } from "../../ui";

const WARNINGS_EVERY_MS = 5000;

interface Warning {
  kind: string;
  message: string;
}

export function Trouble({ text }: { text?: string }) {
  return (
    <div id="connection" role="alert">
      {text && <p className="banner dark">{text}</p>}
    </div>
  );
}

export function Staleness() {
  const cause = useSyncExternalStore(onStalenessChange, stalenessCause);
  return <Trouble text={cause ? `This page is out of date. ${explain(cause)}` : undefined} />;
}

/** For managers. It asks nothing else of Gavel, so it also works while the rest of the page cannot. */
export function HouseWarnings() {
  const [warnings, setWarnings] = useState<Warning[]>([]);
  useEffect(() => {
    const read = () =>
      get<ListPage<Warning>>("/warnings").then(
        ({ items }) => setWarnings(items),
        (error) => isRefusal(error) && setWarnings([]),
      );
    read();
    const timer = setInterval(() => document.hidden || read(), WARNINGS_EVERY_MS);
    return () => clearInterval(timer);
  }, []);
  return (
    <div id="house-warnings" role="status">
      {warnings.map(({ kind, message }, place) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: two warnings may be of one kind, and their words change
        <p key={place} className={classes("banner", kind === "data_lost" && "grave")}>
          <Icon name="alert" /> <strong>Warning.</strong> {message}{" "}
          {kind.startsWith("mail_") && <Link to="/office/mail">See the mail</Link>}
        </p>
      ))}
    </div>
  );
}
