import { counted } from "../../../pages/shared/staff-words.js";
import { useSession } from "../../api";
import type { Today } from "../../api/schema";
import { Card, Icon, type IconName, Link, TwoLines, to } from "../../ui";

interface Task {
  icon: IconName;
  words: string;
  note?: string;
  link: string;
}

export function Tasks(today: Today) {
  const { can, house } = useSession();
  if (!can("change")) return null;
  const tasks = tasksOf(today);
  if (can("manage") && !house.name) {
    tasks.unshift({
      icon: "settings",
      words: "Name the house",
      note: "And set its conditions",
      link: "/office/settings",
    });
  }
  return (
    <Card id="tasks" title="To do" flush>
      {!tasks.length && <p className="quiet">Nothing is waiting.</p>}
      <ul className="home-list">
        {tasks.map(({ icon, words, note, link }) => (
          <li key={link}>
            <Icon name={icon} />
            <TwoLines main={<Link to={link}>{words}</Link>} note={note} />
            <Icon name="right" />
          </li>
        ))}
      </ul>
    </Card>
  );
}

export function countOf(sums: Today["unpaid"]) {
  return sums.reduce((total, { count }) => total + count, 0);
}

function tasksOf({ sales, unpaid, sellers_due, to_settle, enquiries, failed_mail }: Today) {
  const tasks: Task[] = [];
  for (const { sale, title, applicants } of sales.filter(({ applicants }) => applicants)) {
    const words = `Approve ${counted(applicants, "applicant")}`;
    tasks.push({ icon: "people", words, note: title, link: to.sale(sale, "bidders") });
  }
  if (enquiries) {
    const words = enquiries === 1 ? "Answer 1 enquiry" : `Answer ${enquiries} enquiries`;
    tasks.push({ icon: "chat", words, link: "/office/enquiries" });
  }
  const bills = countOf(unpaid);
  if (bills)
    tasks.push({ icon: "money", words: `Collect ${counted(bills, "unpaid bill")}`, link: "/office/money/debts" });
  const sellers = countOf(sellers_due);
  if (sellers) tasks.push({ icon: "money", words: `Pay ${counted(sellers, "seller")}`, link: "/office/money/refunds" });
  for (const { sale, title, lots } of to_settle) {
    tasks.push({
      icon: "money",
      words: "Settle with sellers as buyers pay",
      note: `${title}: ${counted(lots, "sold lot")} to go`,
      link: to.sellers(sale),
    });
  }
  if (failed_mail)
    tasks.push({ icon: "mail", words: `Mend ${counted(failed_mail, "failed letter")}`, link: "/office/mail" });
  return tasks;
}
