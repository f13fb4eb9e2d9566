import { useEffect, useState } from "react";
import { useSession } from "../../api";
import { Button, classes, usePath } from "../../ui";
import { HouseWarnings, Staleness } from "./banners";
import { CurrentView } from "./CurrentView";
import { Recovery } from "./Recovery";
import { Search } from "./Search";
import { Sidebar } from "./Sidebar";

/** The sidebar and the top bar, around the view. On a phone the sidebar takes the view's place while it is open. */
export function Frame() {
  const { can } = useSession();
  const [isMenuOpen, setMenuOpen] = useState(false);
  const path = usePath();
  // biome-ignore lint/correctness/useExhaustiveDependencies: any change of view closes it, Back too
  useEffect(() => setMenuOpen(false), [path]);
  return (
    <div className={classes("frame", isMenuOpen && "menu-open")}>
      <header className="top-bar">
        <Button className="skip" onClick={() => document.querySelector<HTMLElement>("main h1")?.focus()}>
          Skip to the page
        </Button>
        <Button
          className="ghost menu-button"
          icon={isMenuOpen ? "close" : "menu"}
          aria-label="Menu"
          aria-expanded={isMenuOpen}
          onClick={() => setMenuOpen(!isMenuOpen)}
        />
        {can("read") && <Search />}
      </header>
      <Sidebar onChoose={() => setMenuOpen(false)} />
      <main>
        <div className="banners">
          <Staleness />
          {can("manage") && <HouseWarnings />}
        </div>
        <div id="view">
          {can("change") && <Recovery />}
          <CurrentView />
        </div>
      </main>
    </div>
  );
}
