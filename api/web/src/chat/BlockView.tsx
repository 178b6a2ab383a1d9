import type { ComponentChildren } from "preact";
import { CopyButton } from "../admit/Secret";
import type { Block } from "../api/schema.gen";
import { BlockMedia } from "../media/BlockMedia";
import { Clamp } from "../text/Clamp";
import { formatMoment } from "../text/format";
import { Markdown } from "../text/Markdown";
import { Words } from "../text/Text";
import { ForkButton } from "./branch";
import type { Scroller } from "./scroller";
import type { Item } from "./thread";
import { isSmallEdit, ToolDetail, ToolLine } from "./ToolCard";

/** A prompt or notice of more characters, such as a pasted log or a handoff, starts cut. */
const longText = 1200;

interface Props {
  /** The conversation's. */
  id: string;
  item: Item;
  scroller: Scroller;
}

export function BlockView(props: Props) {
  const block = props.item.block.value;
  if (block.kind !== "tool" && !block.text && !block.media?.length) return null;
  return (
    <div class="block" data-kind={block.kind} aria-busy={block.open}>
      <Content {...props} block={block} />
      {block.media && <BlockMedia chat={props.id} block={block} />}
    </div>
  );
}

function Content({ block, ...props }: Props & { block: Block }) {
  const { text = "", tool, open = false } = block;
  switch (block.kind) {
    case "user":
      return (
        <div class="said">
          <span class="spoken">You: </span>
          {text && (
            <div class="bubble" title={formatMoment(block.at)}>
              <Plain text={text} />
            </div>
          )}
          <div class="block-tools">
            {text && <CopyButton text={text} label="Copy your message" />}
            <ForkButton id={props.id} block={block.id} />
          </div>
        </div>
      );
    case "reply":
      return (
        <>
          <span class="spoken">Agent: </span>
          <Markdown text={text} growing={open} rich />
          <div class="block-tools">
            <CopyButton text={text} label="Copy the reply" />
          </div>
        </>
      );
    case "thinking":
      return (
        <Fold {...props} line={open ? "Thinking…" : "Thought"}>
          <Markdown text={text} growing={open} rich />
        </Fold>
      );
    case "tool":
      return tool ? (
        <Fold {...props} line={<ToolLine tool={tool} running={open} />} unfolded={isSmallEdit(tool)}>
          <ToolDetail tool={tool} running={open} />
        </Fold>
      ) : null;
    case "notice":
      return <Plain text={text} />;
    case "error":
      return (
        <div class="failure">
          <Plain text={text} />
        </div>
      );
  }
}

function Plain({ text }: { text: string }) {
  const words = (
    <p class="prompt" dir="auto">
      <Words text={text} />
    </p>
  );
  return text.length > longText ? <Clamp whole="all">{words}</Clamp> : words;
}

interface FoldProps extends Props {
  line: ComponentChildren;
  /** Until the reader chooses. */
  unfolded?: boolean;
  children: ComponentChildren;
}

function Fold({ item, scroller, line, unfolded = false, children }: FoldProps) {
  const open = item.unfolded.value ?? unfolded;
  return (
    <>
      <button
        type="button"
        class="fold"
        aria-expanded={open}
        onClick={({ currentTarget }) => {
          scroller.hold(currentTarget);
          item.unfolded.value = !open;
        }}
      >
        {line}
      </button>
      {open && <div class="unfolded">{children}</div>}
    </>
  );
}
