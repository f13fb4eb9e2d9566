// Finding out who is at the desk.

import { takeFromLink, warnOfBlockedStorage } from "../../../pages/shared/sign-in.js";
import { recall, remember } from "../../../pages/shared/storage.js";
import { ApiError, api, explain, get, type House, isRefusal, type Member, post } from "../../api";
import { discardDrafts, keepDraftsFor } from "../../ui/drafts";
import { Store } from "../../ui/store";

const TOKEN_KEY = "gavel:office";
const REJOIN_MS = 2000;
const ADMIN: Member = { name: "Admin", role: "manager" };
const HALTED =
  "Data that Gavel had saved is lost, so every sale has stopped and staff cannot sign in. Tell the operator.";

export type Entrance =
  | { state: "asking"; trouble?: string }
  | { state: "signed out"; trouble?: string }
  | { state: "signed in"; member: Member; house: House };

export const entrance = new Store<Entrance>({ state: "asking" });

/** Takes a token or a mailed code out of the address bar, and returns the code. */
export function takeLinkedSecrets() {
  keepToken(takeFromLink("token") ?? recall("sessionStorage", TOKEN_KEY));
  return takeFromLink("code");
}

/** The admin token can do anything, so it does not outlive the tab. */
export function keepToken(token?: string) {
  api.token = token;
  if (!remember("sessionStorage", TOKEN_KEY, token) && token) warnOfBlockedStorage();
}

export async function enter() {
  try {
    const member = await identify();
    const house = await get<House>("/house");
    keepDraftsFor(member.id ?? "");
    api.onSignedOut = askToSignInAgain;
    entrance.set({ state: "signed in", member, house });
  } catch (error) {
    if (isRefusal(error)) return turnAway();
    entrance.set({ state: "asking", trouble: explain(error) });
    setTimeout(enter, REJOIN_MS);
  }
}

export async function signOut(member: Member) {
  api.onSignedOut = undefined;
  if (member.id) {
    await post("/staff/me/sign-out").catch((error) => {
      if (!(error instanceof ApiError && error.status === 401)) throw error;
    });
  }
  discardDrafts();
  keepToken();
  location.assign("/office");
}

function identify() {
  return get<Member>("/staff/me").catch(async (error) => {
    if (!(error instanceof ApiError && error.status === 403)) throw error;
    await get("/cluster");
    return ADMIN;
  });
}

async function turnAway() {
  entrance.set({ state: "signed out", trouble: api.token && "That is not the admin token." });
  keepToken();
  // The loss may have taken the staff too, so nobody could sign in to see the warning.
  const house = await get<House>("/house").catch(() => undefined);
  if (house?.halted && entrance.get().state === "signed out") entrance.set({ state: "signed out", trouble: HALTED });
}

/** A reload, so that whoever signs in next finds nothing of what was read. Drafts are kept for their owner. */
function askToSignInAgain() {
  api.onSignedOut = undefined;
  keepToken();
  location.reload();
}
