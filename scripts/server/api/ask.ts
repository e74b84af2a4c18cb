import type { Work } from "../../../build/index/work.js";
import type { OpenRelease } from "../../../build/replies/answers.js";
import { retryIfSwept } from "../../../build/retry.js";
import type { Context } from "../context.js";
import type { Exchange } from "../http/exchange.js";
import type { Served } from "../releases.js";

/** Makes a reply in the caller's turns. The log may be closed at any pause, so `makeReply` reads it at once or never. */
export function replyInTurn<Reply>(
  { releases, turns }: Context,
  { caller = "", request }: Exchange,
  makeReply: (open: OpenRelease) => Work<Reply>,
): Promise<{ served: Served; reply: Reply }> {
  async function findNewest(swept?: OpenRelease): Promise<OpenRelease> {
    if (swept) await releases.catchUp();
    return releases.current().open;
  }
  function* work(): Work<{ served: Served; reply: Reply }> {
    // Taken only now, since another release may have come while the work waited for its turn.
    const served = releases.current();
    return { served, reply: yield* makeReply(served.open) };
  }
  return retryIfSwept(findNewest, () => turns.run(caller, work(), () => request.socket.destroyed));
}
