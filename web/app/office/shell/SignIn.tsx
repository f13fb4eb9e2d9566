import { useEffect, useRef } from "react";
import { SignInForm } from "../../../pages/shared/sign-in-form.js";
import { Form, TextField, useForm } from "../../ui";
import { enter, keepToken } from "./signingIn";

export function SignIn({ code }: { code?: string }) {
  const byMail = useRef<HTMLDivElement>(null);
  useEffect(() => {
    document.title = "Sign in";
    if (!byMail.current) return;
    const steps = new SignInForm(byMail.current, {
      signedIn: ({ token, role }) => {
        keepToken(token);
        return role ? enter() : location.replace("/account");
      },
    });
    if (code) steps.offerLink(code);
    else steps.askToSignIn();
  }, [code]);
  const byToken = useForm({
    draft: null,
    initial: { token: "" },
    onSubmit: ({ token }) => {
      keepToken(token.trim());
      return enter();
    },
  });
  return (
    <div id="sign-in" className="sign-in">
      <header>
        <p className="eyebrow">Gavel · Office</p>
        <h1>Sign in</h1>
      </header>
      <div ref={byMail} id="ways-in" className="card" />
      <div id="admin" className="card">
        <Form form={byToken} submit="Use the token">
          <input autoComplete="username" defaultValue="admin" aria-label="User" hidden />
          <TextField
            id="token"
            label="Or the admin token"
            type="password"
            autoComplete="current-password"
            required
            hint={
              <>
                It is in <code>secrets/admin-token</code> in Gavel’s data folder. This tab keeps it until it is closed.
              </>
            }
            {...byToken.field("token")}
          />
        </Form>
      </div>
    </div>
  );
}
