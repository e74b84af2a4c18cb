import { join, resolve } from "node:path";

/** Where things lie in a feed folder. */
export type FeedPaths = ReturnType<typeof feedPaths>;

export function feedPaths(folder: string) {
  const root = resolve(folder);
  return {
    root,
    content: join(root, "content"),
    settings: join(root, "content", "feed.yaml"),
    imported: join(root, "content", "imported"),
    public: join(root, "public"),
    private: join(root, ".sealfeed"),
    keys: join(root, ".sealfeed", "keys"),
    rootKey: join(root, ".sealfeed", "root-key.pem"),
    accounts: join(root, ".sealfeed", "accounts.db"),
    mirror: join(root, ".sealfeed", "mirror.json"),
    history: join(root, ".sealfeed", "history.json"),
    outgoingKey: join(root, ".sealfeed", "outgoing-public-key"),
    lock: join(root, ".sealfeed", "lock"),
    cache: join(root, ".sealfeed", "cache"),
    downloads: join(root, ".sealfeed", "cache", "downloads"),
  };
}

export * from "../packet/paths.js";
