// Whether the cluster can take bids and print invoices, and what it is made of.

import { counted, inWords } from "../../../pages/shared/staff-words.js";
import { get, useRead } from "../../api";
import type { Cluster } from "../../api/schema";
import { Card, DataTable, Icon } from "../../ui";

function useHealth() {
  const read = async () => {
    const [cluster, { ok }] = await Promise.all([get<Cluster>("/cluster"), fetch("/readyz")]);
    return { ...cluster, isReady: ok };
  };
  return useRead("health", read, { poll: true });
}

export function Health() {
  const { data, error } = useHealth();
  return (
    <>
      <Card title="The cluster" note="The processes that serve every sale.">
        <HealthVerdict listsProcesses />
      </Card>
      <Card flush>
        <DataTable
          label="Processes"
          noun="process"
          plural="processes"
          rows={error ? undefined : data?.nodes}
          error={error}
          rowKey={({ id }) => id}
          columns={[
            { heading: "Name", sort: ({ id }) => id, cell: ({ id }) => id },
            { heading: "Role", sort: ({ role }) => role, cell: ({ role }) => inWords(role) },
            { heading: "Process id", cell: ({ pid }) => pid },
            { heading: "Partitions", cell: ({ partitions }) => partitions || "" },
            { heading: "Metrics", cell: ({ metrics_url }) => metrics_url },
          ]}
        />
      </Card>
    </>
  );
}

export function HealthVerdict({ listsProcesses = false }) {
  const { data, error } = useHealth();
  if (!data && !error) return null;
  const count = (role: string) => data?.nodes.filter((node) => node.role === role).length ?? 0;
  const trouble =
    (Boolean(error) && "The cluster does not answer.") ||
    (!data?.isReady && "Some bids cannot be taken just now.") ||
    (!count("worker") && "No worker is running, so invoices and mail must wait.");
  const roles = ["gateway", "shard", "worker"].map((role) => counted(count(role), role)).join(", ");
  return (
    <div id="health" className="two-lines">
      <p className={trouble ? "bad" : "good"} role="status">
        <Icon name={trouble ? "alert" : "check"} /> {trouble || "Ready: bids can be taken and invoices printed."}
      </p>
      {data && !error && (
        <small>
          {listsProcesses && `${roles}. `}Queued: {counted(data.invoice_queue_depth, "invoice")},{" "}
          {counted(data.mail_queue_depth, "letter")}.
        </small>
      )}
    </div>
  );
}
