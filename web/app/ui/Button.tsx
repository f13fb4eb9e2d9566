import type { ButtonHTMLAttributes, MouseEvent } from "react";
import { classes } from "./classes";
import { Icon, type IconName } from "./Icon";
import { Link, type LinkProps } from "./router";
import { toast } from "./toasts";
import { useWork } from "./useWork";

interface Look {
  kind?: "primary" | "plain" | "danger";
  small?: boolean;
  icon?: IconName;
}

export interface ButtonProps extends Look, Omit<ButtonHTMLAttributes<HTMLButtonElement>, "onClick"> {
  /** If it is async, it runs once at a time. What it throws is shown. */
  onClick?: () => unknown;
}

export function Button({ kind, small, icon, className, onClick, children, ...attributes }: ButtonProps) {
  const [isBusy, run] = useWork();
  const press = (event: MouseEvent<HTMLButtonElement>) => {
    // The first click may have moved another row under the second.
    const isSecondClickInRow = event.detail > 1 && event.currentTarget.closest("tr, li");
    if (onClick && !isSecondClickInRow) run(onClick);
  };
  return (
    <button
      type="button"
      className={classes("button", kind, small && "small", className)}
      aria-busy={isBusy || undefined}
      onClick={press}
      {...attributes}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

export function ButtonLink({ kind, small, icon, className, children, ...link }: Look & LinkProps) {
  return (
    <Link className={classes("button", kind, small && "small", className)} {...link}>
      {icon && <Icon name={icon} />}
      {children}
    </Link>
  );
}

export function CopyButton({ text, label = "Copy" }: { text: string; label?: string }) {
  const copy = async () => {
    // A page that is served by plain HTTP has no clipboard.
    if (!navigator.clipboard) throw new Error("This browser does not let the page copy. Select the text, and copy it.");
    await navigator.clipboard.writeText(text);
    toast("Copied.");
  };
  return (
    <Button small onClick={copy}>
      {label}
    </Button>
  );
}
