// What `--column`, `--encoding` and `--distro` are to the command, for each file by itself.
import type { Reading, ReadingOptions } from "../../../inventory-protocol.js";
import { Button, Hint } from "../../../shared/blocks.js";
import { type Check, endCheck, startCheck } from "./session.js";

const ROLES = {
  product: "Product",
  version: "Version",
  vendor: "Vendor",
  host: "Host",
  purl: "Package URL",
  cpe: "CPE",
};
const ENCODINGS = {
  "windows-1252": "Western European (windows-1252)",
  "windows-1250": "Central European (windows-1250)",
  "windows-1254": "Turkish (windows-1254)",
  "windows-1251": "Cyrillic (windows-1251)",
  shift_jis: "Japanese (Shift JIS)",
  gbk: "Chinese (GBK)",
  "utf-16le": "UTF-16 with no byte order mark",
};

export const hasOptions = ({ kind, refusal }: Reading): boolean =>
  kind === "sheet" || kind === "package list" || refusal?.option === "encoding";

export function OptionsForm({ check: { given, readings = [], summary } }: { check: Check }) {
  function checkAgain(event: Event & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    startCheck(given.map(({ file }, index) => ({ file, options: readOptions(form, index) })));
  }

  const named = readings.filter(({ release }) => release);
  return (
    <form class="options" onSubmit={checkAgain}>
      {readings.map((reading, index) => (
        <Fields isAsking={!summary} reading={reading} index={index} options={given[index]?.options ?? {}} />
      ))}
      {named.map(({ name, release }) => (
        <Hint>
          {name} names {release}
        </Hint>
      ))}
      <datalist id="releases">
        {named.map(({ release }) => (
          <option value={release} />
        ))}
      </datalist>
      <div class="actions">
        {readings.some(hasOptions) && <Button tone="primary">Check again</Button>}
        {!summary && (
          <Button type="button" onClick={endCheck}>
            Start over
          </Button>
        )}
      </div>
    </form>
  );
}

interface FieldsProps {
  reading: Reading;
  index: number;
  options: ReadingOptions;
  /** Then only the files that were refused are shown. */
  isAsking: boolean;
}

function Fields({ reading, index, options, isAsking }: FieldsProps) {
  const { name, kind, headings, refusal } = reading;
  const asksEncoding = refusal?.option === "encoding" || options.encoding !== undefined;
  if (!hasOptions(reading) && !asksEncoding) return null;
  const choices = [...new Set(headings)].map((heading): Choice => [heading, heading]);
  return (
    <fieldset hidden={isAsking && !refusal}>
      <legend>{name}</legend>
      {kind === "sheet" &&
        Object.entries(ROLES).map(([role, label]) => (
          <Select label={label} name={`${index} ${role}`} choices={choices} chosen={options.columns?.[role]} />
        ))}
      {kind === "package list" && (
        <label>
          Linux release
          <input
            name={`${index} distro`}
            list="releases"
            defaultValue={options.distro}
            required={refusal !== undefined}
            placeholder={refusal ? "Such as debian-12" : "Automatic"}
          />
        </label>
      )}
      {asksEncoding && (
        <Select
          label="Encoding"
          name={`${index} encoding`}
          choices={Object.entries(ENCODINGS)}
          chosen={options.encoding}
        />
      )}
    </fieldset>
  );
}

type Choice = [value: string, label: string];

function Select(props: { label: string; name: string; choices: Choice[]; chosen: string | undefined }) {
  return (
    <label>
      {props.label}
      <select name={props.name}>
        <option value="">Automatic</option>
        {props.choices.map(([value, label]) => (
          <option value={value} selected={value === props.chosen}>
            {label}
          </option>
        ))}
      </select>
    </label>
  );
}

function readOptions(form: FormData, index: number): ReadingOptions {
  const read = (name: string) => String(form.get(`${index} ${name}`) ?? "").trim() || undefined;
  const columns = Object.keys(ROLES).flatMap((role) => (read(role) ? [[role, read(role)]] : []));
  return { columns: Object.fromEntries(columns), encoding: read("encoding"), distro: read("distro") };
}
