// A client's own page: their balance, bids, invoices, goods for sale and details, across sales.

import { createRoot } from "react-dom/client";
import { byId } from "../../pages/shared/dom.js";
import { takeFromLink } from "../../pages/shared/sign-in.js";
import { keepDraftsFor } from "../ui/drafts";
import { App } from "./App";
import "../ui/styles/index.css";
import "./account.css";

// Apart from those of staff who share the browser. Each draft's own name says whose it is.
keepDraftsFor("a client");
const code = takeFromLink("code");
// A second link opened in the same tab changes only the fragment.
addEventListener("hashchange", () => location.reload());

createRoot(byId("app")).render(<App code={code} />);
