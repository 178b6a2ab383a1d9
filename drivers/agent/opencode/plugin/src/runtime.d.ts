// The little that the plugin uses of Node's API, as opencode's runtime provides it.

declare module "node:fs" {
  export function appendFileSync(file: string | number, text: string, options?: { mode: number }): void;
  export function closeSync(descriptor: number): void;
  export function existsSync(path: string): boolean;
  export function fstatSync(descriptor: number): { ino: number; size: number };
  export function mkdirSync(path: string, options: { recursive: true; mode: number }): void;
  export function openSync(path: string, flags: "a", mode: number): number;
  export function statSync(path: string, options: { throwIfNoEntry: false }): { ino: number } | undefined;
}

declare module "node:net" {
  export interface Socket {
    on(event: "data", listener: (text: string) => void): this;
    on(event: "error" | "close", listener: () => void): this;
    setEncoding(encoding: "utf8"): this;
    unref(): this;
    write(text: string): boolean;
    readonly destroyed: boolean;
    destroy(): this;
  }
  export function connect(options: { path: string }): Socket;
}

declare module "node:process" {
  export const env: Record<string, string | undefined>;
  export const pid: number;
  export const stdin: import("node:net").Socket;
  export function exit(code: number): never;
}

declare module "node:timers" {
  export function setTimeout(callback: () => void, millis: number): { unref(): void };
}

declare module "node:worker_threads" {
  export const isMainThread: boolean;
}

interface ImportMeta {
  filename: string;
}
