import { useErrorBoundary } from "preact/hooks";
import type { OverviewView } from "../views/index.ts";
import { IsConnected } from "./components/action-button.tsx";
import { Header } from "./components/header.tsx";
import { PageHeading } from "./components/page-heading.tsx";
import { ProfilesPage } from "./pages/profiles.tsx";
import { QuarantinePage } from "./pages/quarantine.tsx";
import { RefusalsPage } from "./pages/refusals.tsx";
import { TaskPage } from "./pages/task.tsx";
import { TaskListPage } from "./pages/task-list.tsx";
import { type Route, useRoute } from "./route.ts";
import { useResource } from "./use-resource.ts";

function Page({ path, parameters }: Route) {
  const [error] = useErrorBoundary();
  if (error) return <p role="alert">This page cannot be shown: {String(error)}. Reload it.</p>;
  const taskId = /^tasks\/([\w-]+)$/.exec(path)?.[1];
  if (taskId) return <TaskPage id={taskId} parameters={parameters} />;
  if (path === "tasks") return <TaskListPage parameters={parameters} />;
  if (path === "profiles") return <ProfilesPage parameters={parameters} />;
  if (path === "quarantine") return <QuarantinePage parameters={parameters} />;
  if (path === "refusals") return <RefusalsPage />;
  return <PageHeading title="There is no such page" />;
}

export function App() {
  const route = useRoute();
  const overview = useResource<OverviewView>("overview");
  return (
    <IsConnected.Provider value={!overview.error}>
      <Header path={route.path} overview={overview} />
      <main>
        <Page key={route.path} {...route} />
      </main>
    </IsConnected.Provider>
  );
}
