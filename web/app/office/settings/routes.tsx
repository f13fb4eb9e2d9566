import type { ComponentType } from "react";
import { type Ability, useSession } from "../../api";
import { type NavEntry, Page, Redirect, type Route, Tabs, type ViewProps } from "../../ui";
import { Appearance } from "./Appearance";
import { Changes } from "./Changes";
import { Health } from "./Health";
import { HouseSettings } from "./HouseSettings";
import { Staff } from "./Staff";
import { UsualTerms } from "./UsualTerms";
import { Webhooks } from "./Webhooks";
import "./settings.css";

const SETTINGS = "/office/settings";

const PARTS: { name: string; label: string; view: ComponentType; needs: Ability }[] = [
  { name: "", label: "The house", view: HouseSettings, needs: "manage" },
  { name: "terms", label: "Usual terms", view: UsualTerms, needs: "manage" },
  { name: "appearance", label: "Appearance", view: Appearance, needs: "manage" },
  { name: "staff", label: "Staff", view: Staff, needs: "manage" },
  { name: "webhooks", label: "Webhooks", view: Webhooks, needs: "manage" },
  { name: "changes", label: "Changes", view: Changes, needs: "manage" },
  { name: "health", label: "Health", view: Health, needs: "change" },
];

export const routes: Route[] = [{ path: `${SETTINGS}/:part?`, view: Settings, needs: "change" }];
export const nav: NavEntry[] = [{ label: "Settings", to: SETTINGS, icon: "settings", needs: "manage" }];

function Settings({ params }: ViewProps) {
  const { can } = useSession();
  const parts = PARTS.filter(({ needs }) => can(needs));
  const part = parts.find(({ name }) => name === params.part);
  if (!part) return <Redirect to={addressOf(parts[0].name)} />;
  const tabs = parts.map(({ name, label }) => ({ label, to: addressOf(name) }));
  return (
    <Page title="Settings" tabs={<Tabs label="Settings" tabs={tabs} />}>
      <part.view />
    </Page>
  );
}

function addressOf(part: string) {
  return part ? `${SETTINGS}/${part}` : SETTINGS;
}
