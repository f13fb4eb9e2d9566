import { useEffect, useRef } from "react";
import type { House } from "../../pages/shared/notices.js";
import { SignInForm } from "../../pages/shared/sign-in-form.js";
import { HouseNotices } from "./HouseNotices";

export type Session = import("../../pages/shared/sign-in-form.js").Session;

interface SignInProps {
  house: House;
  code?: string;
  onSignedIn: (session: Session) => unknown;
}

/** The form is the one that the bidder's page has. */
export function SignIn({ house, code, onSignedIn }: SignInProps) {
  const place = useRef<HTMLDivElement>(null);
  const signedIn = useRef(onSignedIn);
  signedIn.current = onSignedIn;
  useEffect(() => {
    if (!place.current) return;
    const sale = new URLSearchParams(location.search).get("sale") ?? undefined;
    const form = new SignInForm(place.current, { mayRegister: true, sale, signedIn: (it) => signedIn.current(it) });
    if (code) form.offerLink(code);
    else form.askToSignIn();
  }, [code]);
  return (
    <div id="sign-in">
      <h1>{phrase("your-account")}</h1>
      <div id="ways-in" ref={place} />
      <HouseNotices house={house} names={["privacy_notice"]} />
    </div>
  );
}
