// What the public has asked for: condition reports and valuations.

import { useList } from "../../api";
import type { EnquiryReply } from "../../api/schema";
import {
  Card,
  DataTable,
  Empty,
  Link,
  Page,
  setParams,
  Tabs,
  TwoLines,
  usePath,
  useSearchParams,
  type ViewProps,
  When,
  withQuery,
} from "../../ui";
import { EnquiryDialog } from "./EnquiryDialog";
import { subjectOf } from "./enquiry";
import "./enquiries.css";

const TABS = [
  { label: "To answer", to: "/office/enquiries" },
  { label: "Answered", to: "/office/enquiries/answered" },
];

export function Enquiries({ params }: ViewProps) {
  const state = params.state === "answered" ? "answered" : "open";
  const { data, error } = useList<EnquiryReply>(`/enquiries?state=${state}`, { poll: true });
  const query = useSearchParams();
  const here = `${usePath()}?${query}`;
  const addressOf = ({ enquiry }: EnquiryReply) => withQuery(here, { enquiry });
  const opened = data?.find(({ enquiry }) => String(enquiry) === query.get("enquiry"));
  return (
    <Page title="Enquiries" tabs={<Tabs label="Enquiries" tabs={TABS} />}>
      <Card flush>
        <DataTable
          label="Enquiries"
          noun="enquiry"
          plural="enquiries"
          rows={data}
          error={error}
          rowKey={({ enquiry }) => enquiry}
          rowLink={addressOf}
          search={(enquiry) => [enquiry.name, enquiry.email, enquiry.message, subjectOf(enquiry)]}
          filters={[
            {
              name: "kind",
              label: "Kind",
              options: [
                {
                  value: "condition_report",
                  label: "Condition reports",
                  test: ({ kind }) => kind === "condition_report",
                },
                { value: "valuation", label: "Valuations", test: ({ kind }) => kind === "valuation" },
              ],
            },
          ]}
          empty={
            state === "open" ? (
              <Empty title="No enquiry is waiting">
                Anyone can ask for a condition report or a valuation on the public pages.
              </Empty>
            ) : (
              <Empty title="None is answered">An answered enquiry is kept for 90 days.</Empty>
            )
          }
          columns={[
            {
              heading: "From",
              sort: ({ name }) => name,
              cell: (enquiry) => (
                <TwoLines main={<Link to={addressOf(enquiry)}>{enquiry.name}</Link>} note={enquiry.email} />
              ),
            },
            {
              heading: "Asks for",
              sort: subjectOf,
              cell: (enquiry) => (
                <TwoLines main={subjectOf(enquiry)} note={<span className="excerpt">{enquiry.message}</span>} />
              ),
            },
            { heading: "Photographs", align: "right", hideOnPhone: true, cell: ({ photographs }) => photographs || "" },
            { heading: "Received", sort: ({ at }) => at, cell: ({ at }) => <When time={at} withTime /> },
          ]}
        />
      </Card>
      {opened && <EnquiryDialog key={opened.enquiry} enquiry={opened} onClose={() => setParams({ enquiry: "" })} />}
    </Page>
  );
}
