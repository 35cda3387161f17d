// Bytes as compressed text, for a link's fragment and for a saved page.

/** @param {BlobPart} bytes */
export async function pack(bytes) {
  const stream = new Blob([bytes]).stream().pipeThrough(new CompressionStream("deflate"));
  const packed = new Uint8Array(await new Response(stream).arrayBuffer());
  const text = btoa(Array.from(packed, (byte) => String.fromCharCode(byte)).join(""));
  return text.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * @param {string} text
 * @param {number} most Bytes, past which it stops and throws.
 */
export async function unpack(text, most) {
  const binary = atob(text.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = Uint8Array.from(binary, (character) => character.charCodeAt(0));
  // Fed a little at a time, so that little more than the limit is ever unpacked.
  let [fed, size] = [0, 0];
  const source = new ReadableStream({
    pull: (out) =>
      fed < bytes.length ? out.enqueue(bytes.slice(fed, (fed += 4096))) : out.close(),
  });
  const limit = new TransformStream({
    transform(chunk, out) {
      if ((size += chunk.length) > most) throw new RangeError(`it holds over ${most} bytes`);
      out.enqueue(chunk);
    },
  });
  const stream = source.pipeThrough(new DecompressionStream("deflate")).pipeThrough(limit);
  return new Response(stream).arrayBuffer();
}
