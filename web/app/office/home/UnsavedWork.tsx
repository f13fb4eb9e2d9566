import { useState } from "react";
import { Button, Card, Link, TwoLines, When } from "../../ui";
import { discardDraft, listDrafts } from "../../ui/drafts";

/** The forms in which this person has typed without saving, so that none is forgotten. */
export function UnsavedWork() {
  const [drafts, setDrafts] = useState(listDrafts);
  if (!drafts.length) return null;
  const discard = (name: string) => {
    discardDraft(name);
    setDrafts(listDrafts());
  };
  return (
    <Card id="unsaved" title="Not saved" note="Kept in this browser for a week." flush>
      <ul className="home-list">
        {drafts.map(({ name, title, address, at }) => (
          <li key={name}>
            <TwoLines main={<Link to={address}>{title}</Link>} note={<When time={at} withTime />} />
            <Button small onClick={() => discard(name)}>
              Discard
            </Button>
          </li>
        ))}
      </ul>
    </Card>
  );
}
