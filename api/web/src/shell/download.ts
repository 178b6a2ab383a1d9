/** Offers a file to save, under a name with today's date. */
export function download(file: Blob, name: string, extension: string) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(file);
  link.download = `${name}-${new Date().toLocaleDateString("sv")}.${extension}`;
  link.click();
  // Safari reads the address only after the click has returned.
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
