import { useSession } from "../../api";
import { UsualTermsForm } from "../sales/terms/TermsForm";
import { saveSettings } from "./saveSettings";

export function UsualTerms() {
  const { usual_terms = {} } = useSession().house;
  return <UsualTermsForm usual={usual_terms} onSave={(usual) => saveSettings({ usual_terms: usual })} />;
}
