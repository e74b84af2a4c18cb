import { remembering } from "../../records/remember.js";
import { type Convention, leadingNumbers, NO_CONVENTION } from "./convention.js";
import * as microsoft from "./microsoft.js";
import * as vendors from "./vendors.js";
import * as vsphere from "./vsphere.js";

/**
 * The first row that fits a product is its convention. They apply when matching, so a new one needs no new index format,
 * unless it reads descriptions: the matching table keeps only those that a convention acts on.
 */
const CONVENTIONS: Convention[] = [
  {
    products: /^(?:microsoft\D* )?windows(?: (?:server|rt|\d).*)?$/,
    listedAs: microsoft.listWindowsAs,
    versionRewrites: [
      // `ver` prints "[Version 10.0.17763.5329]", `winver` "1809 (OS Build 17763.5329)".
      [/^.*(?:\[version|build) ?((?:10\.0\.)?\d{4,5}\.\d+).*$/i, "$1"],
      [/\.\./, "."],
      [/^(?=\d{5}\.\d+$)/, "10.0."],
      [/^(?=9600\.\d+$)/, "6.3."],
      [/^(?=9200\.\d+$)/, "6.2."],
      [/^(?=7601\.\d+$)/, "6.1."],
      [/^(?=6003\.\d+$)/, "6.0."],
      // WMI leaves out the revision, which alone tells what is patched.
      [/^(\d+\.\d\.\d{4,5})$/, "$1.x"],
    ],
    branch: (version) => /^\d+\.\d\.\d{4,5}\b/.exec(version)?.[0],
    branchInName: microsoft.findWindowsBuild,
    correctRanges: microsoft.correctWindows,
    listedBranches: "supported",
  },
  {
    products: /^(?:microsoft\D* )?exchange(?: server.*| 20\d\d.*)?$/,
    listedAs: microsoft.listServerAs,
    versionRewrites: [[/^(\d+\.\d+) build (\d+\.\d+)$/, "$1.$2"]],
    branch: leadingNumbers(3),
    branchInName: microsoft.findExchangeBranch,
    correctRanges: vendors.startAtBranch(leadingNumbers(3)),
    listedBranches: "supported",
  },
  {
    products: /^(?:microsoft\D* )?sql server(?: 20\d\d.*)?$/,
    versionRewrites: [[/^.* - (\d+\.\d+\.\d{4}\.\d+)\b.*$/, "$1"]],
    branch: microsoft.findSqlServerBranch,
    correctRanges: microsoft.correctSqlServer,
    listedBranches: "supported",
  },
  {
    products: /^(?:microsoft\D* )?sharepoint\b/,
    listedAs: microsoft.listServerAs,
    branch: microsoft.findSharePointBranch,
    correctRanges: vendors.startAtBranch(microsoft.findSharePointBranch),
  },
  {
    products: /^(?:microsoft\D* )?(?:visual studio 20\d\d|asp\.net core)/,
    branch: leadingNumbers(2),
    listedBranches: "supported",
  },
  {
    products: /^(?:microsoft\D* )?(?:\.net|dotnet)(?: (?:core|runtime|sdk|\d).*)?$/,
    listedAs: () => [".NET"],
    otherProducts: /framework/i,
    order: microsoft.orderDotnet,
    component: (version) => (/^\d+\.\d+\.[1-9]\d\d$/.test(version) ? "runtime" : undefined),
    branch: leadingNumbers(2),
    listedBranches: "supported",
  },
  { products: /^(?:microsoft\D* )?office\b/, otherProducts: /deployment.tool/i },
  {
    products: /^apple\b|^(?:macos|mac os x|ipados)\b/,
    listedAs: (product) => (/^(?:apple )?macos [a-z]/i.test(product) ? ["macOS"] : undefined),
    // "Sonoma 14.4.1"
    versionRewrites: [[/^[a-z ]+ (?=\d)/i, ""]],
    branch: (version) => leadingNumbers(version.startsWith("10.") ? 2 : 1)(version),
    correctRanges: vendors.correctApple,
    dropsTrailingZero: true,
  },
  {
    products: /^cisco\b/,
    versionRewrites: [
      // ASA's 9.16(3)19, but not the trains of IOS: 15.2(4)M3.
      [/^(\d+\.\d+)\((\d+)\)(\d+)$/, "$1.$2.$3"],
      // Firepower's build, in 6.6.5-81.
      [/^(\d\.\d\.\d+(?:\.\d+)?)-\d+$/, "$1"],
    ],
    listedBranches: "all",
    listsExactly: true,
  },
  {
    products: /^(?:(?:vmware|broadcom)\S* (?:inc\S* )?)*(?:vsphere )?(?:esxi?\b|vcenter(?: server\b|$))/,
    versionRewrites: vsphere.VSPHERE_REWRITES,
    order: vsphere.orderVsphere,
    branch: vsphere.findVsphereBranch,
    correctRanges: vsphere.correctVsphere,
    listedBranches: "supported",
    dropsTrailingZero: true,
  },
  {
    products: /^(?:(?:oracle|sun)\D* )?(?:java(?:\(tm\))?(?: se\b.*| \d.*| runtime.*)?|(?:open)?jdk|jre)$/,
    listedAs: (product) => (/^(?:oracle )?(?:java|(?:open)?jdk|jre)\b/i.test(product) ? ["Java SE"] : undefined),
    versionRewrites: [
      [/^1\.([5-8])\.0[_-](?:update_?)?0*(\d+)(?:[-_]b\d+)?$/i, "$1u$2"],
      // Windows lists 8u391 as 8.0.3910.13.
      [/^([5-8])\.0\.(\d+)0(?:\.\d+)?$/, "$1u$2"],
      [/^([5-8]) update (\d+)\b.*$/i, "$1u$2"],
      [/^1\.([5-9])\.0$/, "$1"],
      [/\+.*/, ""],
    ],
    branch: leadingNumbers(1),
    correctRanges: vendors.correctJava,
    listedBranches: "supported",
    listsExactly: true,
    dropsTrailingZero: true,
  },
  {
    products: /^(?:(?:oracle|mysql)\D* )?mysql(?: server| cluster)?$/,
    branch: vendors.findMysqlBranch,
    correctRanges: vendors.startAtBranch(vendors.findMysqlBranch),
    listedBranches: "supported",
  },
  {
    products: /^(?:oracle\D* )?(?:vm )?virtualbox$/,
    branch: leadingNumbers(2),
    correctRanges: vendors.startAtBranch(leadingNumbers(2)),
    listedBranches: "supported",
  },
  {
    products: /^adobe\b.* (?:acrobat|reader)\b(?! (?:for|mobile|sign|update))/,
    listedAs: (product) => [/reader/i.test(product) ? "Acrobat Reader" : "Acrobat"],
    versionRewrites: [[/^20(?=\d\d\.\d+\.\d{5})/, ""]],
    branch: vendors.findAcrobatBranch,
    hasMainLine: true,
    correctRanges: vendors.correctAcrobat,
    listedBranches: "supported",
  },
  {
    products: /^(?:adobe|magento)\b.* (?:commerce|magento)\b/,
    branch: leadingNumbers(3),
    correctRanges: vendors.correctAdobe,
    listsExactly: true,
  },
  {
    products: /\bcoldfusion\b/,
    versionRewrites: [
      [/^(20\d\d)[.,]0[.,]0*(\d+)[.,]\d{6}$/, "$1.$2"],
      [/^(?:cf)?(\d+)(?:\.0)?[ -]?(?:update|u) ?(\d+)$/i, "$1.$2"],
    ],
    branch: leadingNumbers(1),
    correctRanges: vendors.correctAdobe,
    dropsTrailingZero: true,
  },
  { products: /^adobe\b/, branch: leadingNumbers(1), correctRanges: vendors.correctAdobe, dropsTrailingZero: true },
  {
    products: /netscaler|^citrix\b.*\b(?:adc|gateway|application delivery)\b/,
    // "NS13.1: Build 49.13.nc", and "13.1.49.13".
    versionRewrites: [
      [/^(?:ns)?(1\d\.\d)(?:[ -]?(?:fips|ndcpp))?(?::? build |[-. ])(\d+\.\d+)(?![\d.]*\.\d).*$/i, "$1-$2"],
    ],
    listedAs: (product) => (/ (?:fips|ndcpp)$/i.test(product) ? [product.replace(/ \w+$/, "")] : undefined),
    branch: vendors.findNetscalerBranch,
    correctRanges: vendors.correctNetscaler,
    listedBranches: "supported",
  },
  {
    products: /^(?:mozilla\D* )?(?:firefox|thunderbird)(?: esr)?$/,
    // The NVD lists the extended releases under the plain name.
    listedAs: (product) => (/firefox esr/i.test(product) ? [product, "Firefox"] : undefined),
    // Only an extended release gets a second number: 115.16.0, beside 131.0.2.
    branch: (version) => /^(\d+)\.[1-9]/.exec(version)?.[1],
    hasMainLine: true,
    correctRanges: vendors.correctMozilla,
    listedBranches: "supported",
    dropsTrailingZero: true,
  },
  {
    products: /\bjunos(?: os)?(?: evolved)?$/,
    listedAs: (_, version) => (/-evo$/i.test(version) ? ["Junos OS Evolved"] : undefined),
    // The last number of 21.4R3-S4.9 counts respins of one release.
    versionRewrites: [
      [/-evo$/i, ""],
      [/([RSD]\d+)\.\d+$/i, "$1"],
    ],
    branch: leadingNumbers(2),
    correctRanges: vendors.correctJunos,
    listedBranches: "supported",
    listsExactly: true,
  },
  {
    products: /^fortinet\b|^forti[a-z]+\b/,
    branch: leadingNumbers(2),
    correctRanges: vendors.correctFortinet,
    listedBranches: "supported",
    listsExactly: true,
  },
  {
    products: /\bpan-os$|^palo ?alto\D* (?:pa|vm)-(?:\d|series)/,
    listedAs: () => ["PAN-OS"],
    // A hotfix is for one maintenance release: 10.2.7-h18 has a fix that 10.2.8 lacks.
    versionRewrites: [[/^(\d+\.\d+\.\d+)[. -]?h?(?<=\D)(\d+)$/i, "$1-h$2"]],
    listedBranches: "supported",
    listsExactly: true,
  },
  {
    products: /^(?:ivanti|pulse)\b.*\b(?:connect secure|policy secure|ics|ips)$/,
    versionRewrites: [[/^(\d+\.\d+)[_.]r?(\d)/i, "$1R$2"]],
    branch: leadingNumbers(2),
    correctRanges: vendors.correctIvanti,
  },
  {
    products: /^atlassian\b/,
    branch: leadingNumbers(2),
    correctRanges: vendors.correctAtlassian,
    listedBranches: "all",
    listsExactly: true,
  },
  { products: /^gitlab\b/, listedBranches: "all", listsExactly: true },
  { products: /^linux (?:linux ?)?(?:kernel)?$/, listedBranches: "all" },
  { products: /\bbig-ip\b/, otherProducts: /big-ip.(?:next|(?:edge|apm).client)/i, listedBranches: "supported" },
  // Windows lists 3.11.4 as 3.11.4150.0.
  {
    products: /^(?:python\D* )?c?python$/,
    versionRewrites: [
      [/^(\d\.\d+)\.(\d*)150\.0$/, "$1.0$2"],
      [/\.0(?=\d+$)/, "."],
    ],
  },
];

const findByName = remembering((name) => CONVENTIONS.find(({ products }) => products.test(name)) ?? NO_CONVENTION);

export function findConvention(vendor: string | null | undefined, product: string | null | undefined): Convention {
  return findByName(`${vendor ?? ""} ${product ?? ""}`.trim().toLowerCase().replaceAll("_", " "));
}
