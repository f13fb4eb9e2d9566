import { useMemo } from "react";
import { type House, type Member, SessionContext, sessionOf, useQuery } from "../../api";
import { Loading, OpenDialogs, Toasts } from "../../ui";
import { useStore } from "../../ui/store";
import { HouseWarnings, Trouble } from "./banners";
import { Frame } from "./Frame";
import { SignIn } from "./SignIn";
import { entrance } from "./signingIn";
import "./shell.css";

/** `code` is from a mailed link. */
export function Office({ code }: { code?: string }) {
  const current = useStore(entrance);
  if (current.state === "signed in") return <SignedIn member={current.member} firstHouse={current.house} />;
  return (
    <main>
      <Trouble text={current.trouble} />
      {/* A warning may say why nobody can get in. */}
      {current.state === "asking" && current.trouble && <HouseWarnings />}
      {current.state === "signed out" || code ? <SignIn code={code} /> : <Loading />}
    </main>
  );
}

function SignedIn({ member, firstHouse }: { member: Member; firstHouse: House }) {
  const house = useQuery<House>("/house").data ?? firstHouse;
  const session = useMemo(() => sessionOf(member, house), [member, house]);
  return (
    <SessionContext.Provider value={session}>
      <Frame />
      <OpenDialogs />
      <Toasts />
    </SessionContext.Provider>
  );
}
