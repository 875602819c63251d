import QuickLRU from "quick-lru";
import { isSecretName, MASK, Secrets } from "../../src/runtime/index.ts";
import { parseJson } from "../../src/util/index.ts";

const MAX_FIELD_VALUES = 200;
/** A field's full value in a snapshot line, with or without a placeholder, and in generated code. */
const FIELD_VALUE =
  /^(\s*- '?(?:textbox|spinbutton|combobox|searchbox)\b.*\]'?:(?: |\n\s*- \/placeholder: .*\n\s*- text: ))(.+)$/gm;
const TYPED_VALUE = /(\.(?:fill|pressSequentially|press_sequentially|FillAsync)\(['"])(.+)(?=['"]\);?$)/gm;
/** A header, or the first field of a form. */
const NAMED_VALUE = /^(\s*([\w.-]+))(?:(: ).+$|(=)[^&\s]+)/gm;
const JSON_FIELD = /"([\w.-]{1,64})"(\s*:\s*)"(?:[^"\\]|\\.)+"/g;

const collapseWhitespace = (value: string) => value.replace(/\s+/g, " ").trim();

/** Masks the values of password, card and one-time-code fields in upstream replies. */
export class PasswordMasker {
  private readonly secrets = new Secrets();
  /** Masked only as field values: masking a short or common string everywhere would corrupt the page text. */
  private readonly fieldValues = new QuickLRU<string, true>({ maxSize: MAX_FIELD_VALUES });

  addPassword(value: string): void {
    if (!value) return;
    this.secrets.addObserved(value);
    this.fieldValues.set(collapseWhitespace(value), true);
  }

  /** `includeTokens` also masks credentials in headers, form bodies and JSON fields. */
  maskText(text: string, includeTokens = false): string {
    const maskFieldValue = (match: string, prefix: string, value: string) => {
      const decodedValues = [value, value.replace(/\\(.)/g, "$1"), String(parseJson(value))];
      return decodedValues.some((decodedValue) => this.fieldValues.has(collapseWhitespace(decodedValue)))
        ? prefix + MASK
        : match;
    };
    const maskedText =
      this.fieldValues.size > 0
        ? this.secrets.maskKnown(text.replace(FIELD_VALUE, maskFieldValue).replace(TYPED_VALUE, maskFieldValue))
        : text;
    if (!includeTokens) return maskedText;
    return maskedText
      .replace(NAMED_VALUE, (match, prefix, name, colon, equals) =>
        /cookie/i.test(name) || isSecretName(name) ? `${prefix}${colon ?? equals}${MASK}` : match,
      )
      .replace(JSON_FIELD, (match, name, colon) => (isSecretName(name) ? `"${name}"${colon}"${MASK}"` : match));
  }
}
