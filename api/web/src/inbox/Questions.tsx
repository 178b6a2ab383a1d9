import type { Question } from "../api/schema.gen";
import { submitOnEnter } from "../shell/shortcuts";
import { Words } from "../text/Text";
import type { Draft, Entry } from "./entries";

/** For each question: the ticked labels in the order offered, then any free text. */
export function answersOf(questions: Question[], { choices, others }: Draft): string[][] {
  return questions.map(({ options = [] }, i) => {
    const ticked = options.map(({ label }) => label).filter((label) => choices[i]?.includes(label));
    const other = others[i]?.trim();
    return other ? [...ticked, other] : ticked;
  });
}

interface Props {
  questions: Question[];
  entry: Entry;
  disabled: boolean;
}

export function Questions({ questions, entry, disabled }: Props) {
  const { choices, others } = entry.draft.value;
  return (
    <div class="questions">
      {questions.map(({ text, header, multiple, closed, number, options = [] }, i) => {
        const own = number ? "A number" : "Your own answer";
        const ticked = choices[i] ?? [];
        const tick = (label: string) => {
          const toggled = ticked.includes(label) ? ticked.filter((other) => other !== label) : [...ticked, label];
          entry.edit({
            choices: { ...choices, [i]: multiple ? toggled : [label] },
            others: multiple ? others : { ...others, [i]: "" },
          });
        };
        const type = (other: string) =>
          entry.edit({ others: { ...others, [i]: other }, choices: multiple ? choices : { ...choices, [i]: [] } });
        return (
          <fieldset disabled={disabled}>
            <legend>
              {header && (
                <span class="tag">
                  <Words text={header} />
                </span>
              )}{" "}
              <Words text={text} /> {multiple && <span class="quiet">(any)</span>}
            </legend>
            {options.map(({ label, description }) => (
              <label class="option">
                <input
                  type={multiple ? "checkbox" : "radio"}
                  name={`${entry.brief.id}-${i}`}
                  checked={ticked.includes(label)}
                  onChange={() => tick(label)}
                />
                <span>
                  <Words text={label} />{" "}
                  <span class="quiet">
                    <Words text={description ?? ""} />
                  </span>
                </span>
              </label>
            ))}
            {!closed && (
              <input
                type="text"
                aria-label={own}
                placeholder={own}
                autocomplete="off"
                value={others[i] ?? ""}
                onInput={(event) => type(event.currentTarget.value)}
                onKeyDown={submitOnEnter}
              />
            )}
          </fieldset>
        );
      })}
    </div>
  );
}
