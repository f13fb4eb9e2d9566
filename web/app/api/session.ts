// Who is at the office's desk, and what they may do. The server decides; this only hides what it would refuse.

import { createContext, useContext } from "react";
import type { SettingsPatch, Terms } from "./schema";

type Settings = { [Name in keyof SettingsPatch]-?: NonNullable<SettingsPatch[Name]> };

/** `GET /house`. A clerk is not shown the usual terms. */
export interface House extends Omit<Settings, "usual_terms"> {
  usual_terms?: Partial<Terms>;
  logo_url: string | null;
  conditions_version: number;
  sends_mail: boolean;
  halted: boolean;
  seller_conditions: string;
  seller_payment_days: number;
  identity_thresholds: { currency: string; amount?: number | null; cash?: number | null }[];
}

export type StaffRole = "manager" | "office" | "bookkeeper" | "clerk";

/** `sales` is to see the list of sales, and `read` to see the rest of the office. */
export type Ability = "sales" | "read" | "change" | "manage";

const ROLES_THAT_CAN: Record<Ability, StaffRole[]> = {
  sales: ["manager", "office", "bookkeeper", "clerk"],
  read: ["manager", "office", "bookkeeper"],
  change: ["manager", "office"],
  manage: ["manager"],
};

export interface Member {
  /** Absent for the admin token. */
  id?: string;
  name: string;
  role: StaffRole;
}

export interface Session extends Member {
  house: House;
  /** Those of the house's usual terms. */
  timeZone: string;
  currency: string;
  can: (ability: Ability) => boolean;
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function sessionOf(member: Member, house: House): Session {
  const usual = house.usual_terms ?? {};
  return {
    ...member,
    house,
    timeZone: usual.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    currency: usual.currency ?? "GBP",
    can: (ability) => ROLES_THAT_CAN[ability].includes(member.role),
  };
}

export function useSession() {
  const session = useContext(SessionContext);
  if (!session) throw new Error("Nobody has signed in.");
  return session;
}
