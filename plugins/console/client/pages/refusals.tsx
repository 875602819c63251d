import type { RefusalsView } from "../../views/index.ts";
import { LoadStatus } from "../components/load-status.tsx";
import { PageHeading } from "../components/page-heading.tsx";
import { Table } from "../components/table.tsx";
import { Time } from "../components/time.tsx";
import { useResource } from "../use-resource.ts";

export function RefusalsPage() {
  const resource = useResource<RefusalsView>("refusals");
  const { refusals = [] } = resource.data ?? {};
  return (
    <>
      <PageHeading title="Refusals" />
      <p class="dim">The latest actions and requests that a guard refused, since this bridge started.</p>
      <LoadStatus resource={resource} />
      {refusals.length > 0 && (
        <Table label="Refusals" columns={{ Kind: "14%", Reason: "auto", Source: "22%", Time: "190px" }}>
          {refusals.map(({ at, kind, source, reason }) => (
            <tr key={`${at} ${source}`}>
              <td>
                <b>{kind}</b>
              </td>
              <td class="wide">{reason}</td>
              <td>{source}</td>
              <td>
                <Time value={at} />
              </td>
            </tr>
          ))}
        </Table>
      )}
      {resource.data && refusals.length === 0 && <p class="empty">Nothing was refused.</p>}
    </>
  );
}
