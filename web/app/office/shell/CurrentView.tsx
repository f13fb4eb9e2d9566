import { Component, type ReactNode } from "react";
import { useSession } from "../../api";
import { Button, ButtonLink, Empty, matchPath, Page, usePath } from "../../ui";
import { routes } from "../routes";

const TO_HOME = <ButtonLink to="/office">Go to the home page</ButtonLink>;

/** The view that the address names. */
export function CurrentView() {
  const { can } = useSession();
  const path = usePath();
  for (const { path: pattern, view: View, needs = "read" } of routes) {
    const params = matchPath(pattern, path);
    if (!params) continue;
    if (!can(needs)) return <DeadEnd title="Not for your role" words="Ask a manager, if you need this page." />;
    // Another sale or client starts afresh. Another tab of the same one keeps its frame, and so the focus.
    const subject = Object.keys(params).flatMap((name) => (pattern.includes(`:${name}?`) ? [] : params[name]));
    return (
      <FaultBoundary key={[pattern, ...subject].join(" ")} path={path}>
        <View params={params} />
      </FaultBoundary>
    );
  }
  return <DeadEnd title="No such page" words="The address may be mistyped, or out of date." />;
}

function DeadEnd({ title, words, action = TO_HOME }: { title: string; words: string; action?: ReactNode }) {
  return (
    <Page title={title} narrow>
      <div className="dead-end card">
        <Empty title={words} action={action} />
      </div>
    </Page>
  );
}

interface BoundaryProps {
  path: string;
  children: ReactNode;
}

/** Without it, a fault in one view would blank the whole page. */
class FaultBoundary extends Component<BoundaryProps, { fault?: unknown }> {
  override state: { fault?: unknown } = {};

  static getDerivedStateFromError(fault: unknown) {
    return { fault };
  }

  override componentDidUpdate(earlier: BoundaryProps, { fault }: { fault?: unknown }) {
    if (fault && earlier.path !== this.props.path) this.setState({ fault: undefined });
  }

  override render() {
    if (!this.state.fault) return this.props.children;
    const reload = <Button onClick={() => location.reload()}>Reload</Button>;
    return <DeadEnd title="This page has failed" words={String(this.state.fault)} action={reload} />;
  }
}
