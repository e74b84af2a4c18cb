import { PackageURL } from "packageurl-js";
import { remembering } from "./remember.js";

/** A package URL such as `pkg:npm/left-pad@1.3.0`, or null. A match asks for each of its purls many times. */
export const parsePurl = remembering((text): Readonly<PackageURL> | null => {
  try {
    return PackageURL.fromString(text.trim());
  } catch {
    return null;
  }
});

/** What every spelling of one package shares, whatever its version: `pypi/zope-interface`. Null if it is no purl. */
export function packageKey(purl: string): string | null {
  const parsed = parsePurl(purl);
  if (parsed === null) return null;
  const name = parsed.type === "pypi" ? parsed.name.replace(/[-_.]+/g, "-") : parsed.name;
  return [parsed.type, parsed.namespace, name].filter(Boolean).join("/").toLowerCase();
}

/** SBOM tools have several names for Go's standard library. */
export const PACKAGE_ALIASES: Record<string, string> = { "golang/std": "golang/stdlib", "golang/go": "golang/stdlib" };

/** A package's key as a purl, `pkg:npm/%40scope/name`: the form in which lists compare purls. Null if it is no purl. */
export const normalisePurl = remembering((purl): string | null => {
  const key = packageKey(purl);
  return key && `pkg:${(PACKAGE_ALIASES[key] ?? key).split("/").map(encodeURIComponent).join("/")}`;
});

/** What Maven packages of one name share, whatever their group. Null for the key of any other package. */
export function artifactKey(key: string): string | null {
  return key.startsWith("maven/") ? key.replace(/\/.*\//, "/*/") : null;
}

/** The package URL, without a version, of a path such as `@scope/name`. Null if the type does not allow that path. */
export function makePurl(type: string, path: string, distro?: string): string | null {
  const slash = path.lastIndexOf("/");
  const namespace = slash < 0 ? undefined : path.slice(0, slash);
  const qualifiers = distro ? { distro } : undefined;
  try {
    return new PackageURL(type, namespace, path.slice(slash + 1), undefined, qualifiers).toString();
  } catch {
    return null;
  }
}
