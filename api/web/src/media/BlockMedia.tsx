import { useRef } from "preact/hooks";
import type { Block, Media } from "../api/schema.gen";
import { Words } from "../text/Text";
import { Picture } from "./Picture";
import { fileName, type Source, useSource } from "./source";

/** The images, videos and sounds of a block. Each has its height before it loads, so nothing jumps. */
export function BlockMedia({ chat, block }: { chat: string; block: Block }) {
  if (!block.media?.length) return null;
  return (
    <div class="media">
      {block.media.map((media) => (
        <Item key={`${chat} ${block.id} ${media.path}`} chat={chat} place={block.id} media={media} />
      ))}
    </div>
  );
}

function Item({ chat, place, media }: { chat: string; place: string; media: Media }) {
  const source = useSource(chat, media.path, place);
  const name = fileName(media.path);
  const kind = /^(video|audio)\//.exec(media.type)?.[1] ?? "image";
  return (
    <figure class={`media-${kind}`}>
      {source.failure ? (
        <p class="unshown">{source.failure}</p>
      ) : kind === "image" ? (
        <Picture name={name} source={source} />
      ) : (
        <Player Tag={kind === "video" ? "video" : "audio"} name={name} source={source} />
      )}
      <figcaption title={media.path}>
        <Words text={name} />
      </figcaption>
    </figure>
  );
}

function Player({ Tag, name, source }: { Tag: "video" | "audio"; name: string; source: Source }) {
  // Where it was when its ticket ran out.
  const resume = useRef<{ at: number; playing: boolean }>();
  const onError = ({ currentTarget: player }: { currentTarget: HTMLMediaElement }) => {
    resume.current = { at: player.currentTime, playing: !player.paused };
    source.onError();
  };
  const onLoaded = ({ currentTarget: player }: { currentTarget: HTMLMediaElement }) => {
    if (!resume.current) return;
    player.currentTime = resume.current.at;
    if (resume.current.playing) player.play().catch(() => undefined); // Its controls are there.
  };
  const shared = { src: source.url, controls: true, "aria-label": name, onError, onLoadedMetadata: onLoaded };
  return Tag === "video" ? <video {...shared} preload="metadata" playsInline /> : <audio {...shared} preload="metadata" />;
}
