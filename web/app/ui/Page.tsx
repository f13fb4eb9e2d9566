import { type ReactNode, useEffect, useRef } from "react";
import { classes } from "./classes";
import { Icon } from "./Icon";
import { hasNavigated, Link, nearestLink, usePath } from "./router";

export interface PageProps {
  title: string;
  subtitle?: ReactNode;
  badge?: ReactNode;
  back?: { to: string; label: string };
  actions?: ReactNode;
  tabs?: ReactNode;
  narrow?: boolean;
  children?: ReactNode;
}

/** The frame of a view. It names the browser's tab, and takes the focus when it is navigated to. */
export function Page({ title, subtitle, badge, back, actions, tabs, narrow, children }: PageProps) {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = title;
  }, [title]);
  useEffect(() => {
    const hasOwnFocus = document.activeElement?.closest("main, dialog");
    if (hasNavigated() && !hasOwnFocus) heading.current?.focus({ preventScroll: true });
  }, []);
  return (
    <div className={classes("page", narrow && "narrow")}>
      <header className="page-header">
        <div className="page-heading">
          {back && (
            <Link className="page-back" to={back.to}>
              <Icon name="left" />
              {back.label}
            </Link>
          )}
          <div className="page-title">
            <h1 ref={heading} tabIndex={-1}>
              {title}
            </h1>
            {badge}
          </div>
          {subtitle && <div className="page-subtitle">{subtitle}</div>}
        </div>
        {actions && <div className="page-actions">{actions}</div>}
      </header>
      {tabs}
      {children}
    </div>
  );
}

export interface Tab {
  label: string;
  to: string;
  count?: number;
}

/** Links to the parts of a view, each of which has its own address. */
export function Tabs({ label, tabs }: { label: string; tabs: (Tab | false | undefined)[] }) {
  const shown = tabs.filter((tab): tab is Tab => Boolean(tab));
  const current = nearestLink(
    shown.map((tab) => tab.to),
    usePath(),
  );
  return (
    <nav className="tabs" aria-label={label}>
      {shown.map((tab) => (
        <Link key={tab.to} to={tab.to} aria-current={tab.to === current ? "page" : undefined}>
          <span ref={tab.to === current ? scrollTabIntoView : undefined}>{tab.label}</span>
          {Boolean(tab.count) && <span className="count">{tab.count?.toLocaleString("en")}</span>}
        </Link>
      ))}
    </nav>
  );
}

/** On a phone the tabs scroll sideways. */
function scrollTabIntoView(label: HTMLElement | null) {
  const strip = label?.closest("nav");
  if (label && strip) strip.scrollLeft = label.offsetLeft - (strip.clientWidth - label.offsetWidth) / 2;
}
