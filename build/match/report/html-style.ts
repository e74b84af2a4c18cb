/** Plain colours and no variables, which mail programs drop. */
export const REPORT_STYLE = `
body { margin: 0; background: #fff; color: #1b2230; font: 15px/1.45 system-ui, sans-serif; }
main { max-width: 70rem; margin: 0 auto; padding: 2rem 1rem 4rem; overflow-wrap: break-word; }
h1 { margin: 0; font-size: 2rem; }
h2 { margin: 2.5rem 0 0.5rem; font-size: 1.35rem; break-after: avoid; }
h3 { margin: 2rem 0 0; font-size: 1.05rem; break-after: avoid; }
p { margin: 0.4rem 0 0.8rem; }
small { display: block; font-size: 0.85em; }
small, dt, th, .where, .rest { color: #525c6e; }
.where { margin-top: 0.2rem; break-after: avoid; }
.figures { display: grid; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); gap: 0.75rem; margin: 1.5rem 0; padding: 0; }
.figures li { padding: 0.75rem 1rem; border: 1px solid #d5dae3; border-radius: 8px; list-style: none; }
.figures b { display: block; font-size: 1.9rem; line-height: 1.2; }
.warnings { padding: 0.75rem 1rem 0.75rem 2rem; border-left: 4px solid #b7791f; background: #fff8e6; }
.rest { margin: 0.5rem 0; padding-left: 1.2rem; font-size: 0.9em; }
table { width: 100%; border-collapse: collapse; }
th { font-size: 0.85em; text-align: left; white-space: nowrap; }
th, td { padding: 0.45rem 1rem 0.45rem 0; border-bottom: 1px solid #d5dae3; vertical-align: top; }
td div { max-width: 34rem; }
td:first-child div, td:last-child div { min-width: 6rem; overflow-wrap: anywhere; }
tr { break-inside: avoid; }
.id, td .urgent, .rating { white-space: nowrap; }
.urgent { color: #b3261e; font-weight: bold; }
.rating { padding: 0.1rem 0.5rem; border-radius: 1rem; background: #eceff4; font-size: 0.85em; print-color-adjust: exact; }
.critical { background: #b3261e; color: #fff; }
.high { background: #fde3d3; color: #8a3200; }
.medium { background: #fff2c2; color: #6b5200; }
dl { display: grid; grid-template-columns: max-content 1fr; gap: 0.2rem 1.5rem; }
dd { margin: 0; overflow-wrap: anywhere; }
@media screen and (max-width: 44rem) {
  thead { display: none; }
  tr { display: block; padding: 0.6rem 0; border-bottom: 1px solid #d5dae3; }
  td { display: grid; grid-template-columns: 6rem 1fr; padding: 0.1rem 0; border: 0; overflow-wrap: anywhere; }
  td::before { content: attr(data-label); color: #525c6e; }
}
@media print {
  body { font-size: 9pt; }
  main { max-width: none; padding: 0; }
}
`;
