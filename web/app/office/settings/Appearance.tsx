// The house's logo and colours, as its public pages use them.

import type { CSSProperties } from "react";
import { post, put, useSession } from "../../api";
import { Button, Fields, FileDrop, Form, Row, TextField, useForm } from "../../ui";
import { Section } from "./Section";
import { saveSettings } from "./saveSettings";

const GAVELS_COLOURS = { accent_colour: "", page_colour: "" };

export function Appearance() {
  return (
    <>
      <Logo />
      <Colours />
    </>
  );
}

function Logo() {
  const { logo_url } = useSession().house;
  return (
    <Section title="Logo" note="On the front page and on invoices. It is saved as soon as you choose it.">
      {logo_url && (
        <Row>
          <img className="logo" src={`${logo_url}/480.webp`} alt="The house’s logo" />
          <Button small onClick={() => put("/house", { logo: "" })}>
            Take it away
          </Button>
        </Row>
      )}
      <FileDrop
        id="logo-file"
        label="Drop in a logo"
        hint="PNG, JPEG or WebP"
        accept="image/jpeg,image/png,image/webp"
        onFiles={([file]) => post("/house/logo", file)}
      />
    </Section>
  );
}

function Colours() {
  const { accent_colour, page_colour } = useSession().house;
  const form = useForm({ draft: "colours", initial: { accent_colour, page_colour }, onSubmit: saveSettings });
  const officeStyle = getComputedStyle(document.documentElement);
  const accent = form.values.accent_colour || officeStyle.getPropertyValue("--accent").trim();
  const page = form.values.page_colour || officeStyle.getPropertyValue("--ivory").trim();
  const reset = <Button onClick={() => form.set(GAVELS_COLOURS)}>Use Gavel’s colours</Button>;
  return (
    <Form form={form} submit="Save" extra={reset}>
      <Section title="Colours" note="Of the public pages. A pair that is hard to read is refused.">
        <Fields>
          <TextField label="Links and buttons" type="color" {...form.field("accent_colour")} value={accent} />
          <TextField label="The page" type="color" {...form.field("page_colour")} value={page} />
        </Fields>
        <div
          className="colour-sample"
          role="img"
          aria-label="A sample of the colours"
          style={{ "--accent": accent, "--ivory": page } as CSSProperties}
        >
          <span>Lot 18</span>
          <b>Bid</b>
        </div>
      </Section>
    </Form>
  );
}
