import { useSession } from "../../api";
import { UsualTermsForm } from "../sales/terms/TermsForm";
import { Section } from "./Section";
import { saveSettings } from "./saveSettings";

export function UsualTerms() {
  const { usual_terms = {} } = useSession().house;
  return (
    <Section title="Usual terms" note="Each new sale starts from these.">
      <UsualTermsForm usual={usual_terms} onSave={(usual) => saveSettings({ usual_terms: usual })} />
    </Section>
  );
}
