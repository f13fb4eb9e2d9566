import { post } from "../../api";
import type { ClientPatch, ClientsImported } from "../../api/schema";
import { showWarnings } from "../../ui";

export async function amendClient(patch: ClientPatch, done: string) {
  const { warnings } = await post<ClientsImported>("/clients", [patch]);
  showWarnings(done, warnings);
}
