import { withLock } from "../disk/lock.js";
import { feedPaths } from "../disk/paths.js";
import { openLog } from "../log/open.js";
import { type Progress, silent } from "../progress.js";
import { storedRelease } from "../release/read/stored.js";
import { HttpClient } from "../transfer/http.js";
import { checkUploads, readPublishable } from "../transfer/publish/local.js";
import { type Publication, planPublication } from "../transfer/publish/plan.js";
import { pathsWritten, writePublication } from "../transfer/publish/write.js";
import { bucketAddress } from "../transfer/s3/address.js";
import { Bucket } from "../transfer/s3/bucket.js";
import { releaseWarnings } from "../trust/freshness.js";

export interface PublishOptions {
  /** The store's URL. Default: AWS_ENDPOINT_URL_S3, AWS_ENDPOINT_URL, or else Amazon's. */
  endpoint?: string;
  dryRun?: boolean;
  /** Publish even if the bucket's release is not an ancestor, and compare every file. */
  replace?: boolean;
  progress?: Progress;
}

export interface PublishResult {
  target: string;
  number: number;
  digest: string;
  /** Paths below the target: in a dry run, those that would be written and deleted. */
  written: string[];
  deleted: string[];
  /** The size of what is written. */
  bytes: number;
}

/** Brings a bucket up to a feed folder's release. */
export async function publishFeed(
  folder: string,
  target: string,
  options: PublishOptions = {},
): Promise<PublishResult> {
  const { replace = false, dryRun = false, progress = silent } = options;
  const paths = feedPaths(folder);
  const client = new HttpClient({ progress });
  const bucket = new Bucket(bucketAddress(target, options.endpoint, process.env), client);
  // Taking the lock would leave files in a folder that is no feed.
  storedRelease(paths);
  return withLock(paths, async () => {
    const [{ local, views, indexFiles }, now] = [readPublishable(paths), Date.now()];
    for (const warning of releaseWarnings(local, now)) progress.warn(warning);
    const log = await openLog(paths, local);
    try {
      return await publish({ paths, local, log, views, indexFiles, bucket, replace, now, progress }, dryRun);
    } finally {
      log.close();
      await client.close();
    }
  });
}

async function publish(job: Publication, dryRun: boolean): Promise<PublishResult> {
  const { local, bucket } = job;
  const plan = await planPublication(job);
  const written = pathsWritten(job, plan);
  const bytes = await checkUploads(job, written);
  if (!dryRun) await writePublication(job, plan);
  const { digest, release } = local;
  return { target: bucket.name, number: release.number, digest, written, deleted: plan.deletions, bytes };
}
