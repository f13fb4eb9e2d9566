import { counted, inWords } from "../../../pages/shared/staff-words.js";
import { useSession } from "../../api";
import { Button, confirm, Icon, Link, type NavLink, nearestLink, usePath } from "../../ui";
import { listDrafts } from "../../ui/drafts";
import { nav } from "../routes";
import { signOut } from "./signingIn";

const HOME = "/office";

export function Sidebar({ onChoose }: { onChoose: () => void }) {
  const { house, can } = useSession();
  // Two views are not below their entries.
  const path = usePath().replace("/office/consignments", "/office/stock").replace("/office/new-sale", "/office/sales");
  const isAllowed = ({ needs = "read" }: NavLink) => can(needs);
  const entries = nav
    .filter(isAllowed)
    .map((entry) => ({ ...entry, children: entry.children?.filter(isAllowed) ?? [] }));
  // Every address is below the home's.
  const links = entries.flatMap((entry) => [entry, ...entry.children]).filter(({ to }) => to !== HOME || path === HOME);
  const current = nearestLink(
    links.map(({ to }) => to),
    path,
  );
  return (
    <nav className="sidebar" aria-label="The office">
      <Link className="house" to={HOME} onClick={onChoose}>
        <span id="house-name">{house.name || "Gavel"}</span>
        <span className="eyebrow">Office</span>
      </Link>
      <ul>
        {entries.map(({ label, to, icon, children }) => {
          const isInChild = children.some((child) => child.to === current);
          const isInside = isInChild || to === current;
          return (
            <li key={label} className={isInside ? "inside" : undefined}>
              <Link to={to} aria-current={isInside && !isInChild ? "page" : undefined} onClick={onChoose}>
                <Icon name={icon} />
                {label}
              </Link>
              {children.length > 0 && (
                <ul>
                  {children.map((child) => (
                    <li key={child.to}>
                      <Link to={child.to} aria-current={child.to === current ? "page" : undefined} onClick={onChoose}>
                        {child.label}
                      </Link>
                    </li>
                  ))}
                </ul>
              )}
            </li>
          );
        })}
      </ul>
      <SignedInAs />
    </nav>
  );
}

function SignedInAs() {
  const session = useSession();
  const leave = () => {
    const drafts = listDrafts().length;
    if (!drafts) return signOut(session);
    confirm({
      title: "Sign out without saving?",
      body: `You have typed in ${counted(drafts, "form")} and not saved. Signing out takes that off this computer.`,
      label: "Discard and sign out",
      work: () => signOut(session),
    });
  };
  return (
    <div id="signed-in" className="signed-in-as">
      <div className="two-lines">
        <span id="who">{session.name}</span>
        <small>{inWords(session.role)}</small>
      </div>
      <Button id="sign-out" small onClick={leave}>
        Sign out
      </Button>
    </div>
  );
}
