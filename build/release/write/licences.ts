import type { ReleaseSource, SourceStatus } from "../../trust/release.js";

/** MITRE's own wording, from https://www.cve.org/Legal/TermsOfUse, which every copy must reproduce. Do not edit it. */
const CVE_TERMS = [
  "Copyright © The MITRE Corporation.",
  "CVE Usage: MITRE hereby grants you a perpetual, worldwide, non-exclusive, no-charge, royalty-free, " +
    "irrevocable copyright license to reproduce, prepare derivative works of, publicly display, publicly " +
    "perform, sublicense, and distribute Common Vulnerabilities and Exposures (CVE®). Any copy you make for " +
    "such purposes is authorized provided that you reproduce MITRE's copyright designation and this license in " +
    "any such copy.",
  "DISCLAIMERS",
  'ALL DOCUMENTS AND THE INFORMATION CONTAINED THEREIN PROVIDED BY MITRE ARE PROVIDED ON AN "AS IS" BASIS ' +
    "AND THE CONTRIBUTOR, THE ORGANIZATION HE/SHE REPRESENTS OR IS SPONSORED BY (IF ANY), THE MITRE " +
    "CORPORATION, ITS BOARD OF TRUSTEES, OFFICERS, AGENTS, AND EMPLOYEES, DISCLAIM ALL WARRANTIES, EXPRESS OR " +
    "IMPLIED, INCLUDING BUT NOT LIMITED TO ANY WARRANTY THAT THE USE OF THE INFORMATION THEREIN WILL NOT " +
    "INFRINGE ANY RIGHTS OR ANY IMPLIED WARRANTIES OF MERCHANTABILITY OR FITNESS FOR A PARTICULAR PURPOSE.",
].join("\n\n");

/** The MIT licence's notice, which every copy must include. Do not edit it. */
const ENDOFLIFE_TERMS = [
  "Copyright 2020 endoflife.date contributors",
  "Permission is hereby granted, free of charge, to any person obtaining a copy of this software and associated " +
    'documentation files (the "Software"), to deal in the Software without restriction, including without ' +
    "limitation the rights to use, copy, modify, merge, publish, distribute, sublicense, and/or sell copies of " +
    "the Software, and to permit persons to whom the Software is furnished to do so, subject to the following " +
    "conditions:",
  "The above copyright notice and this permission notice shall be included in all copies or substantial " +
    "portions of the Software.",
  'THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR IMPLIED, INCLUDING BUT NOT ' +
    "LIMITED TO THE WARRANTIES OF MERCHANTABILITY, FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO " +
    "EVENT SHALL THE AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER LIABILITY, WHETHER IN " +
    "AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM, OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE " +
    "OR OTHER DEALINGS IN THE SOFTWARE.",
].join("\n\n");

/** NVD's feeds repeat the CVE List's descriptions and references. */
const LICENCE_TEXTS = new Map([
  ["cve", CVE_TERMS],
  ["nvd", CVE_TERMS],
  ["endoflife", ENDOFLIFE_TERMS],
]);

/** Added by the build rather than the importer, so that what was imported long ago carries it too. */
export function addLicenceText(source: SourceStatus): ReleaseSource {
  const text = LICENCE_TEXTS.get(source.name);
  return text === undefined ? source : { ...source, licence_text: text };
}
