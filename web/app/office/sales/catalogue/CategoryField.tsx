import { useQuery } from "../../../api";
import { Combobox, type FieldProps, folded } from "../../../ui";

type CategoryFieldProps = Omit<FieldProps<string>, "label"> & { label?: string; known?: string[] };

/** One of the house's categories, or of those in `known`. A new one is only ever added on purpose. */
export function CategoryField({ label = "Category", value, onChange, known = [], ...field }: CategoryFieldProps) {
  const ofHouse = useQuery<{ categories: string[] }>("/stock").data?.categories ?? [];
  const categories = [...new Set([...known, ...ofHouse])].sort((one, other) => one.localeCompare(other));
  const spelledAsKnown = (text: string) => categories.find((other) => folded(other) === folded(text)) ?? text;
  return (
    <Combobox<string>
      {...field}
      label={label}
      value={value || null}
      onChange={(category) => onChange(category ?? "")}
      search={(text) => categories.filter((category) => folded(category).includes(folded(text)))}
      keyOf={String}
      labelOf={String}
      create={{ label: (text) => `Add “${text}” as a new category`, run: spelledAsKnown }}
    />
  );
}
