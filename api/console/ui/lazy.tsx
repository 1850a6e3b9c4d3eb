import type { ComponentChildren, ComponentType } from "preact";
import { lazy, Suspense } from "preact/compat";
import { useErrorBoundary } from "preact/hooks";
import { Failure, Loading } from "./states.tsx";

/** Keeps a fault, or a script that an upgrade has replaced, from taking the rest of the page with it. */
export function Boundary({ children }: { children: ComponentChildren }) {
  const [error] = useErrorBoundary() as [Error | undefined, unknown];
  if (error) return <Failure error={error} retry={() => location.reload()} />;
  return <Suspense fallback={<Loading />}>{children}</Suspense>;
}

/** A component whose code is fetched when it is first shown. */
export function onDemand<Props extends object>(load: () => Promise<{ default: ComponentType<Props> }>) {
  const Component = lazy(load) as ComponentType<Props>;
  return (props: Props) => (
    <Boundary>
      <Component {...props} />
    </Boundary>
  );
}
