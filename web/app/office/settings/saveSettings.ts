import { put } from "../../api";
import type { SettingsPatch } from "../../api/schema";
import { toast } from "../../ui";
import { refuseForStaff } from "../sales/import/wording";

/** Only what was edited is sent, so that a colleague's change to another setting stays. */
export async function saveSettings(edits: SettingsPatch) {
  await put("/house", edits).catch(refuseForStaff);
  toast("Saved.");
}
