import { Banner, Callout } from "../../shared/controls.tsx";
import { route } from "../../shared/request.ts";
import { count } from "../../shared/text.ts";
import { useAction } from "../../shared/useAction.ts";
import { change } from "../live.ts";
import type { Cluster } from "../types.ts";
import { awaitingApproval } from "./summaries.ts";

/** Lets newcomers in from the top of the page, since their cards come last. */
export function Approvals({ cluster }: { cluster: Cluster }) {
  const { error, run } = useAction();
  const waiting = awaitingApproval([cluster]);
  if (waiting.length === 0) return null;
  const approve = (id: string) => change("PATCH", route`clusters/${cluster.id}/nodes/${id}`, { approved: true });
  return (
    <>
      <Callout tone="warn">
        <div class="stack tight approvals">
          <p>Waiting for your approval: {count(waiting.length, "node")}. A node sees the video that it works on.</p>
          <div class="row">
            {waiting.map(({ id, name }) => (
              <button key={id} type="button" class="button" onClick={() => run(() => approve(id))}>
                Approve <bdi>{name}</bdi>
              </button>
            ))}
          </div>
        </div>
      </Callout>
      <Banner message={error} />
    </>
  );
}
