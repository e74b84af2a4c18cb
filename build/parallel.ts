/**
 * Works through items, a few at a time. After a failure it starts no more, and throws once the others have ended.
 * p-limit would go on, and queues every item at once, which takes 550 MB for 500,000 files.
 */
export async function inParallel<Item>(
  items: readonly Item[],
  width: number,
  work: (item: Item, index: number) => Promise<void>,
): Promise<void> {
  const queue = items.entries();
  const failures: unknown[] = [];
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) {
      if (failures.length > 0) return;
      await work(item, index).catch((error) => failures.push(error));
    }
  };
  await Promise.all(Array.from({ length: width }, worker));
  if (failures.length > 0) throw failures[0];
}

/** `Promise.all`, but a failure is thrown only once all have ended, so that none goes on with files that are closed. */
export async function finishAll<Works extends readonly unknown[] | []>(works: Works) {
  await Promise.allSettled(works);
  return Promise.all(works);
}
