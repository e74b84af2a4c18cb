import { createContext, type InputHTMLAttributes } from "preact";
import { useContext } from "preact/hooks";
import { formatCount } from "../../../../build/progress.js";
import { formatTime } from "../../../../build/records/time.js";
import { Button, type Children, Hint } from "../../../web/shared/blocks.js";
import { MAX_NAME_LENGTH } from "../../names.js";
import { MAX_PASSWORD_LENGTH, MIN_PASSWORD_LENGTH } from "../../passwords.js";
import { deriveSecret } from "../../sessions.js";
import { randomHex } from "../../tokens.js";
import type { Visit } from "../visit.js";

/** The request that is being answered. A page that fails before the visitor is known has none, and no forms. */
export const VisitContext = createContext<Visit | undefined>(undefined);
/** What was typed into the form around, if that has just been refused. */
const TypedContext = createContext<URLSearchParams | undefined>(undefined);

interface FormProps {
  action: string;
  hidden?: Record<string, string>;
}

/** An HMAC of the cookie, so another site can neither read it nor work it out. */
export function makeCsrfToken(cookieToken: string): string {
  return deriveSecret(cookieToken, "form").toString("hex");
}

export function PostForm({ action, hidden, children }: FormProps & Children) {
  const visit = useContext(VisitContext);
  if (!visit) throw new Error("a form needs a visit");
  const typed = visit.refusal?.action === action ? visit.fields : undefined;
  const fields = Object.entries({ ...hidden, once: randomHex(16), csrf: makeCsrfToken(visit.token) });
  return (
    <form method="post" action={action}>
      {fields.map(([name, value]) => (
        <input type="hidden" name={name} value={value} />
      ))}
      <TypedContext.Provider value={typed}>{children}</TypedContext.Provider>
    </form>
  );
}

function ScreenReaderText({ children }: Children) {
  return <span class="visually-hidden"> {children}</span>;
}

interface FieldProps {
  name: string;
  label: string;
  hint?: string;
}

/** `children` stand beside the input. */
function Field({ name, label, hint, children, ...input }: FieldProps & Children & InputHTMLAttributes) {
  return (
    <div class="field">
      <label for={name}>{label}</label>
      {hint && (
        <span class="hint" id={`${name}-hint`}>
          {hint}
        </span>
      )}
      <div class="entry">
        <input id={name} name={name} required aria-describedby={hint && `${name}-hint`} {...input} />
        {children}
      </div>
    </div>
  );
}

export function NameField({ isUsername, ...field }: Omit<FieldProps, "name"> & { isUsername?: boolean }) {
  return (
    <Field
      {...field}
      name="name"
      value={useContext(TypedContext)?.get("name") ?? ""}
      maxLength={MAX_NAME_LENGTH}
      autocomplete={isUsername ? "username" : "off"}
      autocapitalize="none"
      spellcheck={false}
    />
  );
}

export function PasswordField({ name, label, isNew }: FieldProps & { isNew?: boolean }) {
  const rules = {
    hint: `At least ${MIN_PASSWORD_LENGTH} characters. A few unrelated words work well.`,
    minLength: MIN_PASSWORD_LENGTH,
    maxLength: MAX_PASSWORD_LENGTH,
  };
  const autocomplete = isNew ? "new-password" : "current-password";
  // A password that is shown must not go to a spelling service.
  return (
    <Field
      name={name}
      label={label}
      type="password"
      autocomplete={autocomplete}
      autocapitalize="none"
      spellcheck={false}
      {...(isNew && rules)}
    >
      <Button type="button" data-show={name} aria-controls={name} hidden>
        <span>Show</span>
        <ScreenReaderText>{label.toLowerCase()}</ScreenReaderText>
      </Button>
    </Field>
  );
}

type ChoiceProps = Children &
  Record<"name" | "value" | "hint", string> & { type: "radio" | "checkbox"; checked: boolean };

/** `checked` is how it starts. */
export function Choice({ hint, children, ...input }: ChoiceProps) {
  const checked = useContext(TypedContext)?.getAll(input.name).includes(input.value) ?? input.checked;
  return (
    <label class="choice">
      <input {...input} checked={checked} />
      <span>
        {children} <Hint>{hint}</Hint>
      </span>
    </label>
  );
}

interface Confirmation extends FormProps {
  verb: string;
  /** Tells a screen reader which of several like buttons this is. */
  subject: string;
  consequence: string;
}

/** A button for something that cannot be undone. It opens a second one, with no need of a script. */
export function Confirmed({ verb, subject, consequence, ...form }: Confirmation) {
  return (
    <details class="confirm" name="confirm">
      <summary class="button small">
        {verb}
        <ScreenReaderText>{subject}</ScreenReaderText>
      </summary>
      <PostForm {...form}>
        <p>{consequence}</p>
        <Button small tone="danger">
          Yes, {verb.toLowerCase()}
        </Button>
      </PostForm>
    </details>
  );
}

export function Copyable({ id, subject, text }: { id: string; subject: string; text: string }) {
  return (
    <div class="copyable">
      <pre id={id}>{text}</pre>
      <Button type="button" small data-copy={id} hidden>
        <span aria-live="polite">Copy</span>
        <ScreenReaderText>{subject}</ScreenReaderText>
      </Button>
    </div>
  );
}

export function Time({ time }: { time: number }) {
  const stamp = formatTime(time);
  const [day, minute] = stamp.slice(0, 16).split("T");
  return (
    <time datetime={stamp}>
      <span>{day}</span> <span>{minute} UTC</span>
    </time>
  );
}

/** How much of a daily limit is used. */
export function Usage({ used, limit }: { used: number; limit: number }) {
  return (
    <div class="usage">
      {formatCount(used)} of {formatCount(limit)}
      <progress max={limit} value={used} aria-hidden="true" />
    </div>
  );
}
