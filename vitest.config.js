import { defineConfig } from "vitest/config";

const EACH_FILE = "test/support/each-file.ts";

const suite = (name, include, options = {}) => ({
  test: {
    name,
    include,
    setupFiles: EACH_FILE,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    ...options,
  },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      // Needs only Node: this is `npm test`. Loading the source anew for each file would take longer than most files do,
      // so they share it. So a test file cannot use `vi.mock`: see test/support/built-ins.ts.
      suite("unit", ["test/*.test.ts", "test/{build,scripts,docs}/**/*.test.ts"], {
        isolate: false,
        setupFiles: [EACH_FILE, "test/support/shortcuts.ts"],
        execArgv: ["--max-semi-space-size=64"],
      }),
      // Needs SEALFEED_TEST_DATA.
      suite("real-data", ["test/real-data/**/*.test.ts"], {
        globalSetup: "test/real-data/setup.ts",
        testTimeout: 600_000,
        hookTimeout: 600_000,
      }),
      // Needs Chromium, Firefox and nginx.
      suite("browser", ["test/browser/**/*.test.ts"]),
      // Needs nginx, Valkey, SeaweedFS, and osv-scanner with SEALFEED_TEST_DATA.
      suite("services", ["test/services/**/*.test.ts"]),
      // Builds the released commits, so it needs git's history and, the first time, the npm registry.
      suite("compatibility", ["test/compatibility/**/*.test.ts"], {
        globalSetup: "test/compatibility/setup.ts",
        server: { deps: { external: [/\/dist\//] } },
        testTimeout: 300_000,
        hookTimeout: 300_000,
      }),
      // Installs the package, so it needs the npm registry.
      suite("package", ["test/package/**/*.test.ts"], { testTimeout: 600_000, hookTimeout: 600_000 }),
    ],
  },
});
