import { put } from "../../api";
import type { SettingsPatch } from "../../api/schema";
import { toast } from "../../ui";

/** Only what was edited is sent, so that a colleague's change to another setting stays. */
export async function saveSettings(edits: SettingsPatch) {
  await put("/house", edits);
  toast("Saved.");
}
