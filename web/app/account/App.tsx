import { type ReactNode, useState } from "react";
import type { House } from "../../pages/shared/notices.js";
import { lotLink } from "../../pages/shared/sign-in.js";
import { api, isRefusal, post, useQuery } from "../api";
import type { OwnAccount } from "../api/schema";
import { Button } from "../ui/Button";
import { discardDrafts } from "../ui/drafts";
import { Toasts } from "../ui/toasts";
import { Awaited } from "./Awaited";
import { type Session, SignIn } from "./SignIn";
import { Views } from "./Views";

/** `code` is that of the mailed link by which they came. */
export function App({ code }: { code?: string }) {
  const [unusedCode, setUnusedCode] = useState(code);
  const house = useQuery<House>("/house");
  // It is read again when the tab comes back into view, as the mailed link may be opened in another.
  const me = useQuery<OwnAccount>("/me");
  const mustSignIn = unusedCode !== undefined || isRefusal(me.error);

  const enter = async ({ token, role }: Session) => {
    const sale = new URLSearchParams(location.search).get("sale");
    api.token = token;
    if (role) return location.replace("/office");
    if (sale && !token) return location.replace(lotLink(sale));
    await me.refresh();
    setUnusedCode(undefined);
  };
  return (
    <Frame house={house.data} isSignedIn={!mustSignIn && me.data !== undefined}>
      <Awaited query={house}>
        {(house) =>
          mustSignIn ? (
            <SignIn house={house} code={unusedCode} onSignedIn={enter} />
          ) : (
            <Awaited query={me}>{(me) => <Views key={me.id} house={house} me={me} />}</Awaited>
          )
        }
      </Awaited>
    </Frame>
  );
}

function Frame({ house, isSignedIn, children }: { house?: House; isSignedIn: boolean; children: ReactNode }) {
  const signOut = async () => {
    await post("/me/sign-out");
    discardDrafts();
    location.assign("/account");
  };
  return (
    <>
      <header className="masthead">
        <a id="house-name" href="/">
          {house?.logo_url && (
            <picture>
              <source type="image/webp" srcSet={`${house.logo_url}/480.webp`} />
              <img className="logo" src={`${house.logo_url}/480.jpg`} alt="" />
            </picture>
          )}
          {house?.name || phrase("all-sales")}
        </a>
        {isSignedIn && (
          <Button id="sign-out" kind="plain" onClick={signOut}>
            {phrase("sign-out")}
          </Button>
        )}
      </header>
      <main>{children}</main>
      <Toasts dismissLabel={phrase("dismiss")} />
    </>
  );
}
