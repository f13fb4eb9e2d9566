import { ApiError, put } from "../../api";
import type { SettingsPatch } from "../../api/schema";
import { toast } from "../../ui";
import { forStaff } from "../sales/import/wording";

/** Only what was edited is sent, so that a colleague's change to another setting stays. */
export async function saveSettings(edits: SettingsPatch) {
  try {
    await put("/house", edits);
  } catch (error) {
    if (error instanceof ApiError) error.message = forStaff(error.message);
    throw error;
  }
  toast("Saved.");
}
