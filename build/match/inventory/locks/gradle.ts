import { quote } from "../../../records/text.js";
import type { InventoryItem } from "../item.js";
import { listLines, makePackage, type TextFile } from "../reader.js";

/** Before Gradle 7 each configuration had a file of its own, whose lines end with the version. */
const MODULE = /^([\w.-]+):([\w.-]+):([^\s=]+)(?:=(\S*))?$/;
/** Such as `testRuntimeClasspath` and Android's `debugUnitTestCompileClasspath`. */
const TEST_CONFIGURATION = /(?:^t|T)est[A-Z]/;

/** What a configuration such as `checkstyle` or `shadow` is for, only the build script says. */
function isDev(configurations: string[]): boolean | undefined {
  const others = configurations.filter((name) => !TEST_CONFIGURATION.test(name));
  if (others.length === 0) return true;
  return others.some((name) => /runtimeClasspath$/i.test(name)) ? false : undefined;
}

export function readGradleLock(file: TextFile): InventoryItem[] {
  return listLines(file, Number.POSITIVE_INFINITY).flatMap(({ text, place }) => {
    if (/^\s*(?:#|empty=)/.test(text)) return [];
    const [, group, name, version, configurations = ""] = MODULE.exec(text.trim()) ?? [];
    if (!name) return { place, problem: `${quote(text)} is not a line such as org.acme:lib:1.2=runtimeClasspath` };
    return { ...makePackage("maven", `${group}/${name}`, version, place), dev: isDev(configurations.split(",")) };
  });
}
