import { LRUCache } from "lru-cache";
import type { Work } from "./work.js";

const ENTRY_BYTES = 100;

/** An LRU cache with a budget of bytes. */
export class Memo<Value extends {}> {
  private readonly values: LRUCache<string, Value>;

  constructor(budget: number, bytesOf: (value: Value) => number) {
    const sizeCalculation = (value: Value, key: string) => Math.ceil(bytesOf(value)) + key.length + ENTRY_BYTES;
    this.values = new LRUCache({ maxSize: budget, sizeCalculation });
  }

  get(key: string): Value | undefined {
    return this.values.get(key);
  }

  set(key: string, value: Value): Value {
    this.values.set(key, value);
    return value;
  }

  clear(): void {
    this.values.clear();
  }

  /** The value that `make` gives, which is made again only once it has fallen out of use. */
  *recall(key: string, make: () => Work<Value>): Work<Value> {
    return this.values.get(key) ?? this.set(key, yield* make());
  }
}
