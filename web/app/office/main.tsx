// The office's page.

import { createRoot } from "react-dom/client";
import "../ui";
import { Office } from "./shell/Office";
import { followOldLink } from "./shell/oldLinks";
import { enter, takeLinkedSecrets } from "./shell/signingIn";

// A file that misses its target would be opened in place of this page.
for (const type of ["dragover", "drop"]) {
  addEventListener(type, (event) => event.target instanceof HTMLInputElement || event.preventDefault());
}
// A second link that is opened in this tab may change only the fragment.
addEventListener("hashchange", () => location.hash.includes("=") && location.reload());

const code = takeLinkedSecrets();
followOldLink();
if (!code) enter();
createRoot(document.getElementById("office") as HTMLElement).render(<Office code={code} />);
