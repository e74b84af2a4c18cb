import { useState } from "preact/hooks";
import type { GivenFile } from "../../../inventory-protocol.js";
import { Button, Card, Hint, joinClasses } from "../../../shared/blocks.js";
import { startCheck } from "./session.js";

const EXAMPLE = "name,vendor,product,version\nfw-1,Fortinet,FortiOS,7.2.4\nweb-1,Apache,httpd,2.4.57";

export function InventoryForm() {
  function checkPasted(event: Event & { currentTarget: HTMLFormElement }): void {
    event.preventDefault();
    const file = new File([new FormData(event.currentTarget).get("rows") ?? ""], "pasted rows");
    startCheck([{ file, options: {} }]);
  }

  return (
    <div class="columns">
      <DropZone
        title="Drop files here"
        hint="A CSV or Excel sheet, a lock file, a Linux package list with its os-release, or a CycloneDX or SPDX SBOM"
      />
      <Card>
        <form class="paste" onSubmit={checkPasted}>
          <label>
            Or paste rows <Hint>From a spreadsheet or a CSV file, with their headings</Hint>
            <textarea name="rows" rows={5} required spellcheck={false} placeholder={EXAMPLE} />
          </label>
          <Button>Check these rows</Button>
        </form>
      </Card>
    </div>
  );
}

/** The files that it takes are checked together with those that are `kept`. */
export function DropZone({ title, hint, kept = [] }: { title: string; hint: string; kept?: GivenFile[] }) {
  const [isOver, setOver] = useState(false);

  function onFiles(files: File[]): void {
    if (files.length > 0) startCheck([...kept, ...files.map((file) => ({ file, options: {} }))]);
  }

  function choose({ currentTarget: input }: { currentTarget: HTMLInputElement }): void {
    onFiles([...(input.files ?? [])]);
    // So that the same file, once mended, can be chosen again.
    input.value = "";
  }

  function drag(event: DragEvent): void {
    event.preventDefault();
    setOver(event.type === "dragover");
    if (event.type === "drop") onFiles([...(event.dataTransfer?.files ?? [])]);
  }

  return (
    <label class={joinClasses("drop", isOver && "over")} onDragOver={drag} onDragLeave={drag} onDrop={drag}>
      <strong>{title}</strong>
      <Hint>{hint}</Hint>
      <span class="button primary">Choose files</span>
      <input class="visually-hidden" type="file" multiple onChange={choose} />
    </label>
  );
}
