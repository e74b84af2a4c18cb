import { formatCount } from "../../../../build/progress.js";
import { VULNERABILITY_SOURCES } from "../../../../build/records/source-names.js";
import type { GangDetail } from "../../../../build/replies/schemas.js";
import { Card } from "../../shared/blocks.js";
import { day } from "../format.js";
import { countRecords } from "../lists.js";
import { DateChart, FacetCounts } from "../parts/facets.js";
import { CveRows, DetailsCard, RecordHeading, type RecordProps, ReferencesCard } from "../parts/record.js";
import { Rows } from "../parts/rows.js";
import { Folded, Prose } from "../parts/text.js";
import { listHref } from "../route.js";

export function GangView({ record: gang }: RecordProps<GangDetail>) {
  const { vulnerabilities, latest_incidents: incidents, incident_count: claims } = gang;
  const absent = gang.cves.filter((id) => !vulnerabilities.some((cve) => cve.id === id));
  const filters = { gang: gang.slug };
  const facts = {
    "Also called": gang.aliases.join(", "),
    "Leak claims": formatCount(claims),
    "Last seen": day(gang.last_seen_at),
  };
  return (
    <>
      <RecordHeading list="gangs" title={gang.name} />
      <Prose text={gang.description} />
      <div class="split">
        <div>
          {claims > 0 && (
            <Card title="Leak claims">
              <DateChart list="incidents" filters={filters} />
              <Folded items={incidents} first={6} label="Show more">
                {(shown) => <Rows list="incidents" items={shown} />}
              </Folded>
              <p class="more">
                <a href={listHref("incidents", filters)}>Search its {countRecords("incidents", claims)}</a>
              </p>
            </Card>
          )}
          <Card title="Vulnerabilities that it is known to use">
            {gang.cves.length === 0 && (
              <p class="muted">The sources name none. That does not mean that it uses none.</p>
            )}
            <CveRows rows={vulnerabilities} absent={absent} />
          </Card>
        </div>
        <div>
          <DetailsCard facts={facts} />
          {claims > 0 && (
            <Card title="Victims' countries">
              <FacetCounts list="incidents" by="country" filters={filters} />
            </Card>
          )}
          <ReferencesCard references={gang.references} />
        </div>
      </div>
    </>
  );
}

/** Its page shows other records too, and rows of vulnerabilities do not name their sources. */
export function listGangSources({ sources, latest_incidents, vulnerabilities }: GangDetail): string[] {
  const ofRows = vulnerabilities.length > 0 ? VULNERABILITY_SOURCES : [];
  return [...sources, ...latest_incidents.flatMap((claim) => claim.sources), ...ofRows];
}
