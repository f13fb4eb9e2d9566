import { useEffect, useState } from "react";
import { api, segment } from "../../api";
import type { EnquiryReply } from "../../api/schema";
import { Button, confirm, Dialog, Facts, FormDialog, Link, Notice, TextArea, to, toast, useForm, When } from "../../ui";
import { subjectOf } from "./enquiry";

export function EnquiryDialog({ enquiry, onClose }: { enquiry: EnquiryReply; onClose: () => void }) {
  const path = `/enquiries/${segment(enquiry.enquiry)}`;
  const form = useForm({
    draft: `enquiry:${enquiry.enquiry}`,
    initial: { text: "" },
    onSubmit: async ({ text }, send) => {
      await send(path, { action: "answer", text });
      toast(`Your answer will be mailed to ${enquiry.email}.`);
      onClose();
    },
  });
  const askToDelete = () =>
    confirm({
      title: "Delete this enquiry?",
      body: `Its message and photographs are deleted for good, and ${enquiry.name} is not told.`,
      label: "Delete",
      danger: true,
      work: async (send) => {
        await send(path, { action: "delete" });
        form.discard();
        onClose();
      },
    });
  const deleteButton = (
    <Button kind="danger" onClick={askToDelete}>
      Delete
    </Button>
  );
  const { answer } = enquiry;
  if (answer) {
    return (
      <Dialog title={subjectOf(enquiry)} wide footer={deleteButton} onClose={onClose}>
        <Question enquiry={enquiry} path={path} />
        <Notice tone="good" title={`${answer.by_name} answered`}>
          <p className="prose">{answer.text}</p>
          <When time={answer.at} withTime />
        </Notice>
      </Dialog>
    );
  }
  return (
    <FormDialog
      form={form}
      title={subjectOf(enquiry)}
      submit="Mail the answer"
      wide
      extra={deleteButton}
      onClose={onClose}
    >
      <Question enquiry={enquiry} path={path} />
      <TextArea label="Your answer" rows={6} required {...form.field("text")} />
    </FormDialog>
  );
}

function Question({ enquiry, path }: { enquiry: EnquiryReply; path: string }) {
  const { name, email, phone, at, sale, lot, message, photographs } = enquiry;
  const numbers = Array.from({ length: photographs }, (_, place) => place + 1);
  return (
    <>
      <Facts
        facts={[
          ["From", [name, email, phone].filter(Boolean).join(" · ")],
          ["Received", <When key="at" time={at} withTime />],
          sale &&
            lot && [
              "Lot",
              <Link key="lot" to={to.lot(sale, lot)}>
                Open lot {lot}
              </Link>,
            ],
          ["Message", message],
        ]}
      />
      {photographs > 0 && (
        <div className="enquiry-photographs">
          {numbers.map((number) => (
            <PrivatePhotograph key={number} path={`${path}/photographs/${number}`} name={`Photograph ${number}`} />
          ))}
        </div>
      )}
    </>
  );
}

/** An `img` cannot carry a token, so the file is fetched. */
function PrivatePhotograph({ path, name }: { path: string; name: string }) {
  const [source, setSource] = useState<string>();
  const [hasFailed, setFailed] = useState(false);
  useEffect(() => {
    const address = api.file(path).then(URL.createObjectURL);
    address.then(setSource, () => setFailed(true));
    return () => {
      address.then(URL.revokeObjectURL, () => {});
    };
  }, [path]);
  if (!source) return <span className="quiet">{hasFailed && `${name} could not be loaded.`}</span>;
  return (
    <a href={source} target="_blank" rel="noreferrer">
      <img src={source} alt={`${name}. Open it at full size`} />
    </a>
  );
}
