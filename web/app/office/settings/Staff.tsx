// The staff and their roles.

import { inWords } from "../../../pages/shared/staff-words.js";
import { act, list, post, segment, useList } from "../../api";
import type { StaffCode, StaffReply, StaffRole } from "../../api/schema";
import {
  Badge,
  Button,
  Card,
  CopyButton,
  confirm,
  DataTable,
  Dialog,
  Empty,
  Fields,
  FormDialog,
  Menu,
  openDialog,
  SelectField,
  TextField,
  TwoLines,
  toast,
  useForm,
} from "../../ui";

const ROLES: { value: StaffRole; label: string }[] = [
  { value: "office", label: "Office: sales, stock, clients and payments" },
  { value: "clerk", label: "Clerk: runs the rostrum" },
  { value: "bookkeeper", label: "Bookkeeper: reads the accounts, and changes nothing" },
  { value: "manager", label: "Manager: everything, staff and settings too" },
];

export function Staff() {
  const staff = useList<StaffReply>("/staff", { poll: true });
  const add = (
    <Button id="add-staff" kind="primary" icon="plus" onClick={() => openDialog(<MemberDialog />)}>
      Add someone
    </Button>
  );
  return (
    <Card id="staff" title="Staff" note="A new role or email signs them out." actions={add} flush>
      <DataTable
        label="Staff"
        noun="member"
        rows={staff.data}
        error={staff.error}
        rowKey={({ id }) => id}
        search={({ id, name, email, role }) => [id, name, email, role]}
        empty={<Empty title="No staff yet">Add each person, so that every change is recorded under their name.</Empty>}
        columns={[
          {
            heading: "Name",
            sort: ({ name }) => name,
            cell: (member) => (
              <TwoLines
                main={
                  <Button kind="plain" onClick={() => openDialog(<MemberDialog member={member} />)}>
                    {member.name}
                  </Button>
                }
                note={member.email}
              />
            ),
          },
          { heading: "Role", sort: ({ role }) => role, cell: ({ role }) => <Badge>{inWords(role ?? "")}</Badge> },
          { heading: "Access", unlabelled: true, align: "right", cell: (member) => <Access member={member} /> },
        ]}
      />
    </Card>
  );
}

function Access({ member }: { member: StaffReply }) {
  const path = `/staff/${segment(member.id)}`;
  const showLink = async () => {
    const { code, url } = await act<StaffCode>(path, { action: "link" });
    const link = url ?? `${location.origin}/office#code=${code}`;
    openDialog(
      <Dialog title={`A sign-in link for ${member.name}`}>
        <p>It signs them in once, within 15 minutes.</p>
        <code id="staff-link">{link}</code>
        <div>
          <CopyButton text={link} label="Copy the link" />
        </div>
      </Dialog>,
    );
  };
  const signOut = async () => {
    await act(path, { action: "sign_out" });
    toast(`${member.name} is signed out.`);
  };
  const remove = () =>
    confirm({
      title: `Remove ${member.name}`,
      body: "They are shut out at once, and every link that they made for a clerk, a bidder or a colleague stops working.",
      label: "Remove",
      danger: true,
      work: (send) => send(path, { action: "remove" }),
    });
  return (
    <div className="row">
      <Button small onClick={showLink}>
        Sign-in link
      </Button>
      <Menu
        compact
        label={`More for ${member.name}`}
        items={[
          { label: "Sign them out", onSelect: signOut },
          { label: "Remove", onSelect: remove, danger: true },
        ]}
      />
    </div>
  );
}

/** Without a member, it adds one. */
function MemberDialog({ member }: { member?: StaffReply }) {
  const form = useForm({
    draft: `staff:${member?.id ?? ""}`,
    initial: {
      id: member?.id ?? "",
      name: member?.name ?? "",
      email: member?.email ?? "",
      role: member?.role ?? "office",
    },
    onSubmit: async ({ role, ...typed }) => {
      const [id, name, email] = [typed.id, typed.name, typed.email].map((text) => text.trim());
      const isTaken = !member && (await list<StaffReply>("/staff")).some((other) => other.id === id);
      if (isTaken) throw new Error(`Someone has the short name ${id} already.`);
      await post("/staff", [{ id, name, email, role }]);
      toast(
        email ? `${name} can sign in with their email at ${location.origin}/office.` : `${name} needs a sign-in link.`,
      );
    },
  });
  return (
    <FormDialog form={form} title={member?.name ?? "A new member of staff"} submit="Save">
      <Fields>
        <TextField label="Name" required {...form.field("name")} />
        <TextField
          label="Short name"
          hint="For the audit trail"
          required
          readOnly={Boolean(member)}
          {...form.field("id")}
        />
        <TextField label="Email" hint="To sign in by" inputMode="email" wide {...form.field("email")} />
        <SelectField label="Role" options={ROLES} wide {...form.field("role")} />
      </Fields>
    </FormDialog>
  );
}
