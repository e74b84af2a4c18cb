/** The common legal forms of companies. Ids are derived from names without these, so a reader that needs more adds its own. */
export const LEGAL_FORMS =
  `inc incorporated corp corporation co company llc llp lp pllc pc plc ltd limited ltda pty pvt gmbh ag kg sa sas
  sarl srl spa sl bv nv ab oy as anonim sirketi sti`.split(/\s+/);
