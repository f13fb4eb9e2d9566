// Who is at the office's desk, and what they may do. The server decides; this only hides what it would refuse.

import { createContext, useContext } from "react";
import type { HouseReply, StaffRole, Terms } from "./schema";

/** A clerk is not shown the usual terms. */
export type House = Omit<HouseReply, "usual_terms"> & { usual_terms?: Partial<Terms> };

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
